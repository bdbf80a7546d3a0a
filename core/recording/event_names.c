/* The names of the kernel's generic events, as `perf list` spells them. */
#include <inttypes.h>
#include <stdio.h>

#include "core/recording/events.h"

static const char *const hardware[] = {
	"cycles",
	"instructions",
	"cache-references",
	"cache-misses",
	"branches",
	"branch-misses",
	"bus-cycles",
	"stalled-cycles-frontend",
	"stalled-cycles-backend",
	"ref-cycles",
};

static const char *const software[] = {
	"cpu-clock",	    "task-clock",   "page-faults",  "context-switches",
	"cpu-migrations",   "minor-faults", "major-faults", "alignment-faults",
	"emulation-faults", "dummy",	    "bpf-output",   "cgroup-switches",
};

static bool cache_name(uint64_t config, char *name, size_t size)
{
	static const char *const caches[] = { "L1-dcache", "L1-icache", "LLC", "dTLB",
					      "iTLB",	   "branch",	"node" };
	static const char *const operations[][2] = {
		{ "loads", "load-misses" },
		{ "stores", "store-misses" },
		{ "prefetches", "prefetch-misses" },
	};
	uint8_t cache = (uint8_t)config, operation = (uint8_t)(config >> 8);
	uint8_t missed = (uint8_t)(config >> 16);

	if (cache >= ARRAY_SIZE(caches) || operation >= ARRAY_SIZE(operations) || missed > 1)
		return false;
	snprintf(name, size, "%s-%s", caches[cache], operations[operation][missed]);
	return true;
}

void event_generic_name(uint32_t type, uint64_t config, char *name, size_t size)
{
	/* On a hybrid CPU, the upper half of a hardware event's config picks the PMU. */
	if (type == EVENT_HARDWARE && (uint32_t)config < ARRAY_SIZE(hardware))
		snprintf(name, size, "%s", hardware[(uint32_t)config]);
	else if (type == EVENT_SOFTWARE && config < ARRAY_SIZE(software))
		snprintf(name, size, "%s", software[config]);
	else if (type == EVENT_TRACEPOINT)
		snprintf(name, size, "tracepoint-%" PRIu64, config);
	else if (type == EVENT_RAW)
		snprintf(name, size, "r%" PRIx64, config);
	else if (type == EVENT_BREAKPOINT)
		snprintf(name, size, "breakpoint");
	else if (type != EVENT_CACHE || !cache_name(config, name, size))
		snprintf(name, size, "pmu-%" PRIu32 "/config=0x%" PRIx64 "/", type, config);
}
