#include "fuzz/hunt/hunt.h"

#include <inttypes.h>

#include "base/process/fork_server.h"
#include "base/process/parallel.h"
#include "base/tools/alloc.h"
#include "base/tools/deadline.h"
#include "base/tools/interrupt.h"
#include "base/tools/progress.h"
#include "fuzz/generate/generate.h"
#include "fuzz/hunt/triage.h"

enum {
	BUILTIN_BATCH = 1024,
	PROGRAM_BATCH = 16,  /* for each thread */
	BACKEND_SIDES = 240, /* twice a multiple of any number of back ends */
};

/* Where the scenarios of a batch come from. */
enum supply {
	SUPPLY_DRAWN,
	SUPPLY_CORPUS, /* of an earlier hunt, to see which edges it reaches */
	SUPPLY_MERGED,
};

struct hunt_try {
	bool is_done;
	struct scenario *scenario; /* kept only if it fails */
	struct examination examination;
	struct tape tape; /* these only with edges */
	uint8_t *map;
	size_t aim; /* the edge for which it is a mutation, or 0 */
	double seconds;
};

struct batch {
	const struct hunt *hunt;
	enum supply supply;
	const struct catalogue *merged;
	uint64_t first;
	struct hunt_try *tries;
};

static char *origin_of(uint64_t seed, uint64_t number)
{
	return must_printf("symrig hunt --seed %" PRIu64 " --show %" PRIu64, seed, number);
}

struct symrig_error *hunt_draw(uint64_t seed, uint64_t number, struct scenario **scenario)
{
	struct chooser chooser = chooser_from_seed(seed, number);
	AUTO_FREE char *origin = origin_of(seed, number);

	return generate_scenario(&chooser, origin, scenario);
}

static bool is_guided(const struct hunt *hunt)
{
	return hunt->guide.span && !hunt->plan.is_blind;
}

static struct symrig_error *supply(const struct batch *batch, uint64_t turn, struct random *dice,
				   struct hunt_try *try)
{
	const struct hunt *hunt = batch->hunt;
	const struct hunt_plan *plan = &hunt->plan;
	uint64_t number = turn * plan->shards + plan->shard;
	struct chooser chooser = chooser_from_seed(plan->seed, number);
	AUTO_FREE char *origin = origin_of(plan->seed, number);

	if (batch->supply == SUPPLY_MERGED)
		return scenario_load(batch->merged->entries.items[turn].path, &try->scenario);
	chooser.tape = is_guided(hunt) ? &try->tape : NULL;
	if (batch->supply == SUPPLY_CORPUS)
		tape_copy(&try->tape, &hunt->corpus.tapes.items[turn]);
	else if (guide_is_due(&hunt->guide, dice))
		try->aim = guide_mutate(&hunt->guide, dice, &try->tape);
	else
		return generate_scenario(&chooser, origin, &try->scenario);
	return generate_scenario(&chooser, "a mutation of the corpus", &try->scenario);
}

/* It goes on the tape, since an edge may be in one back end alone. */
static uint64_t choose_backend(struct hunt_try *try, struct random *dice)
{
	return tape_choose(&try->tape, __LINE__, BACKEND_SIDES, random_next(dice) % BACKEND_SIDES);
}

static struct symrig_error *try_one(void *context, size_t index)
{
	const struct batch *batch = context;
	const struct hunt *hunt = batch->hunt;
	struct hunt_try *try = &batch->tries[index];
	struct random dice =
		chooser_from_seed(~hunt->plan.seed ^ hunt->plan.shard, batch->first + index).random;
	SCOPED(trace_deinit) struct trace trace = { 0 };
	double started = seconds_now();

	if (must_stop(hunt->plan.deadline))
		return NULL;
	TRY(supply(batch, batch->first + index, &dice, try));
	if (hunt->guide.span)
		TRY(trace_init(&trace, &hunt->edges, hunt->plan.subject, hunt->tested.harness));
	struct reduce_options options = { .subject = trace.subject ?: hunt->tested.subject,
					  .against = hunt->against.subject };

	TRY(batch->supply == SUPPLY_MERGED
		    ? examine(&options, try->scenario, &try->examination)
		    : examine_once(&options, try->scenario, choose_backend(try, &dice),
				   &try->examination));
	if (trace.map)
		try->map = memcpy(must_calloc(hunt->guide.span, 1), trace.map, hunt->guide.span);
	try->seconds = seconds_now() - started;
	if (!try->examination.failures.count)
		scenario_destroy(TAKE(try->scenario));
	try->is_done = true;
	return NULL;
}

