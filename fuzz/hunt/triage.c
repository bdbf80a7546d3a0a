#include "fuzz/hunt/triage.h"

#include <errno.h>
#include <unistd.h>

#include "base/tools/alloc.h"
#include "base/tools/deadline.h"
#include "base/tools/interrupt.h"
#include "regress/subjects/sanitizer.h"

enum {
	GRACE_SECONDS = 10, /* for the reduction that is under way at the deadline */
	RETRIES = 4,	    /* some faults of perf show in most runs, but not in all */
	FIRST_RECHECK = 16,
	TRIES_PER_RECHECK = 400, /* which take some five times as long as it does */
};

#define AT_ONCE 1e-9 /* a deadline that has passed */

static struct reduce_options reducing(const struct hunt *hunt, uint32_t line)
{
	const struct hunt_plan *plan = &hunt->plan;

	return (struct reduce_options){
		.subject = hunt->tested.subject,
		.against = hunt->against.subject,
		.line = line,
		.threads = plan->threads,
		.deadline = plan->deadline > 0 ? plan->deadline + GRACE_SECONDS : 0,
		.renames = true,
		.wants_control = true,
	};
}

/* Sets `*known_as`, unless an interrupt leaves the answer open. */
static struct symrig_error *ask_catalogue(struct hunt *hunt, const struct signature *signature,
					  const char **known_as)
{
	struct reduce_options options = reducing(hunt, 0);
	struct precedent precedent = { 0 };

	if (!hunt->plan.uses_catalogue || interrupted())
		return NULL;
	OWNED(error_destroy)
	struct symrig_error *error =
		known_failures_find(&hunt->known, &options, signature, &precedent);

	*known_as = precedent.is_known ? precedent.name : NULL;
	return interrupted() ? NULL : TAKE(error);
}

static struct symrig_error *name_functions(const struct hunt *hunt, struct specimen *specimen)
{
	const struct reduction *reduction = &specimen->reduction;
	AUTO_FREE struct subject *subject = specimen_subject(specimen, hunt->plan.subject);

	if (!hunt->edges.all.count || !reduction->control || interrupted() ||
	    is_sanitizer_report(reduction->judgement.diagnostic))
		return NULL;
	TRY(edges_compare(&hunt->edges, subject, reduction->scenario, reduction->control,
			  &specimen->functions));
	vector_each(function, &specimen->functions)
		signature_add_function(&specimen->signature, *function);
	return NULL;
}

/*
 * A cause with the very same traits comes first, then the catalogue, then one with fewer. Only a
 * finished reduction tells the cause, so when a hunt ends makes no difference to that.
 */
static struct symrig_error *file_specimen(struct hunt *hunt, struct specimen *specimen,
					  const char *origin)
{
	struct causes *causes = &hunt->causes;
	const struct signature *reduced = &specimen->signature;
	const char *known_as = NULL, *diagnostic = specimen->reduction.judgement.diagnostic;

	TRY(name_functions(hunt, specimen));
	struct cause *cause = causes_find(causes, reduced, reduced->traits.count);

	if (is_sanitizer_report(diagnostic))
		vector_add(&hunt->causes.reports, keep_text(&causes->strings, diagnostic));
	TRY(cause && !cause->is_known ? NULL : ask_catalogue(hunt, reduced, &known_as));
	/* What an earlier hunt set aside may be a regression to this one. */
	cause = cause && cause->is_known && !known_as ? NULL : cause;
	if (!specimen->reduction.is_minimal || interrupted()) {
		hunt->has_suspect |= !known_as;
		return causes_put_off(causes, specimen, origin);
	}
	if (!cause && !known_as)
		cause = causes_find_new(causes, reduced) ?: causes_find_explained(causes, reduced);
	return causes_add(causes, cause ?: causes_start(causes, known_as), specimen, origin);
}

/* Goes on with a reduction that an earlier hunt left. Its file goes once the result is saved. */
static struct symrig_error *finish(struct hunt *hunt, const char *path, bool *is_replaced)
{
	OWNED(scenario_destroy) struct scenario *scenario = NULL;
	SCOPED(specimen_deinit) struct specimen specimen = { 0 };
	SCOPED(examination_deinit) struct examination examination = { 0 };
	struct reduce_options options = reducing(hunt, 0);

	TRY(scenario_load(path, &scenario));
	TRY(examine(&options, scenario, &examination));
	if (examination.failures.count)
		TRY(specimen_init(&specimen, scenario, &options,
				  examination.failures.items->backend));
	if (!specimen.reduction.scenario)
		return NULL;
	TRY(file_specimen(hunt, &specimen, saved_origin(scenario, &scenario->strings)));
	*is_replaced = true;
	return unlink(path) == 0 ? NULL : error_from_errno(errno, "%s", path);
}

struct symrig_error *triage_resume(struct hunt *hunt)
{
	word_list *unfinished = &hunt->causes.unfinished;
	struct reduce_options options = reducing(hunt, 0);

