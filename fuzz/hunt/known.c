#include "fuzz/hunt/known.h"

#include "base/tools/alloc.h"
#include "fixtures/catalogue/vary.h"

#define PERF_VERSION "perf version "

struct known_scenario {
	const char *name;
	struct scenario *scenario;
	struct known_scenario *control;
	/* What can be told without a run: a signature for each frame, as if it had no name. */
	VECTOR(struct signature) outlines;
	struct trigger trigger;
	bool may_be_known, may_crash, is_examined, is_reduced;
	bool is_known; /* it fails, and no worse than is known */
	struct examination examination;
};

/* A perf from a later tree is held to the last release that was examined. */
static perf_release release_of(const struct known_failures *known, const struct subject *subject)
{
	const char *version = subject_version(subject);
	perf_release last = 0, release = 0;

	vector_each(cause, &known->causes.all)
		last = cause->reader ? last : MAX(last, cause->last);
	if (starts_with(version, PERF_VERSION))
		release = perf_release_parse(version + strlen(PERF_VERSION));
	return release ? MIN(release, last) : last;
}

static bool is_listed(const struct known_failures *known, const struct subject *subject,
		      const char *name, const struct scorecard *card)
{
	const char *reader = subject_traits(subject)->name;
	struct seen_failure failure = { name, known->view, card->verdict,
					text_is(reader, "perf") ? NULL : reader };

	if (!known->baseline)
		return known_causes_explain(&known->causes, &failure, release_of(known, subject));
	struct scorecard listed = baseline_get(known->baseline, name, known->view);

	return listed.verdict == card->verdict &&
	       (!card->flaw_count || scorecard_compare(&listed, card) != CHANGE_WORSE);
}

static void add_outlines(struct known_scenario *entry, const struct fixture *fixture)
{
	signature_init(vector_add(&entry->outlines, (struct signature){ 0 }), fixture,
		       VERDICT_CRASH, NULL);
	if (fixture->bundle.features & FEATURE_SOURCE_LINES)
		signature_init(vector_add(&entry->outlines, (struct signature){ 0 }), fixture,
			       VERDICT_WRONG, &(struct finding){ .fault = FAULT_CALLED_INLINED });
	vector_each(sample, &fixture->truth.samples) {
		if (sample > fixture->truth.samples.items && sample[-1].line == sample->line)
			continue;
		for (size_t i = 0; i < sample->frame_count; i++)
			signature_init(vector_add(&entry->outlines, (struct signature){ 0 }),
				       fixture, VERDICT_LOST,
				       &(struct finding){
					       FAULT_NO_NAME, .frame = sample->frames[i].id,
					       .sample = (size_t)(sample -
								  fixture->truth.samples.items) });
	}
}

static bool may_be_known(const struct known_failures *known, const struct subject *subject,
			 const char *name)
{
	for (enum verdict verdict = VERDICT_WRONG; verdict_is_failure(verdict); verdict++)
		if (is_listed(known, subject, name, &(struct scorecard){ .verdict = verdict }))
			return true;
	return false;
}

/* Takes the scenario over. */
static struct known_scenario *add_entry(struct known_failures *known, const struct subject *subject,
					const char *name, struct scenario *scenario)
{
	OWNED(fixture_destroy) struct fixture *fixture = NULL;
	struct known_scenario *entry =
		*vector_add(&known->scenarios, must_calloc(1, sizeof(*entry)));

	*entry = (struct known_scenario){ name, scenario,
					  .may_be_known = may_be_known(known, subject, name) };
	entry->may_crash =
		is_listed(known, subject, name, &(struct scorecard){ .verdict = VERDICT_CRASH });
	/* It fails where this build lacks a library. */
	error_destroy(fixture_create(scenario, &fixture));
	if (fixture)
		add_outlines(entry, fixture);
	return entry;
}

static void set_control(struct known_scenario *entry, struct known_scenario *control)
{
	entry->control = control;
	/* A crash has no frame, and so none of a frame's traits. */
	if (entry->outlines.count && control->outlines.count && entry->may_crash)
		signature_subtract(entry->outlines.items, control->outlines.items, &entry->trigger);
	else if (entry->outlines.count && control->outlines.count)
		signature_subtract(vector_last(&entry->outlines), vector_last(&control->outlines),
				   &entry->trigger);
}

/* Some causes show only in a variation, of which the original is then the control. */
static void add_variation(struct known_failures *known, const struct subject *subject,
			  struct known_scenario *original, enum variation variation)
{
	const char *name = arena_printf(&known->catalogue.strings, "%s+%s", original->name,
					variation_name(variation));
	struct scenario *varied = !original->may_be_known && may_be_known(known, subject, name)
					  ? scenario_vary(original->scenario, variation)
					  : NULL;

