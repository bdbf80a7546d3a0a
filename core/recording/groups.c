#include "core/recording/groups.h"

void groups_deinit(struct groups *groups)
{
	table_deinit(&groups->last_counts);
	arena_deinit(&groups->arena);
	vector_deinit(&groups->members);
	*groups = (struct groups){ 0 };
}

static uint64_t *last_count(struct groups *groups, uint64_t counter)
{
	uint64_t *count = table_get(&groups->last_counts, counter);

	if (count)
		return count;
	count = arena_alloc(&groups->arena, sizeof(*count));
	return count && table_put(&groups->last_counts, counter, count) ? count : NULL;
}

struct symrig_error *groups_split(struct groups *groups, const struct events *events,
				  const struct decoded_record *decoded)
{
	const struct record *record = &decoded->record;
	const struct event *leader = (const struct event *)record->sample.event;
	/* Each thread that inherits a counter counts for itself, under the same id. */
	uint64_t thread = leader->is_inherited ? (uint64_t)record->tid << 32 : 0;
	struct cursor values = cursor_over(record->bytes, record->size, decoded->big_endian);

	cursor_take(&values, RECORD_HEADER_SIZE + leader->layout.size);
	uint64_t left = cursor_u64(&values);

	cursor_take(&values, size_of_fields(leader->read_format & READ_TIMES));
	for (groups->members.count = groups->taken = 0; left; left--) {
		uint64_t count = cursor_u64(&values), id = cursor_u64(&values), *last;
		const struct event *event = table_get(&events->by_id, id);

		cursor_take(&values, size_of_fields(leader->read_format & READ_LOST));
		if (!event)
			continue;
		TRY_ALLOC(last = last_count(groups, id ^ thread));
		/* A count that has fallen began anew, in a thread with a reused tid. */
		struct group_member member = { &event->described,
					       count - (count < *last ? 0 : *last) };

		*last = count;
		TRY_ALLOC(!member.period || vector_append(&groups->members, member));
	}
	return NULL;
}
