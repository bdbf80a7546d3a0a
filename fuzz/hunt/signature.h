/*
 * What tells one cause of failure from another: the symptom, and the ingredients of the scenario.
 * A minimal scenario has only ingredients that its failure needs. So any failure with the same
 * symptom, in a scenario that has all of those, is taken to have the same cause.
 */
#pragma once

#include "regress/scoring/judge.h"

struct signature {
	const char *symptom; /* such as "no-name", or "crash" */
	uint32_t symptoms;   /* a bit for that, and for each other that the cause has shown */
	const char *site;    /* such as "module", or "run" */
	VECTOR(uint64_t) ingredients; /* hashes of their descriptions, sorted */
};

/* `finding` is NULL for a failure of the whole run. */
void signature_init(struct signature *signature, const struct scenario *scenario,
		    const struct truth *truth, enum verdict verdict, const struct finding *finding);
void signature_deinit(struct signature *signature);
bool signature_explains(const struct signature *cause, const struct signature *failure);
/* Two minimal scenarios with the same ingredients: whether a name is lost or wrong is chance. */
bool signatures_are_twins(const struct signature *a, const struct signature *b);
/* The same for equal signatures, on any machine. */
uint32_t signature_hash(const struct signature *signature);
