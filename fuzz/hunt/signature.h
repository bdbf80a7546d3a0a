/*
 * What tells one cause of failure from another: the symptom, and the ingredients of the scenario.
 * A minimal scenario has only ingredients that its failure needs. So any failure with the same
 * symptom, in a scenario that has all of those, is taken to have the same cause.
 */
#pragma once

#include "regress/scoring/judge.h"

struct signature {
	char symptom[48];	      /* such as "no-name-in-module", or "crash" */
	VECTOR(uint64_t) ingredients; /* hashes of their descriptions, sorted */
};

/* `finding` is NULL for a failure of the whole run. */
void signature_init(struct signature *signature, const struct scenario *scenario,
		    const struct truth *truth, enum verdict verdict, const struct finding *finding);
void signature_deinit(struct signature *signature);
bool signature_explains(const struct signature *cause, const struct signature *failure);
/* The same for equal signatures, on any machine. */
uint32_t signature_hash(const struct signature *signature);
