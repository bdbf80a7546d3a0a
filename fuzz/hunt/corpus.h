/*
 * The scenarios that reached a new edge, each kept as the choices that drew it. A mutation changes
 * those choices and not the text, so it too is a machine that could exist.
 *
 * FOLDER/corpus/NAME.tape has the line "symrig-tape 1", and then a line of hex for each track.
 */
#pragma once

#include "base/error.h"
#include "base/vector.h"
#include "fuzz/generate/chooser.h"

struct edge_visits {
	uint64_t runs; /* that took it */
	size_t tape;   /* of the first of those */
};

/* A zeroed one is empty. */
struct corpus {
	char *folder;
	VECTOR(struct tape *) tapes;
	struct edge_visits *edges; /* as in AFL's map */
	size_t span, edge_count;
};

/* Loads what earlier hunts left. Nothing is reached until those are run again. */
MUST_USE struct symrig_error *corpus_open(struct corpus *corpus, const char *folder, size_t span);
void corpus_deinit(struct corpus *corpus);
/* Whether a run's map has an edge that none had before. `tape` is its place, or then will be. */
bool corpus_learn(struct corpus *corpus, const uint8_t *map, size_t tape);
MUST_USE struct symrig_error *corpus_add(struct corpus *corpus, const struct tape *tape);
/* Whether to mutate, and not to draw afresh. */
bool corpus_is_due(const struct corpus *corpus, struct random *random);
/* The corpus must not be empty. */
void corpus_mutate(const struct corpus *corpus, struct random *random, struct tape *tape);
