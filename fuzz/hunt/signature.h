/*
 * What tells one cause of failure from another. It is taken from the model's facts where it can be,
 * since a scenario has many ways to spell one fact.
 *
 * A trait is something unusual, such as a second version of a file. A minimal scenario has only
 * traits that its failure needs. A circumstance decides how a fault shows, not whether it is there.
 */
#pragma once

#include "regress/scoring/judge.h"

typedef VECTOR(uint64_t) fact_set; /* hashes of their descriptions */

uint64_t fact_of(const char *kind, const char *what);

static inline bool has_fact(const fact_set *set, uint64_t fact)
{
	vector_each(known, set)
		if (*known == fact)
			return true;
	return false;
}

struct signature {
	enum verdict verdict;
	const char *symptom; /* such as "no-name", or "crash" */
	const char *site;    /* such as "module", or "run" */
	const char *source; /* of names, such as "kcore": the one at hand that overrules the rest */
	bool is_unwound;    /* the frame is a caller that the subject has to find itself */
	bool is_on_edge;    /* the frame is a return address just past the end of its function */
	bool is_one_of_a_kind; /* any other failure with this symptom is taken to have its cause */
	fact_set traits;
	fact_set general_traits; /* those that are about a format, whichever code it describes */
	fact_set conditions;  /* usual, yet a control may lack them: a source, or ids in mappings */
	fact_set ingredients; /* the traits, the sources and the circumstances */
	fact_set functions;   /* of the subject, that ran for it and not for its control; or none */
};

/* What a scenario has and its control lacks. */
struct trigger {
	fact_set traits, conditions;
};

/* `finding` is NULL for a failure of the whole run. */
void signature_init(struct signature *signature, const struct fixture *fixture,
		    enum verdict verdict, const struct finding *finding);
/* A hang or a broken pipe comes of the subject's helpers, and not of one kind of scenario. */
void signature_note_ending(struct signature *signature, const struct judgement *judgement);
/* A sanitizer's report is its own cause, whatever the scenario. */
void signature_of_report(struct signature *signature, const char *report);
void signature_add_backend(struct signature *signature, const char *backend);
void signature_add_function(struct signature *signature, const char *function);
void signature_deinit(struct signature *signature);
/* Lists what the first has and the second lacks. */
void signature_subtract(const struct signature *signature, const struct signature *other,
			struct trigger *trigger);
void trigger_deinit(struct trigger *trigger);
bool signature_has_trigger(const struct signature *signature, const struct trigger *trigger);
bool signature_has_traits(const struct signature *signature, const fact_set *traits);
/* Whether the first would cover the second, if it showed in the same way. */
bool signature_may_cover(const struct signature *reduced, const struct signature *failure);
/* Whether a failure, reduced or not, has all that a reduced one has, and shows in the same way. */
bool signature_covers(const struct signature *reduced, const struct signature *failure);
/* Whether the second of two reduced failures has the cause of the first. */
bool signature_explains(const struct signature *cause, const struct signature *other);
/* Whether a failure, reduced or not, shows as another does, and has the traits that set that off.
 */
bool signature_resembles(const struct signature *cause, const fact_set *trigger,
			 const struct signature *failure);
/*
 * Whether the second of two reduced failures needs all that the first does. It is then that cause
 * or a consequence of it, whatever its symptom and its source of names.
 */
bool signature_underlies(const struct signature *cause, const struct trigger *trigger,
			 const struct signature *other);
/* Whether it has only traits that many causes need, such as stripping. */
bool signature_is_commonplace(const struct signature *signature);
/* Whether it could underlie the other, once it is reduced itself. */
bool signature_may_underlie(const struct signature *failure, const struct signature *other);
/* False if its reduction has drifted to another failure than the scenario is about. */
bool signature_keeps_trigger(const struct signature *reduced, const struct trigger *trigger);
/* Whether it could explain it, once it is reduced itself. */
bool signature_may_explain(const struct signature *failure, const struct trigger *trigger,
			   const struct signature *other);
/* The same for equal signatures, on any machine. */
uint32_t signature_hash(const struct signature *signature);
