/*
 * The scenarios that reached a new edge, kept on disk for the next hunt.
 *
 * FOLDER/corpus/NAME.tape has the line "symrig-tape 1", and then a line of hex for each track.
 */
#pragma once

#include "base/error.h"
#include "fuzz/generate/tape.h"

/* A zeroed one is empty. */
struct corpus {
	char *folder;
	VECTOR(struct tape) tapes;
};

/* Loads what earlier hunts left. */
MUST_USE struct symrig_error *corpus_open(struct corpus *corpus, const char *folder);
void corpus_deinit(struct corpus *corpus);
MUST_USE struct symrig_error *corpus_add(struct corpus *corpus, const struct tape *tape);
