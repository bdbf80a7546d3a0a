/*
 * Decides whether a candidate fails as the input does. The cheap questions come first: is it
 * valid, is each sample still where it was, does builtin pass it, were these very files seen
 * before? Only then does the subject run. Threads may ask side by side.
 *
 * A statement is known by its line in the input, which every copy keeps.
 */
#pragma once

#include <pthread.h>

#include "regress/reduce/reducer.h"

/* A scenario that is played out, and what the subject made of it. A zeroed one is empty. */
struct candidate {
	struct scenario *scenario;
	struct fixture *fixture;
	const struct judgement *judgement; /* NULL unless it fails; the oracle owns it */
	bool passes, spoils_canary;
};

void candidate_deinit(struct candidate *candidate);

struct oracle {
	const struct reduce_options *options;
	struct subject *builtin;
	bool builtin_passes;

	const struct arch *arch; /* the input's */
	bool is_unreal;		 /* no machine could be as the input is */
	struct judgement first;	 /* on the input */
	const struct finding *finding;
	uint64_t claim;	       /* all that the truth says of the finding's frame */
	bool names_other_code; /* the subject's name for it is one that the scenario defines */
	bool has_no_excuse, is_guessed; /* see stated.h */
	struct table sites;		/* where the input's frames are */
	uint32_t canary;		/* the line of a sample that has to stay right, or 0 */

	pthread_mutex_t lock; /* for the rest */
	struct table judgements;
	size_t runs;
};

/* Judges the input, which has only its scenario so far. The error may be the scenario's. */
MUST_USE struct symrig_error *
oracle_init(struct oracle *oracle, const struct reduce_options *options, struct candidate *input);
void oracle_deinit(struct oracle *oracle);
/* From now on, samples may also be where this candidate has them. */
void oracle_learn(struct oracle *oracle, const struct candidate *candidate);

/*
 * Plays the candidate's scenario. False if it is not worth a run; `*misfit` is then the line of a
 * statement that it would be better without, or 0.
 */
bool oracle_admits(const struct oracle *oracle, struct candidate *candidate, uint32_t *misfit);
/* Sets the judgement of a candidate that was admitted, if it fails in the same way. */
MUST_USE struct symrig_error *oracle_ask(struct oracle *oracle, struct candidate *candidate);
/* The counterpart of the input's finding, or NULL. */
const struct finding *oracle_finding(const struct oracle *oracle, const struct candidate *candidate,
				     const struct judgement *judgement);
/*
 * The subject's judgement, without what --against fails too. If that is all, the verdict is
 * VERDICT_INAPPLICABLE. Otherwise the sample on `line` earns it, if that still fails.
 */
MUST_USE struct symrig_error *judge_candidate(const struct reduce_options *options, uint32_t line,
					      const struct fixture *fixture,
					      struct judgement *judgement);
/* The first failure of the sample on that line, or NULL. */
const struct finding *judgement_on_line(const struct judgement *judgement, uint32_t line);
