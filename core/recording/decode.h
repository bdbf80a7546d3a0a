/* Turns one stored record into a `struct record`. */
#pragma once

#include "core/recording/batch.h"
#include "core/recording/events.h"

struct stored_array {
	const uint8_t *bytes;
	size_t size;
};

struct decoded_record {
	struct record record; /* but for its place, and a sample's frames */
	bool has_time;	      /* of the kind that orders it among the samples */

	/* What sample_frames() works from. */
	uint64_t ip, data_address;
	struct stored_array chain, branches;
	struct stored_array raw_data; /* only if the event has late fields */
	bool big_endian;
};

/* The two halves of decode_record(). */
MUST_USE struct symrig_error *decode_sample(const struct events *events,
					    const struct raw_record *raw,
					    struct decoded_record *decoded);
MUST_USE struct symrig_error *decode_other(const struct events *events,
					   const struct raw_record *raw,
					   struct decoded_record *decoded);
/* Gives a decoded sample its frames, in the room after `frames`. `deferred` may be NULL. */
MUST_USE struct symrig_error *sample_frames(struct decoded_record *decoded,
					    const struct stored_array *deferred, bool with_callers,
					    frame_list *frames);
/* Comes after that, and adds the two ends of each entry of the branch stack. */
MUST_USE struct symrig_error *sample_add_branches(struct decoded_record *decoded,
						  frame_list *frames);

struct skimmed {
	size_t count, size;
	uint64_t last_time;
};

/* Measures the sound samples at the start of `records` whose times, from `earliest`, never fall. */
struct skimmed skim_samples(const struct events *events, struct cursor records, uint64_t earliest);

/* Steps over the 20 bytes of a stored build-id. */
struct recorded_id decode_build_id(struct cursor *cursor, size_t size);
/* `perf inject` calls a vdso after its own temporary copy. This gives the usual name back. */
const char *decode_path(const char *path);

static inline enum cpu_mode decode_cpu_mode(uint16_t misc)
{
	unsigned int mode = misc & MISC_CPU_MODE;

	return mode <= CPU_MODE_GUEST_USER ? (enum cpu_mode)mode : CPU_MODE_UNKNOWN;
}

/* The result points into the raw record's bytes. */
MUST_USE static inline struct symrig_error *decode_record(const struct events *events,
							  const struct raw_record *raw,
							  struct decoded_record *decoded)
{
	struct record *record = &decoded->record;

	record->mode = decode_cpu_mode(raw->misc);
	record->time = 0;
	record->pid = record->tid = 0;
	record->bytes = raw->bytes;
	record->size = raw->size;
	decoded->has_time = false;
	return (raw->type == TYPE_SAMPLE ? decode_sample : decode_other)(events, raw, decoded);
}
