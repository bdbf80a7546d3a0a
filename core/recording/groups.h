/*
 * Leader sampling (`-e '{a,b}:S'`): one record carries the counts of a whole group. As in perf, it
 * stands for a sample of each member whose count has moved, which weighs as much as it has moved.
 */
#pragma once

#include "core/recording/decode.h"

struct group_member {
	const struct recorded_event *event;
	uint64_t period;
};

/* A zeroed one has seen no counts. */
struct groups {
	struct table last_counts; /* by counter */
	struct arena arena;
	VECTOR(struct group_member) members; /* of the record at hand */
	size_t taken;
};

void groups_deinit(struct groups *groups);

/* Whether the event's samples say what each member of its group has counted. */
static inline bool event_reads_group(const struct event *event)
{
	return event->fields & SAMPLE_READ && event->read_format & READ_GROUP &&
	       event->read_format & READ_ID;
}

/* Takes the samples of such events, in time order. */
MUST_USE struct symrig_error *groups_split(struct groups *groups, const struct events *events,
					   const struct decoded_record *decoded);

/* Makes the sample that of the next member. False if there is none left. */
static inline bool groups_next(struct groups *groups, struct record_sample *sample)
{
	if (groups->taken == groups->members.count)
		return false;
	sample->event = groups->members.items[groups->taken].event;
	sample->period = groups->members.items[groups->taken++].period;
	return true;
}
