/*
 * Address spaces over time. Apply a recording's records in time order, and between them ask what
 * is mapped where. It knows nothing of symbols, and neither a sample nor a question changes any
 * later answer.
 */
#pragma once

#include "core/timeline/ranges.h"

struct timeline;

typedef VECTOR(struct mapping *) mapping_list;

MUST_USE struct symrig_error *timeline_create(struct timeline **timeline);
void timeline_destroy(struct timeline *timeline);
DEFINE_OWNED(struct timeline, timeline_destroy)
/* Lets timeline_find() answer for the totals of `--off-cpu`. Call it before the first record. */
void timeline_keep_history(struct timeline *timeline);

/* Takes any record, and copies what it keeps. Fails only if memory runs out. */
MUST_USE struct symrig_error *timeline_apply(struct timeline *timeline,
					     const struct record *record);

/* The record's mode, unless its writer is known to get that wrong. */
enum cpu_mode timeline_mode_of(const struct timeline *timeline, const struct record *record);

/*
 * What holds `address` in the address space of one of the sample's frames, or NULL. The frame's
 * mode picks the space: a guest's or a hypervisor's frame gets none, and their records are ignored.
 */
struct mapping *timeline_find(struct timeline *timeline, const struct record *sample,
			      const struct sample_frame *frame, uint64_t address);
/*
 * The range of a process that holds the address, or NULL. Also NULL unless it holds for every
 * sample up to the process's next record, which the ranges of one that has exited do not.
 */
const struct range *timeline_lasting_range(struct timeline *timeline, int32_t pid,
					   uint64_t address);
/* The thread's name now, or NULL. It lives as long as the timeline. */
const char *timeline_comm(struct timeline *timeline, int32_t pid, int32_t tid);

/* The host's kernel image, or NULL. Its recorded bounds often leave out some of its code. */
struct mapping *timeline_kernel(const struct timeline *timeline);
/* The host's modules now, by address. */
const mapping_list *timeline_modules(const struct timeline *timeline);
/* The first file that the process mapped as code since it began: its program. Or NULL. */
struct mapping *timeline_program(struct timeline *timeline, int32_t pid);
/* The jit-PID.dump that the process, or one that it was forked from, mapped last. Or NULL. */
struct mapping *timeline_jitdump(struct timeline *timeline, int32_t pid);
