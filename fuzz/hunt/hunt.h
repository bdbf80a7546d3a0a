/*
 * Draws scenarios, judges them in batches on all threads, and then sorts each batch's failures in
 * the order they were drawn. So a blind hunt gives the same causes on any number of threads.
 */
#pragma once

#include "fuzz/hunt/causes.h"
#include "fuzz/hunt/corpus.h"
#include "fuzz/hunt/edges.h"
#include "fuzz/hunt/guide.h"
#include "fuzz/hunt/known.h"

struct hunt_plan {
	const struct subject *subject;
	const struct subject *against; /* NULL, or one that must pass a frame for it to count */
	uint64_t seed;
	uint64_t shard, shards; /* it takes the scenarios whose number leaves `shard` over */
	uint64_t count;		/* 0 for no limit */
	double deadline;	/* by seconds_now(); 0 for none */
	size_t threads;
	const word_list *merged; /* folders whose findings it takes in place of drawing any */
	bool uses_catalogue;
	bool is_blind; /* even if the subject shows its edges */
};

static inline bool hunt_is_merge(const struct hunt_plan *plan)
{
	return plan->merged && plan->merged->count;
}

/* One of the plan's subjects, set up for many quick runs. */
struct harnessed {
	struct subject *subject;
	struct subject_harness harness;
	struct pace pace;
};

/* Only the plan, the causes' folder and the baseline of what is known have to be set. */
struct hunt {
	struct hunt_plan plan;
	struct causes causes;
	struct known_failures known;
	struct edges edges;
	struct corpus corpus;
	struct guide guide;
	struct harnessed tested, against;
	uint64_t drawn, verdicts[VERDICT_COUNT];
	uint64_t shared;   /* scenarios that failed only as `against` does */
	uint64_t rechecks; /* failures that seemed to have a cause, and were reduced all the same */
	bool has_suspect;  /* an unfinished failure that is not known */
	uint64_t fickle;   /* failures that did not come back */
};

/* Ends with the count, the deadline or an interrupt. */
MUST_USE struct symrig_error *hunt_run(struct hunt *hunt);
/* Prints the causes and the totals. True if the subject failed in a way that is not known. */
bool hunt_report(struct hunt *hunt, double seconds);
void hunt_deinit(struct hunt *hunt);
MUST_USE struct symrig_error *hunt_draw(uint64_t seed, uint64_t number, struct scenario **scenario);
