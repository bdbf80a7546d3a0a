#include "fuzz/hunt/guide.h"

#include "base/tools/alloc.h"

enum {
	LEAST_PARENTS = 384, /* until then, fresh draws find more */
	MUTATED_PERCENT = 80,
	AIMS_PER_DRAW = 16, /* so many mutations make an edge as common as one draw that takes it */
};

/* The edges that it is the latest run of share it. */
struct parent {
	struct tape tape;
	double seconds;
	size_t users;
};

struct edge_visits {
	bool is_reached;
	uint64_t draws; /* runs that took it, and were no mutation */
	uint64_t aims;
	struct parent *latest;
};

static void release(struct parent *parent)
{
	if (!parent || --parent->users)
		return;
	tape_deinit(&parent->tape);
	free(parent);
}

void guide_init(struct guide *guide, size_t span)
{
	*guide = (struct guide){ .edges = must_calloc(span, sizeof(*guide->edges)), .span = span };
}

void guide_deinit(struct guide *guide)
{
	for (size_t i = 0; i < guide->span; i++)
		release(guide->edges[i].latest);
	free(guide->edges);
}

static struct parent *make_parent(struct guide *guide, const struct traced_run *run)
{
	struct parent *parent = must_calloc(1, sizeof(*parent));

	tape_copy(&parent->tape, run->tape);
	parent->seconds = run->seconds;
	guide->parents++;
	return parent;
}

bool guide_learn(struct guide *guide, const struct traced_run *run)
{
	size_t before = guide->edge_count;
	struct parent *parent = NULL;

	guide->edges[run->aim].aims++;
	/* The first place only tells AFL that the program ran. */
	for (size_t i = 1; i < guide->span; i++) {
		struct edge_visits *edge = &guide->edges[i];

		if (!run->map[i])
			continue;
		guide->edge_count += !edge->is_reached;
		edge->is_reached = true;
		edge->draws += !run->aim;
		if (!run->tape)
			continue;
		release(edge->latest);
		edge->latest = parent = parent ?: make_parent(guide, run);
		parent->users++;
	}
	return guide->edge_count > before;
}

bool guide_is_due(const struct guide *guide, struct random *random)
{
	return guide->parents >= LEAST_PARENTS && random_below(random, 100) < MUTATED_PERCENT;
}

/* Slow scenarios get no more of the time than quick ones do. */
static double promise_of(const struct edge_visits *edge)
{
	uint64_t visits = (edge->draws + 1) * AIMS_PER_DRAW + edge->aims;

	return edge->latest ? 1 / ((double)visits * edge->latest->seconds) : 0;
}

size_t guide_mutate(const struct guide *guide, struct random *random, struct tape *tape)
{
	double total = 0;
	size_t aim = 0;

	/* A weighted draw: each edge takes over with its share of the total so far. */
	for (size_t i = 1; i < guide->span; i++) {
		double promise = promise_of(&guide->edges[i]);

		total += promise;
		if (promise > 0 && (double)(random_next(random) >> 11) * 0x1p-53 * total < promise)
			aim = i;
	}
	tape_mutate(tape, &guide->edges[aim].latest->tape, random_next(random));
	return aim;
}
