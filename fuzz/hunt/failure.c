#include "fuzz/hunt/failure.h"

#include "base/tools/alloc.h"
#include "regress/reduce/oracle.h"
#include "regress/subjects/sanitizer.h"

static void sign(struct signature *signature, const struct fixture *fixture,
		 const struct judgement *judgement, const struct finding *finding,
		 const char *backend)
{
	if (is_report_with_place(judgement->diagnostic))
		return signature_of_report(signature, judgement->diagnostic);
	/* Once it has given up, which frame has no answer says nothing. */
	signature_init(signature, fixture, judgement->verdict,
		       judgement->diagnostic ? NULL : finding);
	signature_note_ending(signature, judgement);
	if (backend)
		signature_add_backend(signature, backend);
}

static void add_failure(struct examination *examination, const struct fixture *fixture,
			const struct judgement *judgement, const struct finding *finding)
{
	struct failure *failure = vector_add(&examination->failures,
					     (struct failure){ .line = finding ? finding->line : 0,
							       .backend = judgement->backend });

	sign(&failure->signature, fixture, judgement, finding, judgement->backend);
}

/* `backend` is the one that the subject is held to, or NULL. */
static struct symrig_error *examine_fixture(const struct reduce_options *options,
					    const struct fixture *fixture, const char *backend,
					    struct examination *examination)
{
	SCOPED(judgement_deinit) struct judgement judgement = { 0 };

	TRY(judge_candidate(options, 0, fixture, &judgement));
	judgement.backend = judgement.backend ?: backend;
	examination->verdict = judgement.verdict;
	examination->is_shared = options->against && judgement.verdict == VERDICT_INAPPLICABLE;
	examination->card = scorecard_make(&judgement, &examination->arena);
	if (!verdict_is_failure(judgement.verdict) ||
	    (judgement.verdict == VERDICT_UNSUPPORTED && !options->against))
		return NULL;
	if (!judgement_first_failure(&judgement)) {
		add_failure(examination, fixture, &judgement, NULL);
		return NULL;
	}
	vector_each(finding, &judgement.findings)
		if (!finding->is_excused &&
		    (!examination->failures.count ||
		     vector_last(&examination->failures)->line != finding->line))
			add_failure(examination, fixture, &judgement, finding);
	return NULL;
}

/* `*fixture` stays NULL if the scenario is skipped. */
static struct symrig_error *play(const struct scenario *scenario, struct examination *examination,
				 struct fixture **fixture)
{
	OWNED(error_destroy) struct symrig_error *error = fixture_create(scenario, fixture);

	examination->verdict = VERDICT_SKIPPED;
	return error && error->kind == ERROR_UNSUPPORTED ? NULL : TAKE(error);
}

struct symrig_error *examine(const struct reduce_options *options, const struct scenario *scenario,
			     struct examination *examination)
{
	OWNED(fixture_destroy) struct fixture *fixture = NULL;

	TRY(play(scenario, examination, &fixture));
	return fixture ? examine_fixture(options, fixture, NULL, examination) : NULL;
}

static struct subject *held_to(const struct subject *subject, const char *backend)
{
	return backend ? subject_with_backend(subject, backend) : subject_without_backends(subject);
}

struct symrig_error *examine_once(const struct reduce_options *options,
				  const struct scenario *scenario, uint64_t dice,
				  struct examination *examination)
{
	OWNED(fixture_destroy) struct fixture *fixture = NULL;
	size_t count = 0;

	TRY(play(scenario, examination, &fixture));
	if (!fixture)
		return NULL;
	while (subject_backend(options->subject, fixture->bundle.features, count))
		count++;
	/* Half of the time the first, which is what users get. */
	const char *backend = dice % 2 && count
				      ? subject_backend(options->subject, fixture->bundle.features,
							dice / 2 % count)
				      : NULL;
	AUTO_FREE struct subject *subject = held_to(options->subject, backend);

	return examine_fixture(
		&(struct reduce_options){ .subject = subject, .against = options->against },
		fixture, backend, examination);
}

void examination_deinit(struct examination *examination)
{
	vector_each(failure, &examination->failures)
		signature_deinit(&failure->signature);
	vector_deinit(&examination->failures);
	arena_deinit(&examination->arena);
}

struct subject *specimen_subject(const struct specimen *specimen, const struct subject *subject)
{
	return held_to(subject, specimen->backend);
}

static struct symrig_error *shrink(struct specimen *specimen, const struct scenario *scenario,
				   struct reduce_options options)
{
	AUTO_FREE struct subject *subject = specimen_subject(specimen, options.subject);

	options.subject = subject;
	reduction_deinit(&specimen->reduction);
	specimen->reduction = (struct reduction){ 0 };
	return reduce_scenario(scenario, &options, &specimen->reduction);
}

/* What is left may fail with the first as well. */
static struct symrig_error *drop_idle_backend(struct specimen *specimen,
					      const struct reduce_options *options)
{
	SCOPED(examination_deinit) struct examination first = { 0 };

	TRY(examine_once(options, specimen->reduction.scenario, FIRST_BACKEND, &first));
	if (first.verdict == specimen->reduction.judgement.verdict)
		specimen->backend = NULL;
	return NULL;
}

struct symrig_error *specimen_init(struct specimen *specimen, const struct scenario *scenario,
				   const struct reduce_options *options, const char *backend)
{
	OWNED(fixture_destroy) struct fixture *fixture = NULL;
	struct reduction *reduction = &specimen->reduction;

	/* The failure may have nothing to do with the back end that it came with. */
	TRY(shrink(specimen, scenario, *options));
	if (!reduction->scenario && backend) {
		specimen->backend = backend;
		TRY(shrink(specimen, scenario, *options));
		TRY(reduction->scenario ? drop_idle_backend(specimen, options) : NULL);
	}
	if (!reduction->scenario)
		return NULL;
	TRY(fixture_create(reduction->scenario, &fixture));
	sign(&specimen->signature, fixture, &reduction->judgement, reduction->finding,
	     specimen->backend);
	return NULL;
}

void specimen_deinit(struct specimen *specimen)
{
	reduction_deinit(&specimen->reduction);
	signature_deinit(&specimen->signature);
	vector_deinit(&specimen->functions);
}
