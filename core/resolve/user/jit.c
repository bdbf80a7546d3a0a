#include "core/resolve/user/jit.h"

#include <time.h>

#include "core/resolve/kernel/kernel.h"
#include "core/resolve/names.h"
#include "core/resolve/sources/machine.h"

struct birth {
	int32_t parent_pid;
	uint64_t time;
	const struct birth *of_parent;
};

/* The sources of one process, for as long as the first four fields hold. */
struct jit_process {
	const struct birth *birth;
	const struct mapping *program, *marker;
	int32_t mapped_by; /* itself, or the ancestor that it has the memory from */

	struct binding binding;
	const struct source *dump;
	uint64_t dump_until; /* an ancestor's dump goes on after the fork */
	const struct source *maps[2];
	struct jit_process *next;
};

void jit_note_fork(struct resolver *resolver, const struct record *fork)
{
	if (fork->pid == fork->task.parent_pid || fork->pid != fork->tid)
		return;
	struct birth *birth = resolver_alloc(resolver, sizeof(*birth));

	if (!birth)
		return;
	*birth = (struct birth){ fork->task.parent_pid, fork->time,
				 table_get(&resolver->births, (uint32_t)fork->task.parent_pid) };
	resolver_allocated(resolver, table_put(&resolver->births, (uint32_t)fork->pid, birth));
}

static uint64_t time_of_leaving(const struct birth *birth, int32_t ancestor)
{
	while (birth && birth->parent_pid != ancestor)
		birth = birth->of_parent;
	return birth ? birth->time : UINT64_MAX;
}

/* Why this machine's /tmp can be believed, or NULL. */
static const char *reason_to_trust(struct resolver *resolver, const struct jit_process *process)
{
	if (resolver->symfs)
		return "--symfs vouches for it";
	enum likeness kernel = machine_runs_kernel(resolver, kernel_recorded_id(resolver));

	if (kernel == LIKENESS_DIFFERENT || machine_has_hostname(resolver) == LIKENESS_DIFFERENT)
		return NULL;
	if (kernel == LIKENESS_SAME)
		return "this machine runs the recorded kernel";
	if (machine_has_program(resolver, process->program))
		return "this machine has the very program that the process ran";
	return NULL;
}

static const struct source *take_if(struct resolver *resolver, struct jit_process *process,
				    enum symrig_source_kind kind, const struct source *source,
				    const char *reason)
{
	if (reason) {
		binding_take(resolver, &process->binding, kind, source, reason);
		return source;
	}
	binding_refuse(resolver, &process->binding, kind, source, SYMRIG_UNTRUSTED,
		       "nothing shows that the recorded process wrote it");
	return NULL;
}

static void open_dump(struct resolver *resolver, struct jit_process *process, int32_t pid)
{
	const struct mapping *marker = process->marker;
	const struct source *source =
		binding_open(resolver, &process->binding, SYMRIG_SOURCE_JITDUMP,
			     resolver_place(resolver, "%s", marker->path));
	const char *reason = NULL;

	if (!source)
		return;
	if (resolver->symfs || !marker->identity.inode)
		reason = reason_to_trust(resolver, process);
	else if (source_has_identity(source, &marker->identity))
		reason = "it has the recorded inode";
	process->dump = take_if(resolver, process, SYMRIG_SOURCE_JITDUMP, source, reason);
	process->dump_until =
		marker->pid == pid ? UINT64_MAX : time_of_leaving(process->birth, marker->pid);
}

static void open_map(struct resolver *resolver, struct jit_process *process, size_t index,
		     int32_t pid)
{
	struct place place = resolver_place(resolver, "/tmp/perf-%d.map", pid);
	const struct source *source =
		binding_open(resolver, &process->binding, SYMRIG_SOURCE_PERF_MAP, place);

	if (source)
		process->maps[index] = take_if(resolver, process, SYMRIG_SOURCE_PERF_MAP, source,
					       reason_to_trust(resolver, process));
}

static const struct jit_process *find_process(struct resolver *resolver, int32_t pid,
					      const struct mapping *memory)
{
	struct jit_process *process, wanted = {
		.birth = table_get(&resolver->births, (uint32_t)pid),
		.program = timeline_program(resolver->timeline, pid),
		.marker = timeline_jitdump(resolver->timeline, pid),
		.mapped_by = memory->pid,
		.next = table_get(&resolver->jit_processes, (uint32_t)pid),
	};

	/* An earlier owner of the pid does not come back. */
	if (wanted.next && wanted.next->birth != wanted.birth)
		wanted.next = NULL;
	for (process = wanted.next; process; process = process->next)
		if (process->program == wanted.program && process->marker == wanted.marker &&
		    process->mapped_by == wanted.mapped_by)
			return process;
	process = resolver_alloc(resolver, sizeof(*process));
	if (!process)
		return NULL;
	*process = wanted;
	process->binding = binding_empty(memory->path);
	if (process->marker)
		open_dump(resolver, process, pid);
	open_map(resolver, process, 0, pid);
	if (memory->pid != pid)
		open_map(resolver, process, 1, memory->pid);
	binding_finish(resolver, &process->binding);
	resolver_allocated(resolver, table_put(&resolver->jit_processes, (uint32_t)pid, process));
	return process;
}

static void name_by(struct resolver *resolver, const struct source *source,
		    const struct symbol *symbol, struct answer *answer)
{
	answer->named_by = source;
	answer->symbol = symbol;
	answer->frame.dso = source->place.path;
	answer->frame.status = SYMRIG_UNVERIFIED;
	answer->frame.symbol = names_readable(resolver, symbol->name);
}

/* False if the dump knows nothing of the address, at any time. */
static bool ask_dump(struct resolver *resolver, const struct jit_process *process, uint64_t time,
		     struct answer *answer)
{
	const struct jitdump *dump = process->dump->jitdump;
	bool same_clock = resolver->facts->has_clock_id &&
			  resolver->facts->clock_id == CLOCK_MONOTONIC && time &&
			  !jitdump_info(dump)->arch_clock;
	const struct jit_code *code =
		same_clock ? jitdump_find(dump, answer->address, MIN(time, process->dump_until))
			   : jitdump_find_timeless(dump, answer->address);

	if (!code)
		return jitdump_find(dump, answer->address, UINT64_MAX);
	name_by(resolver, process->dump, &code->symbol, answer);
	answer->jitted = code->bytes;
	return true;
}

void jit_answer(struct resolver *resolver, const struct record *sample, struct answer *answer)
{
	const struct mapping *memory = answer->mapping;

	answer->frame.dso = *memory->path ? memory->path : "//anon";
	answer->frame.status = SYMRIG_NO_FILE;
	if (!memory->executable)
		return;
	const struct jit_process *process = find_process(resolver, sample->pid, memory);

	if (!process)
		return;
	answer->binding = &process->binding;
	answer->address = answer->looked_up;
	answer->placed = process->dump || process->maps[0] || process->maps[1];
	answer->frame.status = answer->placed ? SYMRIG_NO_SYMBOL : process->binding.refusal;
	if (process->dump && ask_dump(resolver, process, sample->time, answer))
		return;
	for (size_t i = 0; i < ARRAY_SIZE(process->maps) && !answer->symbol; i++) {
		const struct source *map = process->maps[i];
		const struct symbol *symbol =
			map ? symbol_table_find(map->perf_map, answer->address) : NULL;

		if (symbol)
			name_by(resolver, map, symbol, answer);
	}
}
