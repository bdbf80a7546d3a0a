/*
 * The resolver finds the machine of each frame, and there gives each mapping a binding, once, when
 * the first frame falls into it. A binding depends only on the recording and the files, so no
 * answer depends on the order of lookups.
 */
#pragma once

#include "core/resolve/machine/guests.h"

struct resolver {
	struct store store;
	struct machine host;
	struct guests guests;
	uint64_t dwarf_flags; /* SYMRIG_INLINES and SYMRIG_SOURCE_LINES, as far as they are set */
};

/* Fails if a file that the options name cannot be read. `facts` is borrowed. */
MUST_USE struct symrig_error *resolver_init(struct resolver *resolver, struct symrig_files *files,
					    const struct recording_facts *facts,
					    const struct symrig_options *options);
/* Also takes a resolver that is zeroed, or whose init failed. */
void resolver_deinit(struct resolver *resolver);

/* Takes the records between the samples, in time order. */
MUST_USE struct symrig_error *resolver_apply(struct resolver *resolver,
					     const struct record *record);
/* Check the store's `out_of_memory` afterwards. */
void resolver_look_up(struct resolver *resolver, const struct record *sample,
		      const struct sample_frame *frame, struct lookup *lookup);

/* Whether the byte before its ip is looked up. */
static inline bool frame_looks_back(const struct sample_frame *frame)
{
	return frame->is_return_address & (frame->ip != 0);
}

/* Whether it is a frame of a stack of the host, to which no special rule applies. */
static inline bool frame_is_plain(const struct record *sample, const struct sample_frame *frame)
{
	return frame->role <= SYMRIG_ROLE_CALLER && sample->time < OFF_CPU_TOTALS_TIME &&
	       (frame->mode == CPU_MODE_KERNEL ||
		(frame->mode == CPU_MODE_USER && sample->pid != OUTSIDER_PID));
}
/* The same, but with no inlined functions and no lines, whatever the flags. */
void resolver_find(struct resolver *resolver, const struct record *sample,
		   const struct sample_frame *frame, struct lookup *lookup);
/* One of the functions that are inlined into a frame: `level` is from 1 to its `inline_count`. */
void resolver_look_inside(struct resolver *resolver, const struct lookup *outer, uint32_t level,
			  struct lookup *lookup);
