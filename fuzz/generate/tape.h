/*
 * The choices that drew a scenario. The generator records on a blank tape. A tape that has choices
 * answers with those, and what it lacks is drawn and recorded. So whatever a tape holds, it gives a
 * machine that could exist.
 *
 * Each choice goes back to the place in the generator that made it. Were they taken in order, one
 * choice more would shift all later ones, and a mutation would have little of its parent.
 */
#pragma once

#include "base/tools/random.h"
#include "base/vector.h"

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
	TRACK_IMAGES,	    /* two for each: its options, and its contents */
	TRACK_SUBJECT = 48, /* how that is run */
	TRACK_COUNT,
};

struct choice {
	uint16_t line; /* of the source that made it, or 0 until it has been played */
	uint8_t value;
};

/* A zeroed one is blank. It plays once: copy it to play it again. */
struct tape {
	VECTOR(struct choice) tracks[TRACK_COUNT];
	size_t track, position;
	bool is_mutation;
	struct random dice; /* of a mutation */
};

void tape_copy(struct tape *tape, const struct tape *original);
/* A copy that draws some of the choices anew as it plays. */
void tape_mutate(struct tape *tape, const struct tape *parent, uint64_t seed);
void tape_deinit(struct tape *tape);

/* Ends the track in use. */
void tape_turn_to(struct tape *tape, size_t track);
/* The next choice that the tape has for that line, or else `drawn`. Both are below `sides`. */
size_t tape_choose(struct tape *tape, uint16_t line, size_t sides, size_t drawn);
/* Whether a mutation takes an option now, however rare that is. */
bool tape_dares(struct tape *tape);