static struct symrig_error *sort_try(struct hunt *hunt, enum supply supply,
				     const struct hunt_try *try)
{
	const struct examination *examination = &try->examination;
	struct traced_run run = { is_guided(hunt) ? &try->tape : NULL, try->aim, try->map,
				  try->seconds };
	bool reaches_more = try->map && guide_learn(&hunt->guide, &run);

	if (supply == SUPPLY_CORPUS)
		return NULL;
	if (reaches_more && run.tape)
		TRY(corpus_add(&hunt->corpus, run.tape));
	hunt->drawn++;
	++*(examination->is_shared ? &hunt->shared : &hunt->verdicts[examination->verdict]);
	vector_each(failure, &examination->failures)
		TRY(triage_failure(hunt, try->scenario,
				   supply == SUPPLY_MERGED
					   ? saved_origin(try->scenario, &try->scenario->strings)
					   : try->scenario->path,
				   failure));
	return NULL;
}

static struct symrig_error *run_batch(struct hunt *hunt, struct batch *batch, size_t size,
				      struct progress *progress)
{
	AUTO_FREE struct hunt_try *tries = batch->tries = must_calloc(size, sizeof(*tries));
	struct symrig_error *error = parallel_run(size, hunt->plan.threads, try_one, batch);

	for (size_t i = 0; !error && i < size && tries[i].is_done; i++) {
		progress_show(progress, "hunt: %" PRIu64 " scenarios, %zu causes, %.0f s",
			      hunt->drawn, hunt->causes.list.count,
			      seconds_now() - progress->started);
		error = sort_try(hunt, batch->supply, &tries[i]);
	}
	for (struct hunt_try *try = tries; try < tries + size; try++) {
		scenario_destroy(try->scenario);
		examination_deinit(&try->examination);
		tape_deinit(&try->tape);
		free(try->map);
	}
	return error;
}

static struct symrig_error *run_batches(struct hunt *hunt, struct batch batch, uint64_t count)
{
	const struct hunt_plan *plan = &hunt->plan;
	size_t size =
		subject_is_builtin(plan->subject) ? BUILTIN_BATCH : PROGRAM_BATCH * plan->threads;
	SCOPED(progress_clear) struct progress progress;

	progress_init(&progress);
	for (batch.hunt = hunt; batch.first < count && !must_stop(plan->deadline);
	     batch.first += size)
		TRY(run_batch(hunt, &batch, (size_t)MIN(size, count - batch.first), &progress));
	return NULL;
}

static struct symrig_error *merge(struct hunt *hunt)
{
	SCOPED(catalogue_deinit) struct catalogue findings = { 0 };

	vector_each(folder, hunt->plan.merged)
		TRY(causes_list_findings(*folder, &findings));
	return run_batches(hunt, (struct batch){ .supply = SUPPLY_MERGED, .merged = &findings },
			   findings.entries.count);
}

static void harnessed_init(struct harnessed *harnessed, const struct hunt *hunt,
			   const struct subject *subject)
{
	bool is_perf_script =
		text_is(subject_traits(subject)->name, "perf") && hunt->known.view == VIEW_SCRIPT;

	harnessed->harness = (struct subject_harness){
		.known_reports = &hunt->causes.reports,
		.spares_sandbox = is_perf_script,
		.servers = is_perf_script ? fork_servers_create(subject_program(subject),
								hunt->plan.threads)
					  : NULL,
		.pace = &harnessed->pace,
	};
	harnessed->subject = subject_in_harness(subject, harnessed->harness);
}

static void harnessed_deinit(struct harnessed *harnessed)
{
	fork_servers_destroy(harnessed->harness.servers);
	free(harnessed->subject);
}

static struct symrig_error *search(struct hunt *hunt)
{
	const struct hunt_plan *plan = &hunt->plan;

	harnessed_init(&hunt->tested, hunt, plan->subject);
	if (plan->against)
		harnessed_init(&hunt->against, hunt, plan->against);
	TRY(edges_init(&hunt->edges, plan->subject));
	TRY(triage_resume(hunt));
	if (hunt_is_merge(plan))
		return merge(hunt);
	if (hunt->edges.all.count) {
		guide_init(&hunt->guide, edges_span(&hunt->edges));
		TRY(corpus_open(&hunt->corpus, hunt->causes.folder));
	}
	TRY(run_batches(hunt, (struct batch){ .supply = SUPPLY_CORPUS },
			plan->is_blind ? 0 : hunt->corpus.tapes.count));
	return run_batches(hunt, (struct batch){ .supply = SUPPLY_DRAWN },
			   plan->count ?: UINT64_MAX);
}

struct symrig_error *hunt_run(struct hunt *hunt)
{
	OWNED(error_destroy) struct symrig_error *error = search(hunt);

	return interrupted() ? NULL : TAKE(error);
}

void hunt_deinit(struct hunt *hunt)
{
	causes_deinit(&hunt->causes);
	known_failures_deinit(&hunt->known);
	edges_deinit(&hunt->edges);
	corpus_deinit(&hunt->corpus);
	guide_deinit(&hunt->guide);
	harnessed_deinit(&hunt->tested);
	harnessed_deinit(&hunt->against);
}