	/* A finding that is a sanitizer's report has to show it. */
	options.subject = hunt->plan.subject;
	TRY(causes_open(&hunt->causes, &options));
	for (size_t i = unfinished->count; i-- && !must_stop(hunt->plan.deadline);) {
		bool is_replaced = false;

		TRY(finish(hunt, unfinished->items[i], &is_replaced));
		if (!is_replaced)
			continue;
		AUTO_FREE char *folder = must_strdup(unfinished->items[i]);

		*strrchr(folder, '/') = '\0';
		rmdir(folder); /* with its last file */
		vector_remove(unfinished, i);
	}
	return NULL;
}

/* The catalogue's own scenario stands for a cause that has no file yet. */
static struct symrig_error *file_precedent(struct hunt *hunt, const struct precedent *precedent)
{
	SCOPED(specimen_deinit) struct specimen specimen = { 0 };
	struct reduce_options options = reducing(hunt, precedent->failure->line);

	vector_each(cause, &hunt->causes.list) {
		if (cause->known_as && text_is(cause->known_as, precedent->name)) {
			cause->spellings.items->hits++;
			return NULL;
		}
	}
	options.deadline = AT_ONCE;
	TRY(specimen_init(&specimen, precedent->scenario, &options, precedent->failure->backend));
	specimen.reduction.is_minimal = true;
	if (!specimen.reduction.scenario)
		return NULL;
	return causes_add(&hunt->causes, causes_start(&hunt->causes, precedent->name), &specimen,
			  NULL);
}

/* So that a hunt spends most of its time on new scenarios. */
static bool can_afford_recheck(const struct hunt *hunt)
{
	return hunt->drawn >= (hunt->rechecks + 1) * TRIES_PER_RECHECK;
}

/* A spelling may hide another cause, so its hits are reduced again, ever more seldom. */
static bool is_due_for_recheck(struct hunt *hunt, struct spelling *spelling)
{
	if (++spelling->presumptions < (uint64_t)FIRST_RECHECK << 2 * spelling->rechecks ||
	    !can_afford_recheck(hunt))
		return false;
	hunt->rechecks++;
	spelling->rechecks++;
	return true;
}

/* Counts the failure if it has all that one with a cause has. */
static struct symrig_error *presume(struct hunt *hunt, const struct signature *failure,
				    bool *is_counted)
{
	struct reduce_options options = reducing(hunt, 0);
	struct spelling *spelling = causes_presume(&hunt->causes, failure, false);
	struct precedent precedent = { 0 };

	if (!spelling && hunt->plan.uses_catalogue) {
		TRY(known_failures_presume(&hunt->known, &options, failure, &precedent));
		if (precedent.name && !precedent.is_known)
			return NULL;
		spelling = causes_presume(&hunt->causes, failure, true);
	}
	if (spelling) {
		*is_counted = !is_due_for_recheck(hunt, spelling);
		spelling->hits += *is_counted;
		return NULL;
	}
	/* A guess must not lose what another hunt has found. */
	if (precedent.is_guess && (hunt_is_merge(&hunt->plan) || can_afford_recheck(hunt))) {
		hunt->rechecks++;
		return NULL;
	}
	*is_counted = precedent.name;
	return precedent.name ? file_precedent(hunt, &precedent) : NULL;
}

/* In the harness, it may fail for what it saw of this machine, or for a moment's delay. */
static struct symrig_error *confirm(struct hunt *hunt, struct specimen *specimen,
				    const char *origin)
{
	SCOPED(examination_deinit) struct examination again = { 0 };

	if (!interrupted())
		TRY(examine(&(struct reduce_options){ .subject = hunt->plan.subject },
			    specimen->reduction.scenario, &again));
	enum verdict verdict = specimen->reduction.judgement.verdict;
	bool is_real = verdict == VERDICT_TIMEOUT || verdict == VERDICT_CRASH
			       ? again.verdict == verdict
			       : verdict_is_failure(again.verdict);

	return interrupted() || is_real ? file_specimen(hunt, specimen, origin) : NULL;
}

struct symrig_error *triage_failure(struct hunt *hunt, const struct scenario *scenario,
				    const char *origin, const struct failure *failure)
{
	struct reduce_options options = reducing(hunt, failure->line);
	SCOPED(specimen_deinit) struct specimen specimen = { 0 };
	bool is_counted = false;

	/* Such a subject answers for the next byte, and a plain sample there tests that answer. */
	if (failure->signature.is_on_edge &&
	    subject_traits(options.subject)->keeps_return_addresses)
		return NULL;
	TRY(interrupted() ? NULL : presume(hunt, &failure->signature, &is_counted));
	/* Once time is up, only a hunt that has nothing to show goes on reducing. */
	if (is_counted || interrupted() ||
	    (must_stop(hunt->plan.deadline) &&
	     (hunt->causes.list.count || hunt->causes.unfinished.count)))
		return NULL;
	for (int i = 0; i < RETRIES && !specimen.reduction.scenario; i++)
		TRY(specimen_init(&specimen, scenario, &options, failure->backend));
	hunt->fickle += !specimen.reduction.scenario;
	return specimen.reduction.scenario ? confirm(hunt, &specimen, origin) : NULL;
}
