/*
 * A cure takes away a file that the right answer does not need, and then the subject finds that
 * answer. So the file is the cause: a stale kcore, say. A candidate that fails without it too has
 * met another bug.
 */
#pragma once

#include "regress/reduce/oracle.h"

struct cure {
	uint32_t line;	  /* of a provide statement */
	const char *word; /* the one to take away; NULL for the statement */
};

/* A zeroed one is empty. */
struct cures {
	VECTOR(struct cure) list;
	struct arena words;
};

MUST_USE struct symrig_error *cures_find(struct oracle *oracle, const struct scenario *failing,
					 struct cures *cures);
void cures_deinit(struct cures *cures);
/* Clears the candidate's judgement if one of them no longer works. */
MUST_USE struct symrig_error *cures_check(const struct cures *cures, struct oracle *oracle,
					  struct candidate *candidate);
