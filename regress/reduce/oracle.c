#include "regress/reduce/oracle.h"

#include <elf.h>

#include "base/tools/alloc.h"
#include "fixtures/language/edits.h"
#include "fixtures/model/world/world.h"
#include "regress/reduce/outside_test.h"
#include "regress/reduce/stated.h"
#include "regress/scoring/trial.h"
#include "regress/subjects/sanitizer.h"

#define HASH(...) hash_bytes((const uint64_t[]){ __VA_ARGS__ }, sizeof((uint64_t[]){ __VA_ARGS__ }))

void candidate_deinit(struct candidate *candidate)
{
	fixture_destroy(candidate->fixture);
	scenario_destroy(candidate->scenario);
	*candidate = (struct candidate){ 0 };
}

static uint64_t hash_text(const char *text)
{
	return text ? hash_bytes(text, strlen(text)) : 0;
}

/* A PLT alone is no program, and one with no symbol to be seen is another case for perf. */
static unsigned int functions_beside_stub(const struct scenario *scenario,
					  const struct image *image, const struct true_frame *frame)
{
	unsigned int kinds = 0;

	if (!image && frame->name_count && ends_with(frame->names[0], "@plt"))
		vector_each(statement, &scenario->statements)
			kinds |= (statement->keyword == KEYWORD_SYM ||
				  statement->keyword == KEYWORD_DYNSYM) &&
				 statement_value(statement, OPTION_TYPE) == STT_FUNC &&
				 !text_is(statement_text(statement, OPTION_IN, ""), "UND");
	if (!image || !starts_with(frame->section ?: "", ".plt"))
		return 0;
	vector_each(symbol, &image->symbols)
		if ((*symbol)->kind == SYMBOL_FUNCTION)
			kinds = MAX(kinds, (*symbol)->sources & image_sources(image) ? 2U : 1U);
	return kinds;
}

/*
 * A place still means an address when its code has been unloaded or its function has shrunk. That
 * shows here, as another image, no function or another offset.
 */
static uint64_t site_of(const struct fixture *fixture, uint32_t line,
			const struct true_frame *frame, const char *place)
{
	const struct image *image =
		frame->image ? table_get_text(&fixture->world->images_by_name, frame->image) : NULL;
	const char *plus = place_offset(place);
	uint64_t offset;
	bool spills = *plus && parse_number(plus + 1, &offset) && offset != frame->offset;

	return HASH(line, image ? image->statement->line : 0, frame->mode, frame->name_count > 0,
		    text_is(frame->dso, "[unknown]"), spills && frame->name_count,
		    functions_beside_stub(fixture->world->scenario, image, frame));
}

/* The line of the first sample with a frame at a site that is new. With `adds`, it learns them. */
static uint32_t check_sites(const struct fixture *fixture, struct table *sites, bool adds)
{
	vector_each(truth, &fixture->truth.samples) {
		/* The samples of one count= share their frames. */
		if (truth > fixture->truth.samples.items && truth[-1].frames == truth->frames)
			continue;
		for (size_t i = 0; i < truth->frame_count; i++) {
			const struct true_frame *frame = &truth->frames[i];
			const char *place = frame->location->word ?: "";

			if (adds) {
				MUST(table_put(sites, site_of(fixture, truth->line, frame, place),
					       sites));
				MUST(table_put(sites, site_of(fixture, truth->line, frame, ""),
					       sites));
			} else if (!table_get(sites, site_of(fixture, truth->line, frame, place))) {
				return truth->line;
			}
		}
	}
	return 0;
}

/*
 * With no builtin to vouch for a stated expectation, every file could go and the sample would
 * still fail. So the model's own view of the evidence must stay, and so must the stated symbol.
 */
