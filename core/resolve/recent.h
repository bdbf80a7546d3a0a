/*
 * Hot addresses repeat, so this keeps their answers. An address gets a place on its second visit,
 * so that those which come only once push nothing out, neither here nor in the CPU's caches.
 */
#pragma once

#include "core/resolve/resolver.h"

struct recent_frames {
	struct resolver *resolver;
	unsigned int shift; /* from a hash to its place */
	uint32_t kernel_version;
	struct lookup once;
	struct recent_tags *tags;
	struct recent_frame *places;
};

/* The logarithm of a cache's size. A short recording is not worth a large one. */
static inline unsigned int recent_bits(const struct recording_facts *facts, unsigned int most)
{
	return MIN(64U - (unsigned int)__builtin_clzll(facts->sample_count | 8), most);
}

/* `recent` starts zeroed. False if memory ran out. */
MUST_USE bool recent_frames_init(struct recent_frames *recent, struct resolver *resolver);
void recent_frames_deinit(struct recent_frames *recent);
/* Takes the records between the samples. */
void recent_frames_note(struct recent_frames *recent, const struct record *record);
/* Like resolver_look_up(). The result is valid until the next call. */
const struct lookup *recent_frames_look_up(struct recent_frames *recent,
					   const struct record *sample,
					   const struct sample_frame *frame);
