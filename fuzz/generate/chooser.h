/*
 * Choices, from a seed or from a fuzzer's bytes. Once the bytes run out every choice is 0, so 0
 * must always be the plainest choice, and the one that ends a loop.
 *
 * Compilers evaluate arguments in different orders, so never choose twice in one call.
 */
#pragma once

#include "base/macros.h"
#include "base/tools/random.h"

/* The parts of a scenario. Each has a track, so that a change in one leaves the others alone. */
enum track {
	TRACK_THEMES,
	TRACK_MACHINE,
	TRACK_BOOT,
	TRACK_BEFORE,
	TRACK_RECORD,
	TRACK_RECORDING,
	TRACK_AFTER,
	TRACK_FILES,
	TRACK_IMAGES, /* two for each: its options, and its contents */
	TRACK_COUNT = 48,
	TRACK_SIZE = 400,
};

/* The choices that made a scenario. Played again, a track that runs out goes on at random. */
struct tape {
	uint8_t choices[TRACK_COUNT][TRACK_SIZE];
	uint16_t lengths[TRACK_COUNT];
};

struct chooser {
	struct random random;
	bool has_bytes;
	const uint8_t *bytes;
	size_t size;
	struct tape *tape; /* or NULL */
	uint16_t track, position;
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

/* Ends the track in use. A blank tape changes no choice. */
static inline void chooser_turn_to(struct chooser *chooser, size_t track)
{
	if (chooser->tape)
		chooser->tape->lengths[chooser->track] = chooser->position;
	chooser->track = (uint16_t)MIN(track, TRACK_COUNT - 1);
	chooser->position = 0;
}

static inline size_t choose_on_tape(struct chooser *chooser, size_t sides)
{
	uint8_t *byte = &chooser->tape->choices[chooser->track][chooser->position];

	if (chooser->position++ >= chooser->tape->lengths[chooser->track]) {
		uint64_t number = random_next(&chooser->random), choice = number % sides;

		/* Any byte with that remainder, so that it is no plainer in another place. */
		*byte = (uint8_t)(choice + sides * ((number >> 32) % ((255 - choice) / sides + 1)));
	}
	return *byte % sides;
}

/* From 0 to `sides` - 1, for up to 256 sides. */
static inline size_t choose(struct chooser *chooser, size_t sides)
{
	if (chooser->tape && sides && chooser->position < TRACK_SIZE)
		return choose_on_tape(chooser, sides);
	if (!chooser->has_bytes)
		return (size_t)random_below(&chooser->random, sides);
	if (!chooser->size || !sides)
		return 0;
	chooser->size--;
	return *chooser->bytes++ % sides;
}

/* On a tape, this makes one_in() true for any number of sides that divides 240. */
#define ALWAYS_ONE_IN 239

static inline bool one_in(struct chooser *chooser, size_t sides)
{
	return choose(chooser, sides) == sides - 1;
}

/* One of the values. Repeat a value to favour it. */
#define PICK(chooser, type, ...)                             \
	({                                                   \
		const type picks_[] = { __VA_ARGS__ };       \
		picks_[choose(chooser, ARRAY_SIZE(picks_))]; \
	})
#define PICK_TEXT(chooser, ...) PICK(chooser, char *const, __VA_ARGS__)
