/*
 * Choices, from a seed or from a fuzzer's bytes. Once the bytes run out every choice is 0, so 0
 * must always be the plainest choice, and the one that ends a loop.
 *
 * Compilers evaluate arguments in different orders, so never choose twice in one call.
 */
#pragma once

#include "base/macros.h"
#include "fuzz/generate/tape.h"

struct chooser {
	struct random random;
	bool has_bytes;
	const uint8_t *bytes;
	size_t size;
	struct tape *tape; /* or NULL; a blank one changes no choice */
};

static inline struct chooser chooser_from_seed(uint64_t seed, uint64_t number)
{
	struct random mixed = { seed };

	mixed.state = random_next(&mixed) + number;
	return (struct chooser){ .random = { random_next(&mixed) } };
}

static inline struct chooser chooser_from_bytes(const uint8_t *bytes, size_t size)
{
	return (struct chooser){ .has_bytes = true, .bytes = bytes, .size = size };
}

static inline void chooser_turn_to(struct chooser *chooser, size_t track)
{
	if (chooser->tape)
		tape_turn_to(chooser->tape, track);
}

static inline size_t chooser_draw(struct chooser *chooser, size_t sides)
{
	if (!chooser->has_bytes)
		return (size_t)random_below(&chooser->random, sides);
	if (!chooser->size || !sides)
		return 0;
	chooser->size--;
	return *chooser->bytes++ % sides;
}

enum odds {
	ODDS_EVEN,
	ODDS_OF_OPTION, /* a mutation favours the last side */
	ODDS_OF_GROWTH, /* 0, except in a mutation */
};

static inline size_t choose_on_line(struct chooser *chooser, uint16_t line, size_t sides,
				    enum odds odds)
{
	struct tape *tape = chooser->tape;
	size_t drawn = odds != ODDS_OF_GROWTH || (tape && tape->is_mutation)
			       ? chooser_draw(chooser, sides)
			       : 0;

	if (!tape || !sides)
		return drawn;
	if (odds == ODDS_OF_OPTION && sides > 2 && tape_dares(tape))
		drawn = sides - 1;
	return tape_choose(tape, line, sides, drawn);
}

static inline bool one_in_on_line(struct chooser *chooser, uint16_t line, size_t sides)
{
	return choose_on_line(chooser, line, sides, ODDS_OF_OPTION) == sides - 1;
}

/* From 0 to `sides` - 1, for up to 256 sides. */
#define choose(chooser, sides) choose_on_line(chooser, __LINE__, sides, ODDS_EVEN)
#define choose_growth(chooser, sides) choose_on_line(chooser, __LINE__, sides, ODDS_OF_GROWTH)
#define one_in(chooser, sides) one_in_on_line(chooser, __LINE__, sides)

/* One of the values. Repeat a value to favour it. */
#define PICK(chooser, type, ...)                             \
	({                                                   \
		const type picks_[] = { __VA_ARGS__ };       \
		picks_[choose(chooser, ARRAY_SIZE(picks_))]; \
	})
#define PICK_TEXT(chooser, ...) PICK(chooser, char *const, __VA_ARGS__)