static uint64_t evidence_in_model(const struct scenario *scenario, uint32_t line)
{
	OWNED(scenario_destroy) struct scenario *plain = scenario_copy(scenario);
	OWNED(fixture_destroy) struct fixture *fixture = NULL;
	struct statement *statement = statement_on_line(plain, line);
	const char *name = statement_text(statement, OPTION_NAME, "");

	if (!*name && !statement_has(statement, OPTION_EXPECT))
		return 0;
	statement_unset(statement, OPTION_NAME);
	statement_unset(statement, OPTION_EXPECT);
	error_destroy(fixture_create(plain, &fixture));
	if (!fixture)
		return 0;
	vector_each(sample, &fixture->truth.samples)
		if (sample->line == line)
			return HASH(
				hash_text(sample->frames->reason), sample->frames->expectation,
				*name != '\0',
				table_get_text(&fixture->world->symbols_by_name, name) ||
					table_get_text(&fixture->world->generated_by_name, name),
				fixture->bundle.files.count > 1);
	return 0;
}

static uint64_t evidence_for(const struct candidate *candidate, const struct true_sample *sample,
			     const struct true_frame *frame)
{
	return stated_evidence(candidate->scenario, candidate->fixture, sample, frame->id)
		       ?: evidence_in_model(candidate->scenario, sample->line);
}

static uint64_t claim_of(const struct oracle *oracle, const struct candidate *candidate,
			 const struct true_sample *sample, const struct true_frame *frame)
{
	return HASH(site_of(candidate->fixture, sample->line, frame, ""), frame->expectation,
		    frame->alternative_count > 0,
		    oracle->options->keeps_role ? frame->id.role : frame->id.role == FRAME_DATA,
		    oracle->builtin_passes ? 0 : evidence_for(candidate, sample, frame));
}

static uint64_t claim_behind(const struct oracle *oracle, const struct candidate *candidate,
			     const struct finding *finding)
{
	if (finding->sample == NO_SAMPLE)
		return 0;
	const struct true_sample *sample =
		&candidate->fixture->truth.samples.items[finding->sample];
	const struct true_frame *frame =
		truth_frame(&candidate->fixture->truth, finding->sample, finding->frame);

	/* A caller too many is held against the last one that exists. */
	return claim_of(oracle, candidate, sample, frame ?: &sample->frames[sample->caller_count]);
}

/* Not the right name, nor one such as .plt or _etext that no statement gives. */
static bool names_other_code(const struct candidate *candidate, const struct finding *finding)
{
	const struct fixture *fixture = candidate->fixture;
	const char *name = finding->actual_symbol;
	const struct true_frame *frame =
		truth_frame(&fixture->truth, finding->sample, finding->frame);

	if (!name || finding->sample == NO_SAMPLE || finding->frame.role == FRAME_DATA ||
	    (frame && frame_has_name(frame, name)))
		return false;
	vector_each(statement, &candidate->scenario->statements)
		if ((grammar[statement->keyword].role == ROLE_CONTENT ||
		     grammar[statement->keyword].role == ROLE_ENTRY ||
		     statement->keyword == KEYWORD_COMPILE ||
		     statement->keyword == KEYWORD_REGISTER) &&
		    statement->keyword != KEYWORD_SECTION && statement->keyword != KEYWORD_SHDR &&
		    statement->words.count && text_is(vector_last(&statement->words)->text, name))
			return true;
	return false;
}

static bool makes_claim(const struct oracle *oracle, const struct candidate *candidate)
{
	vector_each(sample, &candidate->fixture->truth.samples) {
		if (sample->line != oracle->finding->line)
			continue;
		for (size_t i = 0; i < sample->frame_count; i++)
			if (claim_of(oracle, candidate, sample, &sample->frames[i]) ==
			    oracle->claim)
				return true;
		break;
	}
	return false;
}

static bool builtin_passes(const struct oracle *oracle, const struct fixture *fixture)
{
	SCOPED(judgement_deinit) struct judgement judgement = { 0 };
	OWNED(error_destroy)
	struct symrig_error *error = judge_fixture(oracle->builtin, fixture, &judgement);

	return !error && judgement.verdict == VERDICT_PASS;
}

