/* The lives of processes and threads, and which address space each record belongs to. */
#include "core/timeline/timeline.h"

#include "base/table.h"
#include "core/timeline/history.h"
#include "core/timeline/kernel_space.h"
#include "core/timeline/user_space.h"

/* A task is still sampled for a moment after its EXIT. Much later, its pid has been reused. */
#define EXIT_GRACE_NANOSECONDS 1000000000
#define IDLE_NAME "swapper"

struct task_group {
	struct user_space space;
	struct user_space before_exec;
	bool leader_exited;
	uint64_t exit_time; /* 0 if unknown */
};

struct task {
	int32_t pid;
	const char *comm;
};

struct timeline {
	struct kernel_space kernel;
	struct table processes, threads; /* by pid and by tid */
	struct table texts;
	struct history history;
	bool keeps_history;
	struct arena arena;

	/* Most frames lie where the one before did. These hold until the next record. */
	const struct task_group *last_process;
	struct range last_range;
	int32_t last_pid;

	bool has_injected_maps; /* by `perf inject -B`, which gives the kernel's a process's pid */
	bool has_outsiders;	/* so a sample with pid 0 need not be the idle task's */
};

struct symrig_error *timeline_create(struct timeline **timeline)
{
	TRY_ALLOC(*timeline = calloc(1, sizeof(**timeline)));
	return NULL;
}

void timeline_keep_history(struct timeline *timeline)
{
	timeline->keeps_history = true;
}

static void process_reset(struct task_group *process)
{
	user_space_deinit(&process->space);
	user_space_deinit(&process->before_exec);
	process->leader_exited = false;
}

void timeline_destroy(struct timeline *timeline)
{
	if (!timeline)
		return;
	table_each(entry, &timeline->processes)
		process_reset(entry->value);
	table_deinit(&timeline->processes);
	table_deinit(&timeline->threads);
	table_deinit(&timeline->texts);
	history_deinit(&timeline->history);
	kernel_space_deinit(&timeline->kernel);
	arena_deinit(&timeline->arena);
	free(timeline);
}

static const char *intern(struct timeline *timeline, const char *text)
{
	char *copy = table_get_text(&timeline->texts, text);

	if (copy)
		return copy;
	copy = arena_strdup(&timeline->arena, text);
	return copy && table_put_text(&timeline->texts, copy, copy) ? copy : NULL;
}

static void *find_task(const struct table *table, int32_t id)
{
	return table_get(table, (uint32_t)id);
}

static void *ensure_task(struct timeline *timeline, struct table *table, int32_t id, size_t size)
{
	void *task = find_task(table, id);

	if (task)
		return task;
	task = arena_alloc(&timeline->arena, size);
	return task && table_put(table, (uint32_t)id, task) ? task : NULL;
}

static struct task_group *ensure_process(struct timeline *timeline, int32_t pid)
{
	return ensure_task(timeline, &timeline->processes, pid, sizeof(struct task_group));
}

/* The process behind an MMAP or COMM. The dead do neither, so then a FORK was lost. */
static struct task_group *acting_process(struct timeline *timeline, const struct record *record)
{
	struct task_group *process = ensure_process(timeline, record->pid);

	if (process && process->leader_exited && record->tid == record->pid)
		process_reset(process);
	return process;
}

static bool name_thread(struct timeline *timeline, const struct record *record, const char *comm)
{
	struct task *thread =
		ensure_task(timeline, &timeline->threads, record->tid, sizeof(*thread));

	if (thread)
		*thread = (struct task){ record->pid, comm };
	return thread;
}

static struct mapping *mapping_create(struct timeline *timeline, const struct record *record,
				      const char *path, uint64_t start, uint64_t size)
{
	struct mapping *mapping = arena_alloc(&timeline->arena, sizeof(*mapping));

	if (!mapping || !(mapping->path = intern(timeline, path)))
		return NULL;
	mapping->start = start;
	mapping->end = size > UINT64_MAX - start ? UINT64_MAX : start + size;
	mapping->reference_symbol = "";
	mapping->place = record->place;
	mapping->time = record->time;
	mapping->pid = record->pid;
	return mapping;
}

static bool shows_same_code(const struct mapping *a, const struct mapping *b)
{
	return a->path == b->path && a->start - a->offset == b->start - b->offset &&
	       a->identity.inode == b->identity.inode && a->identity.major == b->identity.major &&
	       a->identity.minor == b->identity.minor &&
	       !memcmp(&a->build_id, &b->build_id, sizeof(a->build_id));
}

