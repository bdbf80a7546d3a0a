#include "fuzz/hunt/causes.h"

#include <inttypes.h>
#include <unistd.h>

#include "base/tools/alloc.h"
#include "base/tools/disk.h"
#include "base/tools/escape.h"
#include "fixtures/catalogue.h"

static struct symrig_error *take_up(struct causes *causes, const struct subject *subject,
				    const struct catalogue_entry *entry)
{
	OWNED(scenario_destroy) struct scenario *scenario = NULL;
	SCOPED(examination_deinit) struct examination examination = { 0 };
	AUTO_FREE char *known = must_printf("%s%sknown/", causes->folder,
					    ends_with(causes->folder, "/") ? "" : "/");

	TRY(scenario_load(entry->path, &scenario));
	TRY(examine(subject, scenario, &examination));
	if (!examination.failures.count)
		return NULL;
	struct signature *signature = &vector_last(&examination.failures)->signature;

	vector_add(&causes->list, (struct cause){ .signature = *signature,
						  .path = must_strdup(entry->path),
						  .is_known = starts_with(entry->path, known) });
	*signature = (struct signature){ 0 };
	return NULL;
}

struct symrig_error *causes_open(struct causes *causes, const struct subject *subject)
{
	SCOPED(catalogue_deinit) struct catalogue earlier = { 0 };

	TRY(disk_make_folders(causes->folder));
	if (access(causes->folder, W_OK | X_OK) != 0)
		return error_create(ERROR_SYSTEM, "%s: can't write to this folder", causes->folder);
	/* It fails on a folder with no scenario, which is the usual case here. */
	error_destroy(catalogue_add_path(&earlier, causes->folder));
	vector_each(entry, &earlier.entries)
		TRY(take_up(causes, subject, entry));
	return NULL;
}

static void cause_deinit(struct cause *cause)
{
	signature_deinit(&cause->signature);
	free(cause->path);
}

void causes_deinit(struct causes *causes)
{
	vector_each(cause, &causes->list)
		cause_deinit(cause);
	vector_deinit(&causes->list);
}

struct cause *causes_find(const struct causes *causes, const struct signature *failure)
{
	struct cause *best = NULL;

	vector_each(cause, &causes->list)
		if ((signature_explains(&cause->signature, failure) ||
		     signatures_are_twins(&cause->signature, failure)) &&
		    (!best ||
		     cause->signature.ingredients.count > best->signature.ingredients.count))
			best = cause;
	return best;
}

static void print_comment(struct buffer *out, const char *label, const char *text)
{
	if (!text)
		return;
	buffer_printf(out, "# %s: ", label);
	escape_text(out, text);
	buffer_putc(out, '\n');
}

static void print_specimen(struct specimen *specimen, const char *origin, const char *known_as,
			   struct buffer *out)
{
	SCOPED(buffer_deinit) struct buffer story = { 0 };
	const struct reduction *reduction = &specimen->reduction;
	struct scenario *scenario = reduction->scenario;
	AUTO_FREE char *title = must_printf("Found by a hunt: %s in a %s",
					    specimen->signature.symptom, specimen->signature.site);

	print_comment(&story, "Drawn as", origin);
	print_comment(&story, "Verdict", verdict_name(reduction->judgement.verdict));
	print_comment(&story, "Trouble", reduction->judgement.trouble);
	print_comment(&story, "Expected", reduction->finding ? reduction->finding->expected : NULL);
	print_comment(&story, "Because", reduction->finding ? reduction->finding->evidence : NULL);
	print_comment(&story, "Got", reduction->finding ? reduction->finding->actual : NULL);
	print_comment(&story, "Known as", known_as);
	print_comment(&story, "Not minimal",
		      reduction->is_minimal ? NULL
					    : "the hunt ended first; 'symrig reduce' can go on");
	statement_add_word(scenario, scenario_insert(scenario, 1, KEYWORD_TITLE), title);
	scenario->statements.items[2].preamble =
		arena_printf(&scenario->strings, "%s\n", buffer_text(&story));
	scenario_print(scenario, out);
}

static char *free_path(const char *folder, const struct signature *signature)
{
	char *path = NULL;

	for (uint32_t number = signature_hash(signature); !path || disk_exists(path); number++) {
		free(path);
		path = must_printf("%s/%s-%s-%06" PRIx32 ".scn", folder, signature->site,
				   signature->symptom, number & 0xffffff);
	}
	return path;
}

struct symrig_error *causes_add(struct causes *causes, struct specimen *specimen,
				const char *origin, const char *known_as)
{
	SCOPED(buffer_deinit) struct buffer text = { 0 };
	AUTO_FREE char *folder = must_printf("%s%s", causes->folder, known_as ? "/known" : "");
	AUTO_FREE char *path = free_path(folder, &specimen->signature);
	uint64_t hits = 1;

	print_specimen(specimen, origin, known_as, &text);
	TRY_ALLOC(!text.failed);
	TRY(disk_make_folders(folder));
	TRY(disk_write(path, text.data, text.size, KEEP_EXISTING));
	for (size_t i = causes->list.count; i--;) {
		struct cause *old = &causes->list.items[i];

		if (!old->is_new || !signature_explains(&specimen->signature, &old->signature))
			continue;
		hits += old->hits;
		unlink(old->path);
		cause_deinit(old);
		vector_remove(&causes->list, i);
	}
	vector_add(&causes->list, (struct cause){ specimen->signature, TAKE(path), known_as,
						  known_as, true, hits });
	specimen->signature = (struct signature){ 0 };
	return NULL;
}