	if (varied)
		set_control(add_entry(known, subject, name, varied), original);
}

static struct symrig_error *load(struct known_failures *known, const struct subject *subject)
{
	const struct catalogue *catalogue = &known->catalogue;
	bool knows_any = false;

	if (known->is_loaded)
		return NULL;
	known->is_loaded = true;
	TRY(catalogue_add_shipped(&known->catalogue));
	TRY(known_causes_load(&known->causes, catalogue->folder));
	vector_each(file, &catalogue->entries) {
		struct scenario *scenario;

		TRY(scenario_load(file->path, &scenario));
		knows_any |= add_entry(known, subject, file->name, scenario)->may_be_known;
	}
	for (size_t i = 0; i < catalogue->entries.count; i++) {
		struct known_scenario *entry = known->scenarios.items[i];
		const struct catalogue_entry *control = catalogue_find(
			catalogue, scenario_word(entry->scenario, KEYWORD_CONTROL) ?: "");

		if (control)
			set_control(entry,
				    known->scenarios.items[control - catalogue->entries.items]);
		for (enum variation variation = 0; variation < VARIATION_COUNT; variation++)
			add_variation(known, subject, entry, variation);
		/* With nothing to set aside, no run is of any use. */
		entry->is_examined = !knows_any;
	}
	return NULL;
}

static struct symrig_error *examine_entry(const struct known_failures *known,
					  const struct reduce_options *options,
					  struct known_scenario *entry)
{
	if (entry->is_examined)
		return NULL;
	entry->is_examined = true;
	/* Every back end, only where one of them is known to fail. */
	TRY(entry->may_be_known
		    ? examine(options, entry->scenario, &entry->examination)
		    : examine_once(options, entry->scenario, FIRST_BACKEND, &entry->examination));
	entry->is_known = entry->examination.failures.count &&
			  is_listed(known, options->subject, entry->name, &entry->examination.card);
	if (!entry->is_known || !entry->control)
		return NULL;
	/* Whatever broke the control may be what broke the scenario. */
	TRY(examine_entry(known, options, entry->control));
	entry->is_known = !entry->control->examination.failures.count || entry->control->is_known;
	return NULL;
}

static bool has_outline_within(const struct known_scenario *entry, const struct signature *failure)
{
	vector_each(outline, &entry->outlines)
		if (signature_may_cover(outline, failure))
			return true;
	return false;
}

/* Whether it has the failure's cause once it is reduced, as far as that shows without a run. */
static bool may_explain(const struct known_scenario *entry, const struct signature *reduced)
{
	if (!entry->may_be_known || !signature_has_trigger(reduced, &entry->trigger))
		return false;
	vector_each(outline, &entry->outlines)
		if (signature_may_explain(outline, &entry->trigger, reduced))
			return true;
	return false;
}

/* How likely that is, from 0 to 3. */
static int odds_of(const struct known_scenario *entry, const struct signature *reduced)
{
	if (may_explain(entry, reduced))
		return entry->trigger.traits.count ? 3 : 2;
	if (!entry->may_be_known || !signature_keeps_trigger(reduced, &entry->trigger))
		return 0;
	vector_each(outline, &entry->outlines)
		if (signature_may_underlie(outline, reduced))
			return 1;
	return 0;
}

/* The most specific. Of two that are alike, one that is not known must not be hidden. */
static void offer(struct precedent *best, const struct known_scenario *entry,
		  const struct failure *failure)
{
	size_t traits = failure->signature.traits.count;

	if (!best->name || (COMPARE(traits, best->failure->signature.traits.count)
				    ?: COMPARE(best->is_known, entry->is_known)) > 0)
		*best = (struct precedent){ entry->name, entry->scenario, failure,
					    .is_known = entry->is_known };
}

/* A scenario written for people has more in it than its failure needs. */
static struct symrig_error *reduce_failures(struct known_scenario *entry,
					    struct reduce_options options)
{
	const struct signature *previous = NULL;

	entry->is_reduced = true;
	/* Or else what counts as new would depend on how much time was left. */
	options.deadline = 0;
	options.renames = options.wants_control = false;
	vector_each(failure, &entry->examination.failures) {
		SCOPED(specimen_deinit) struct specimen specimen = { 0 };

		if (previous && signature_covers(previous, &failure->signature))
			continue;
		options.line = failure->line;
		TRY(specimen_init(&specimen, entry->scenario, &options, failure->backend));
		if (!specimen.reduction.scenario ||
		    !signature_keeps_trigger(&specimen.signature, &entry->trigger))
			continue;
		signature_deinit(&failure->signature);
		failure->signature = specimen.signature;
		specimen.signature = (struct signature){ 0 };
		previous = &failure->signature;
	}
	return NULL;
}