static bool has_canary(const struct oracle *oracle, const struct fixture *fixture)
{
	vector_each(sample, &fixture->truth.samples)
		if (sample->line == oracle->canary)
			return sample->frames->expectation == EXPECT_NAME;
	return !oracle->canary;
}

/* A mapping that no longer fits its file is another cause, for which builtin may still make up. */
static bool is_guessed(const struct oracle *oracle, const struct candidate *candidate)
{
	vector_each(sample, &candidate->fixture->truth.samples)
		if (sample->line == oracle->finding->line)
			return stated_is_guessed(candidate->scenario, candidate->fixture, sample,
						 oracle->finding->frame);
	return false;
}

/* On another machine, a kernel's address may be one that no kernel has. */
static bool suits_machine(const struct oracle *oracle, const struct candidate *candidate)
{
	return candidate->fixture->world->arch == oracle->arch ||
	       !scenario_places_kernel_code(candidate->scenario);
}

/* A real kernel has code at that label, and its recorded map covers that. */
static bool has_empty_trampoline(const struct world *world)
{
	const struct image *kernel = world->recorded_kernel.image;
	uint64_t place;

	return kernel && find_entry_trampoline(kernel, &place) && place >= kernel->text_end;
}

/* A scenario may state these, but dropping a line must not bring them about. */
static bool is_unreal(const struct candidate *candidate)
{
	const struct world *world = candidate->fixture->world;

	return has_empty_trampoline(world) || world->has_code_over_module;
}

void oracle_learn(struct oracle *oracle, const struct candidate *candidate)
{
	check_sites(candidate->fixture, &oracle->sites, true);
}

bool oracle_admits(const struct oracle *oracle, struct candidate *candidate, uint32_t *misfit)
{
	uint32_t target = oracle->claim ? oracle->finding->line : 0;

	fixture_destroy(TAKE(candidate->fixture));
	*misfit = 0;
	if (target && !statement_on_line(candidate->scenario, target))
		return false;
	OWNED(error_destroy)
	struct symrig_error *error = fixture_create(candidate->scenario, &candidate->fixture);

	*misfit = error ? error->line
			: check_sites(candidate->fixture, (struct table *)&oracle->sites, false);
	return !error && !*misfit && suits_machine(oracle, candidate) &&
	       (oracle->is_unreal || !is_unreal(candidate)) &&
	       has_canary(oracle, candidate->fixture) &&
	       (!target || makes_claim(oracle, candidate)) &&
	       (!oracle->builtin_passes || builtin_passes(oracle, candidate->fixture)) &&
	       (!target || oracle->is_guessed || !is_guessed(oracle, candidate));
}

/* Once a lift has put an image under a SAMPLE, the model knows whose name is no fault there. */
static bool is_excused(const struct candidate *candidate, const struct finding *finding)
{
	const struct location *location =
		finding->fault == FAULT_UNDUE_NAME
			? truth_frame(&candidate->fixture->truth, finding->sample, finding->frame)
				  ->location
			: NULL;
	bool is_stated =
		location && statement_on_line(candidate->scenario, finding->line)->keyword ==
				    KEYWORD_SAMPLE_RECORD;

	for (int is_data = 0; is_stated && location->image && is_data <= 1; is_data++) {
		const struct image_symbol *symbol =
			image_symbol_at(location->image, location->place, is_data);

		if (symbol && text_is(symbol->name, finding->actual_symbol))
			return true;
	}
	return stated_is_excused(candidate->scenario, candidate->fixture, finding);
}

const struct finding *oracle_finding(const struct oracle *oracle, const struct candidate *candidate,
				     const struct judgement *judgement)
{
	const struct finding *wanted = oracle->finding;

	vector_each(finding, &judgement->findings)
		if (wanted && !finding->is_excused && finding->fault == wanted->fault &&
		    finding->line == wanted->line &&
		    claim_behind(oracle, candidate, finding) == oracle->claim &&
		    (!oracle->names_other_code || names_other_code(candidate, finding)) &&
		    !(oracle->has_no_excuse && is_excused(candidate, finding)))
			return finding;
	return NULL;
}

