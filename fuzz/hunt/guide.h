/*
 * Chooses what to mutate. What no run has reached mostly lies next to what few have, so a mutation
 * aims at a rare edge. Its parent is the latest run that took that edge, so one mutation after
 * another drifts through the scenarios that take it.
 */
#pragma once

#include "fuzz/generate/tape.h"

/* A zeroed one has no edges, and is never due. */
struct guide {
	struct edge_visits *edges; /* as in AFL's map */
	size_t span, edge_count;   /* of the map, and of what has been reached */
	uint64_t parents;	   /* runs that could be mutated */
};

struct traced_run {
	const struct tape *tape; /* NULL if it is only to be counted */
	size_t aim;		 /* from guide_mutate(), or 0 */
	const uint8_t *map;
	double seconds;
};

void guide_init(struct guide *guide, size_t span);
void guide_deinit(struct guide *guide);
/* Whether the run took an edge that none had before. */
bool guide_learn(struct guide *guide, const struct traced_run *run);
/* Whether to mutate, and not to draw afresh. */
bool guide_is_due(const struct guide *guide, struct random *random);
/* Only when it is due. Returns the edge that it aims at. */
size_t guide_mutate(const struct guide *guide, struct random *random, struct tape *tape);