/* A reduced failure that has the catalogue's trigger may have more besides, or less. */
static bool shares_trigger(const struct signature *own, const struct trigger *trigger,
			   const struct signature *reduced)
{
	bool is_nested = signature_has_traits(reduced, &own->traits) ||
			 signature_has_traits(own, &reduced->traits);
	bool is_alike =
		text_is(own->site, reduced->site) && text_is(own->symptom, reduced->symptom);

	if (!trigger->traits.count)
		return is_nested && signature_resembles(own, &trigger->conditions, reduced);
	return (is_nested || is_alike || trigger->traits.count > 1) &&
	       signature_resembles(own, &trigger->traits, reduced);
}

static void offer_explanations(struct precedent *best, const struct known_scenario *entry,
			       const struct signature *reduced)
{
	vector_each(failure, &entry->examination.failures)
		if (signature_explains(&failure->signature, reduced) ||
		    (entry->is_known &&
		     signature_underlies(&failure->signature, &entry->trigger, reduced)) ||
		    shares_trigger(&failure->signature, &entry->trigger, reduced))
			offer(best, entry, failure);
}

struct symrig_error *known_failures_find(struct known_failures *known,
					 const struct reduce_options *options,
					 const struct signature *reduced,
					 struct precedent *precedent)
{
	TRY(load(known, options->subject));
	vector_each(entry, &known->scenarios) {
		/* Only a run shows what a sanitizer says of a known crash. */
		bool may_be_same_crash = (*entry)->may_crash && reduced->verdict == VERDICT_CRASH;

		if (!may_be_same_crash && !may_explain(*entry, reduced) &&
		    !has_outline_within(*entry, reduced))
			continue;
		TRY(examine_entry(known, options, *entry));
		offer_explanations(precedent, *entry, reduced);
	}
	/* The likelier ones come first, since each reduction takes many runs. */
	for (int odds = 3; odds; odds--) {
		vector_each(each, &known->scenarios) {
			struct known_scenario *entry = *each;

			if (precedent->name || odds_of(entry, reduced) != odds)
				continue;
			TRY(examine_entry(known, options, entry));
			if (!entry->is_known)
				continue;
			TRY(entry->is_reduced ? NULL : reduce_failures(entry, *options));
			offer_explanations(precedent, entry, reduced);
		}
	}
	return NULL;
}

static struct symrig_error *offer_covers(struct known_failures *known,
					 const struct reduce_options *options,
					 const struct signature *failure, bool is_listed,
					 struct precedent *precedent)
{
	vector_each(entry, &known->scenarios) {
		if ((*entry)->may_be_known != is_listed || !has_outline_within(*entry, failure))
			continue;
		TRY(examine_entry(known, options, *entry));
		vector_each(own, &(*entry)->examination.failures)
			if (signature_covers(&own->signature, failure))
				offer(precedent, *entry, own);
	}
	return NULL;
}

static struct symrig_error *guess(struct known_failures *known,
				  const struct reduce_options *options,
				  const struct signature *failure, struct precedent *precedent)
{
	vector_each(each, &known->scenarios) {
		struct known_scenario *entry = *each;

		if (precedent->name || !entry->trigger.traits.count || !may_explain(entry, failure))
			continue;
		TRY(examine_entry(known, options, entry));
		vector_each(own, &entry->examination.failures)
			if (signature_resembles(&own->signature, &entry->trigger.traits, failure) &&
			    text_is(own->signature.symptom, failure->symptom))
				offer(precedent, entry, own);
		precedent->is_guess = precedent->name;
	}
	return NULL;
}

struct symrig_error *known_failures_presume(struct known_failures *known,
					    const struct reduce_options *options,
					    const struct signature *failure,
					    struct precedent *precedent)
{
	struct precedent regression = { 0 };

	TRY(load(known, options->subject));
	TRY(offer_covers(known, options, failure, true, precedent));
	/* A crash has no site, so one trait in common says little. */
	TRY(failure->verdict == VERDICT_CRASH ? NULL : guess(known, options, failure, precedent));
	if (!precedent->is_known)
		return NULL;
	/* Any regression that covers it as well overrules that. */
	TRY(offer_covers(known, options, failure, false, &regression));
	*precedent = regression.name ? regression : *precedent;
	return NULL;
}

void known_failures_deinit(struct known_failures *known)
{
	vector_each(each, &known->scenarios) {
		struct known_scenario *entry = *each;

		scenario_destroy(entry->scenario);
		examination_deinit(&entry->examination);
		vector_each(outline, &entry->outlines)
			signature_deinit(outline);
		vector_deinit(&entry->outlines);
		trigger_deinit(&entry->trigger);
		free(entry);
	}
	vector_deinit(&known->scenarios);
	known_causes_deinit(&known->causes);
	catalogue_deinit(&known->catalogue);
}