const struct finding *judgement_on_line(const struct judgement *judgement, uint32_t line)
{
	vector_each(finding, &judgement->findings)
		if (finding->line == line && !finding->is_excused)
			return finding;
	return NULL;
}

static bool fails_alike(const struct oracle *oracle, const struct candidate *candidate,
			const struct judgement *judgement)
{
	if (!text_is(judgement->backend ?: "", oracle->first.backend ?: ""))
		return false;
	if (is_report_with_place(oracle->first.diagnostic))
		return text_is(judgement->diagnostic ?: "", oracle->first.diagnostic);
	if (is_sanitizer_report(oracle->first.diagnostic))
		return starts_with(judgement->diagnostic ?: "", oracle->first.diagnostic);
	if (!oracle->finding)
		return judgement->verdict == oracle->first.verdict &&
		       (judgement->verdict == VERDICT_WRONG ||
			judgement->status == oracle->first.status) &&
		       !judgement_first_failure(judgement);
	return (judgement->verdict == oracle->first.verdict ||
		judgement->verdict == fault_verdict(oracle->finding->fault)) &&
	       oracle_finding(oracle, candidate, judgement);
}

/* Many edits change no byte that the subject reads, and nothing that is expected of it. */
static uint64_t fingerprint(const struct oracle *oracle, const struct candidate *candidate)
{
	SCOPED(buffer_deinit) struct buffer text = { 0 };
	const struct bundle *bundle = &candidate->fixture->bundle;
	/* The same files are read in another way if names are demangled, or lines are wanted. */
	uint64_t hash = HASH(bundle->demangles, bundle->features);

	if (oracle->options->test)
		scenario_print(candidate->scenario, &text);
	truth_print(&candidate->fixture->truth, &text);
	vector_each(sample, &candidate->fixture->truth.samples)
		hash = HASH(hash, sample->line);
	vector_each(file, &bundle->files)
		hash = HASH(hash, hash_text((*file)->path), hash_text((*file)->link),
			    hash_text((*file)->staged_at), bundle_file_hash(*file));
	return HASH(hash, hash_bytes(buffer_text(&text), text.size));
}

static bool fails_at(const struct judgement *judgement, const struct finding *other)
{
	vector_each(finding, &judgement->findings)
		if (!finding->is_excused && finding->sample == other->sample &&
		    finding->frame.role == other->frame.role &&
		    finding->frame.index == other->frame.index)
			return true;
	return false;
}

struct symrig_error *judge_candidate(const struct reduce_options *options, uint32_t line,
				     const struct fixture *fixture, struct judgement *judgement)
{
	SCOPED(judgement_deinit) struct judgement old = { 0 };

	TRY(judge_fixture(options->subject, fixture, judgement));
	if (!options->against || !verdict_is_failure(judgement->verdict))
		return NULL;
	TRY(judge_fixture(options->against, fixture, &old));
	bool has_answers = old.verdict == VERDICT_PASS || judgement_first_failure(&old);

	for (size_t i = judgement->findings.count; i--;)
		if (!has_answers || fails_at(&old, &judgement->findings.items[i]))
			vector_remove(&judgement->findings, i);
	const struct finding *left = line ? judgement_on_line(judgement, line) : NULL;

	vector_each(finding, &judgement->findings)
		left = left || finding->is_excused ? left : finding;
	/* Both may give up after some answers. */
	if (!has_answers || !(left || (judgement->diagnostic && !old.diagnostic)))
		judgement->verdict = VERDICT_INAPPLICABLE;
	else if (!judgement->diagnostic)
		judgement->verdict = fault_verdict(left->fault);
	return NULL;
}

