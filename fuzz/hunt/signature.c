#include "fuzz/hunt/signature.h"

#include "base/tools/alloc.h"

/* Where things are and what they are called varies within one cause. */
static const char incidental_options[] =
	"at|size|align|offset|pid|tid|name|path|as|block|bind|count|"
	"slide|stext|segment|event|fields|cpu";
/* Every scenario has some of these. */
static const char basic_statements[] =
	"scenario|title|source|control|kernel|module|program|library|func|"
	"boot|insmod|exec|mmap|record|sample|provide";

static void add(struct signature *signature, const char *kind, const char *what)
{
	uint64_t hash = hash_bytes(kind, strlen(kind)) * 31 + hash_bytes(what, strlen(what));

	vector_each(known, &signature->ingredients)
		if (*known == hash)
			return;
	vector_add(&signature->ingredients, hash);
}

static void add_setting(struct signature *signature, const struct setting *setting)
{
	const struct option_rule *rule = setting->rule;

	if (is_one_of(rule->name, "debuglink|minidebuginfo"))
		add(signature, "strip", "");
	if (rule->choices && starts_with(rule->choices, "none|gz"))
		add(signature, "installed", "");
	if (text_is(rule->name, "in") && text_is(setting->text, "recording"))
		add(signature, "provide", "kcore");
	if (is_one_of(rule->name, incidental_options))
		return;
	/* For a reader, lld and mold lay files out alike. */
	add(signature, rule->name,
	    !rule->choices		     ? ""
	    : text_is(setting->text, "mold") ? "lld"
					     : setting->text);
}

static void add_statement(struct signature *signature, const struct statement *statement)
{
	const char *keyword = grammar[statement->keyword].name;

	if (!is_one_of(keyword, basic_statements) &&
	    !(statement->keyword == KEYWORD_MACHINE &&
	      text_is(statement->words.items[0].text, "x86-64")))
		add(signature, keyword, "");
	if (statement->keyword == KEYWORD_PROVIDE)
		vector_each(word, &statement->words)
			if (word == statement->words.items || text_is(word->text, "kcore"))
				add(signature, keyword, word->text);
	vector_each(setting, &statement->settings)
		add_setting(signature, setting);
}

static const char *kind_of_image(const struct scenario *scenario, const char *name)
{
	vector_each(statement, &scenario->statements)
		if (grammar[statement->keyword].role == ROLE_IMAGE &&
		    text_is(statement->words.items[0].text, name))
			return statement->keyword > KEYWORD_PROGRAM
				       ? "program"
				       : grammar[statement->keyword].name;
	return "image";
}

static const char *site_of(const struct scenario *scenario, const struct true_frame *frame)
{
	if (frame->mode > MODE_USER)
		return "guest";
	if (frame->section && starts_with(frame->section, ".plt"))
		return "plt";
	if (frame->image)
		return kind_of_image(scenario, frame->image);
	if (frame->name_count)
		return frame->mode == MODE_USER ? "jit" : "bpf";
	return frame->mode == MODE_USER ? "user-gap" : "kernel-gap";
}

static const struct true_frame *frame_of(const struct truth *truth, const struct finding *finding)
{
	if (!finding || finding->sample == NO_SAMPLE)
		return NULL;
	const struct true_sample *sample = &truth->samples.items[finding->sample];

	if (finding->place == PLACE_DATA)
		return sample->data;
	return finding->depth < sample->frame_count ? &sample->frames[finding->depth] : NULL;
}

static bool is_past_etext(const struct signature *signature, const struct true_frame *frame)
{
	return text_is(signature->site, "kernel") && !starts_with(frame->section, ".text");
}

static int ascending(const void *a, const void *b)
{
	return COMPARE(*(const uint64_t *)a, *(const uint64_t *)b);
}

void signature_init(struct signature *signature, const struct scenario *scenario,
		    const struct truth *truth, enum verdict verdict, const struct finding *finding)
{
	const struct true_frame *frame = frame_of(truth, finding);
	size_t counts[KEYWORD_COUNT] = { 0 };

	*signature = (struct signature){
		.symptom = finding ? fault_name(finding->fault) : verdict_name(verdict),
		.symptoms = UINT32_C(1) << (finding ? VERDICT_COUNT + finding->fault : verdict),
		.site = frame ? site_of(scenario, frame) : "run",
	};
	vector_each(statement, &scenario->statements) {
		add_statement(signature, statement);
		if (++counts[statement->keyword] == 2 &&
		    is_one_of(grammar[statement->keyword].name, "boot|kernel|module"))
			add(signature, "a second", grammar[statement->keyword].name);
	}
	if (counts[KEYWORD_EXEC] + counts[KEYWORD_MMAP] > 1)
		add(signature, "a second", "mapping");
	if (frame && finding->sample)
		add(signature, "an earlier", "sample");
	if (frame && frame->section && !text_is(frame->section, ".text"))
		add(signature, "outside",
		    is_past_etext(signature, frame) ? "the kernel's map" : ".text");
	if (frame)
		add(signature, "evidence", frame->reason);
	vector_sort(&signature->ingredients, ascending);
}

void signature_deinit(struct signature *signature)
{
	vector_deinit(&signature->ingredients);
}

static bool could_underlie(const struct signature *cause, const struct signature *failure)
{
	size_t matched = 0;

	vector_each(ingredient, &failure->ingredients)
		if (matched < cause->ingredients.count &&
		    *ingredient == cause->ingredients.items[matched])
			matched++;
	return matched == cause->ingredients.count && text_is(cause->site, failure->site);
}

bool signature_explains(const struct signature *cause, const struct signature *failure)
{
	return cause->symptoms & failure->symptoms && could_underlie(cause, failure);
}

bool signatures_are_twins(const struct signature *a, const struct signature *b)
{
	return a->ingredients.count == b->ingredients.count && could_underlie(a, b);
}

uint32_t signature_hash(const struct signature *signature)
{
	uint64_t hash = 0;

	vector_each(ingredient, &signature->ingredients)
		hash = hash * 31 + *ingredient;
	return (uint32_t)(hash >> 24);
}