/* All outsiders share one address space here, so no record shows that a mapping is gone. */
static bool map_for_outsider(struct timeline *timeline, struct mapping *mapping)
{
	struct task_group *all = ensure_process(timeline, OUTSIDER_PID);

	timeline->has_outsiders = true;
	if (!all || !mapping->executable)
		return all;
	const struct ranges *ranges = &all->space.ranges;

	for (const struct range *range = ranges_from(ranges, mapping->start);
	     range && range->start < mapping->end; range = ranges_from(ranges, range->end))
		mapping->is_contested |=
			range->mapping->is_contested || !shows_same_code(range->mapping, mapping);
	bool mapped = user_space_map(&all->space, mapping, &timeline->arena);

	all->space.program = all->space.jitdump = NULL;
	return mapped;
}

static bool apply_mmap(struct timeline *timeline, const struct record *record, enum cpu_mode mode)
{
	const struct record_mmap *mmap = &record->mmap;
	struct mapping *mapping =
		mapping_create(timeline, record, mmap->path, mmap->start, mmap->size);

	if (!mapping)
		return false;
	mapping->offset = mmap->offset;
	mapping->identity = mmap->identity;
	mapping->build_id = mmap->build_id;
	mapping->executable = mmap->executable;
	mapping->is_mmap2 = mmap->is_mmap2;
	mapping->is_hugetlb = mmap->is_hugetlb;
	if (mode == CPU_MODE_KERNEL) {
		timeline->has_injected_maps |= mmap->is_mmap2 && record->pid > 0;
		return kernel_space_map(&timeline->kernel, mapping);
	}
	if (record->pid == OUTSIDER_PID)
		return map_for_outsider(timeline, mapping);
	struct task_group *process = acting_process(timeline, record);

	if (!process || !user_space_map(&process->space, mapping, &timeline->arena))
		return false;
	/* What is there now may be the file that these huge pages stand for. */
	return !timeline->keeps_history ||
	       history_add(&timeline->history, record->pid,
			   user_space_find(&process->space, mapping->start) ?: mapping);
}

static bool apply_ksymbol(struct timeline *timeline, const struct record *record)
{
	const struct record_ksymbol *ksymbol = &record->ksymbol;

	if (ksymbol->is_removal)
		return kernel_space_remove_ksymbol(&timeline->kernel, ksymbol->start);
	struct mapping *mapping =
		mapping_create(timeline, record, ksymbol->name, ksymbol->start, ksymbol->size);

	if (!mapping)
		return false;
	mapping->kind = MAPPING_KSYMBOL;
	mapping->executable = true;
	mapping->is_bpf = ksymbol->is_bpf;
	return kernel_space_add_ksymbol(&timeline->kernel, mapping);
}

static bool apply_comm(struct timeline *timeline, const struct record *record)
{
	/* Some writers make up a COMM for the idle task. */
	if (record->pid == OUTSIDER_PID && !starts_with(record->comm.name, IDLE_NAME)) {
		timeline->has_outsiders = true;
		return true;
	}
	struct task_group *process = acting_process(timeline, record);
	const char *comm = intern(timeline, record->comm.name);

	if (!process || !comm)
		return false;
	if (record->comm.is_exec) {
		user_space_deinit(&process->before_exec);
		process->before_exec = process->space;
		process->space = (struct user_space){ 0 };
	}
	return name_thread(timeline, record, comm);
}

static bool apply_fork(struct timeline *timeline, const struct record *record)
{
	const struct record_task *fork = &record->task;

	if (record->pid == OUTSIDER_PID) {
		timeline->has_outsiders |= !fork->was_running;
		return true;
	}
	if (!name_thread(timeline, record,
			 timeline_comm(timeline, fork->parent_pid, fork->parent_tid)))
		return false;
	if (record->tid != record->pid || record->pid == fork->parent_pid)
		return true;
	const struct task_group *parent =
		fork->parent_pid == OUTSIDER_PID
			? NULL
			: find_task(&timeline->processes, fork->parent_pid);
	struct task_group *child = ensure_process(timeline, record->pid);

	if (!child)
		return false;
	process_reset(child);
	if (timeline->keeps_history && !fork->was_running &&
	    !history_fork(&timeline->history, fork->parent_pid, record->pid))
		return false;
	return !parent || fork->was_running || user_space_copy(&child->space, &parent->space);
}

/* The maps stay, since other threads may live on. */
static void apply_exit(struct timeline *timeline, const struct record *record)
{
	struct task_group *process = find_task(&timeline->processes, record->pid);

	if (process && record->tid == record->pid && record->pid != OUTSIDER_PID) {
		process->leader_exited = true;
		process->exit_time = record->time;
	}
}

/* `perf inject -B` marks the mappings of a kernel sample's callers as a guest's. */
enum cpu_mode timeline_mode_of(const struct timeline *timeline, const struct record *record)
{
	if (record->kind != RECORD_MMAP || !timeline->has_injected_maps)
		return record->mode;
	if (record->mode == CPU_MODE_GUEST_KERNEL)
		return CPU_MODE_KERNEL;
	return record->mode == CPU_MODE_GUEST_USER ? CPU_MODE_USER : record->mode;
}