static struct symrig_error *run(const struct oracle *oracle, const struct candidate *candidate,
				struct judgement *judgement)
{
	const struct reduce_options *options = oracle->options;
	bool is_interesting;

	if (!options->test)
		return judge_candidate(options,
				       oracle->finding ? oracle->finding->line : options->line,
				       candidate->fixture, judgement);
	TRY(outside_test_run(options->test, candidate->scenario, candidate->fixture,
			     &is_interesting));
	judgement->verdict = is_interesting ? VERDICT_WRONG : VERDICT_PASS;
	return NULL;
}

static void judgement_destroy(struct judgement *judgement)
{
	judgement_deinit(judgement);
	free(judgement);
}
DEFINE_OWNED(struct judgement, judgement_destroy)

struct symrig_error *oracle_ask(struct oracle *oracle, struct candidate *candidate)
{
	OWNED(judgement_destroy) struct judgement *fresh = NULL;
	uint64_t key = fingerprint(oracle, candidate);

	pthread_mutex_lock(&oracle->lock);
	const struct judgement *judgement = table_get(&oracle->judgements, key);

	pthread_mutex_unlock(&oracle->lock);
	if (!judgement) {
		fresh = must_calloc(1, sizeof(*fresh));
		TRY(run(oracle, candidate, fresh));
		pthread_mutex_lock(&oracle->lock);
		oracle->runs++;
		if (!table_get(&oracle->judgements, key))
			MUST(table_put(&oracle->judgements, key, TAKE(fresh)));
		judgement = table_get(&oracle->judgements, key);
		pthread_mutex_unlock(&oracle->lock);
	}
	candidate->passes = judgement->verdict == VERDICT_PASS;
	candidate->spoils_canary = oracle->canary && judgement_on_line(judgement, oracle->canary);
	candidate->judgement =
		!candidate->spoils_canary && fails_alike(oracle, candidate, judgement) ? judgement
										       : NULL;
	return NULL;
}

struct symrig_error *oracle_init(struct oracle *oracle, const struct reduce_options *options,
				 struct candidate *input)
{
	*oracle = (struct oracle){ .options = options, .lock = PTHREAD_MUTEX_INITIALIZER };
	TRY(subject_create("builtin", NULL, &oracle->builtin));
	TRY(fixture_create(input->scenario, &input->fixture));
	oracle->arch = input->fixture->world->arch;
	oracle->is_unreal = is_unreal(input);
	oracle->runs++;
	TRY(run(oracle, input, &oracle->first));
	oracle->builtin_passes = builtin_passes(oracle, input->fixture);
	oracle_learn(oracle, input);

	bool wants_line = options->line && !options->test;

	oracle->finding = wants_line ? judgement_on_line(&oracle->first, options->line)
				     : judgement_first_failure(&oracle->first);
	for (size_t i = oracle->first.findings.count; wants_line && options->fault && i--;) {
		const struct finding *finding = &oracle->first.findings.items[i];

		if (finding->line == options->line && finding->fault == *options->fault &&
		    !finding->is_excused)
			oracle->finding = finding;
	}
	if (oracle->finding) {
		oracle->claim = claim_behind(oracle, input, oracle->finding);
		oracle->is_guessed = is_guessed(oracle, input);
		oracle->has_no_excuse =
			oracle->builtin_passes && !is_excused(input, oracle->finding);
		oracle->names_other_code =
			options->uses_canary && names_other_code(input, oracle->finding);
	}
	if (wants_line ? oracle->finding != NULL : verdict_is_failure(oracle->first.verdict))
		input->judgement = &oracle->first;
	return NULL;
}

void oracle_deinit(struct oracle *oracle)
{
	table_each(entry, &oracle->judgements)
		judgement_destroy(entry->value);
	table_deinit(&oracle->judgements);
	table_deinit(&oracle->sites);
	judgement_deinit(&oracle->first);
	subject_destroy(oracle->builtin);
}
