#include "fuzz/generate/tape.h"

#include "base/tools/alloc.h"

/* In percent. */
enum {
	REDRAWN = 20,
	DARED = 20,
};

void tape_copy(struct tape *tape, const struct tape *original)
{
	*tape = (struct tape){ 0 };
	for (size_t track = 0; track < TRACK_COUNT; track++)
		vector_each(choice, &original->tracks[track])
			vector_add(&tape->tracks[track], *choice);
}

void tape_mutate(struct tape *tape, const struct tape *parent, uint64_t seed)
{
	tape_copy(tape, parent);
	tape->is_mutation = true;
	tape->dice = (struct random){ seed };
}

void tape_deinit(struct tape *tape)
{
	for (size_t track = 0; track < TRACK_COUNT; track++)
		vector_deinit(&tape->tracks[track]);
}

void tape_turn_to(struct tape *tape, size_t track)
{
	tape->tracks[tape->track].count = tape->position;
	tape->track = track;
	tape->position = 0;
}

static bool mutates(struct tape *tape, uint64_t percent)
{
	return tape->is_mutation && random_below(&tape->dice, 100) < percent;
}

size_t tape_choose(struct tape *tape, uint16_t line, size_t sides, size_t drawn)
{
	__auto_type track = &tape->tracks[tape->track];
	size_t at = tape->position;

	while (at < track->count && track->items[at].line && track->items[at].line != line)
		at++;
	if (at == track->count)
		vector_add(track, (struct choice){ line, (uint8_t)drawn });
	size_t value = mutates(tape, REDRAWN) ? drawn : track->items[at].value % sides;
	struct choice *next = &track->items[tape->position++];

	/* Those that it passed over wait for their own lines. */
	memmove(next + 1, next, (size_t)(&track->items[at] - next) * sizeof(*next));
	*next = (struct choice){ line, (uint8_t)value };
	return value;
}

/* More themes only make a run slower. What is hard to reach takes rare options within a few. */
bool tape_dares(struct tape *tape)
{
	return tape->track != TRACK_THEMES && mutates(tape, DARED);
}