struct symrig_error *timeline_apply(struct timeline *timeline, const struct record *record)
{
	enum cpu_mode mode = timeline_mode_of(timeline, record);

	timeline->last_process = NULL;
	if (mode == CPU_MODE_GUEST_KERNEL || mode == CPU_MODE_GUEST_USER ||
	    mode == CPU_MODE_HYPERVISOR)
		return NULL;
	switch (record->kind) {
	case RECORD_MMAP:
		TRY_ALLOC(apply_mmap(timeline, record, mode));
		break;
	case RECORD_KSYMBOL:
		TRY_ALLOC(apply_ksymbol(timeline, record));
		break;
	case RECORD_COMM:
		TRY_ALLOC(apply_comm(timeline, record));
		break;
	case RECORD_FORK:
		TRY_ALLOC(apply_fork(timeline, record));
		break;
	case RECORD_EXIT:
		apply_exit(timeline, record);
		break;
	case RECORD_SAMPLE:
	case RECORD_OTHER:
		break;
	}
	return NULL;
}

static bool is_long_gone(const struct task_group *process, const struct record *sample)
{
	return process->leader_exited && sample->tid == sample->pid && process->exit_time &&
	       sample->time > process->exit_time &&
	       sample->time - process->exit_time > EXIT_GRACE_NANOSECONDS;
}

static const struct task_group *process_of(struct timeline *timeline, int32_t pid)
{
	if (!timeline->last_process || timeline->last_pid != pid) {
		timeline->last_process = find_task(&timeline->processes, pid);
		timeline->last_pid = pid;
		timeline->last_range = (struct range){ 0 };
	}
	return timeline->last_process;
}

static struct mapping *find_in_last_process(struct timeline *timeline, uint64_t address)
{
	struct range *last = &timeline->last_range;

	if (address - last->start < last->end - last->start)
		return last->mapping;
	const struct range *range = ranges_find(&timeline->last_process->space.ranges, address);

	return range ? (*last = *range).mapping : NULL;
}

struct mapping *timeline_find(struct timeline *timeline, const struct record *sample,
			      const struct sample_frame *frame, uint64_t address)
{
	if (frame->mode == CPU_MODE_KERNEL)
		return kernel_space_find(&timeline->kernel, address);
	if (frame->mode != CPU_MODE_USER)
		return NULL;
	if (timeline->keeps_history && sample->time >= OFF_CPU_TOTALS_TIME)
		return history_find(&timeline->history, sample->pid, address);
	const struct task_group *process = process_of(timeline, sample->pid);

	/* Only the code of outsiders is kept. */
	if (!process || is_long_gone(process, sample) ||
	    (sample->pid == OUTSIDER_PID && frame->role == SYMRIG_ROLE_DATA))
		return NULL;
	struct mapping *mapping = find_in_last_process(timeline, address);

	/* Until execve returns, the saved user registers still point into the old program. */
	if (!mapping && sample->mode == CPU_MODE_KERNEL && !frame->is_return_address &&
	    frame->role != SYMRIG_ROLE_DATA)
		return user_space_find(&process->before_exec, address);
	return mapping;
}

const struct range *timeline_lasting_range(struct timeline *timeline, int32_t pid, uint64_t address)
{
	const struct task_group *process = process_of(timeline, pid);

	return process && !process->leader_exited ? ranges_find(&process->space.ranges, address)
						  : NULL;
}

static const char *own_comm(const struct timeline *timeline, int32_t pid, int32_t tid)
{
	const struct task *thread = find_task(&timeline->threads, tid);

	return thread && thread->pid == pid ? thread->comm : NULL;
}

const char *timeline_comm(struct timeline *timeline, int32_t pid, int32_t tid)
{
	if (pid == OUTSIDER_PID && timeline->has_outsiders)
		return NULL;
	/* A thread whose FORK was lost most likely has its process's name. */
	const char *comm = own_comm(timeline, pid, tid) ?: own_comm(timeline, pid, pid);

	return comm || pid != OUTSIDER_PID ? comm : IDLE_NAME;
}

struct mapping *timeline_kernel(const struct timeline *timeline)
{
	return timeline->kernel.image;
}

const mapping_list *timeline_modules(const struct timeline *timeline)
{
	return &timeline->kernel.modules;
}

struct mapping *timeline_program(struct timeline *timeline, int32_t pid)
{
	const struct task_group *process = find_task(&timeline->processes, pid);

	return process ? process->space.program : NULL;
}

struct mapping *timeline_jitdump(struct timeline *timeline, int32_t pid)
{
	const struct task_group *process = find_task(&timeline->processes, pid);

	return process ? process->space.jitdump : NULL;
}
