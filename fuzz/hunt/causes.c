#include "fuzz/hunt/causes.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

#include "base/tools/alloc.h"
#include "base/tools/disk.h"
#include "base/tools/escape.h"
#include "fixtures/catalogue/idle.h"
#include "regress/subjects/sanitizer.h"

#define KNOWN "known/"
#define ALIKE "alike/"
#define UNFINISHED "unfinished/"
#define DRAWN_AS "Drawn as"
#define KNOWN_AS "Known as"
#define FUNCTION "Ran only for it"
#define TROUBLE "Trouble"
#define SUFFIX ".scn"

static char *path_in(const struct causes *causes, const char *rest)
{
	return must_printf("%s%s%s", causes->folder, ends_with(causes->folder, "/") ? "" : "/",
			   rest);
}

/* What follows the folder in the path of one of its files. */
static const char *path_below(const struct causes *causes, const char *path)
{
	path += strlen(causes->folder);
	return path + (*path == '/');
}

/* Where the other spellings of a cause go, with a slash at the end. */
static char *alike_folder(const struct cause *cause)
{
	const char *path = cause->spellings.items->path, *name = base_name(path);

	return must_printf("%.*s" ALIKE "%.*s/", (int)(name - path), path,
			   (int)(strlen(name) - strlen(SUFFIX)), name);
}

/* A spelling that still fails when the first has been fixed is a cause of its own. */
static struct cause *owner_of(struct causes *causes, const char *path)
{
	vector_each(cause, &causes->list) {
		AUTO_FREE char *folder = alike_folder(cause);

		if (starts_with(path, folder))
			return cause;
	}
	return vector_add(
		&causes->list,
		(struct cause){ .is_known = starts_with(path_below(causes, path), KNOWN) });
}

/* A label has a capital and a colon, and what follows a break in a long comment has not. */
static bool goes_on(const char *line)
{
	size_t length = strcspn(line, ":\n");

	return starts_with(line, "# ") && !(isupper((uint8_t)line[2]) && line[length] == ':');
}

/* What print_comment wrote under that label, or NULL. */
static const char *saved_comment(const struct scenario *scenario, const char *label,
				 struct arena *arena)
{
	SCOPED(buffer_deinit) struct buffer joined = { 0 };
	AUTO_FREE char *start = must_printf("# %s: ", label);
	const char *text = NULL;

	vector_each(statement, &scenario->statements)
		text = text ?: strstr(statement->preamble ?: "", start);
	if (!text)
		return NULL;
	for (text += strlen(start);; text += strlen("\n#")) {
		buffer_append(&joined, text, strcspn(text, "\n"));
		text += strcspn(text, "\n");
		if (!*text || text_is(label, DRAWN_AS) || text_is(label, KNOWN_AS) ||
		    !goes_on(text + 1))
			return keep_text(arena, buffer_text(&joined));
	}
}

const char *saved_origin(const struct scenario *scenario, struct arena *arena)
{
	return saved_comment(scenario, DRAWN_AS, arena);
}

static void add_saved_functions(const struct scenario *scenario, struct signature *signature)
{
	static const char start[] = "# " FUNCTION ": ";

	vector_each(statement, &scenario->statements) {
		for (const char *at = statement->preamble ?: ""; (at = strstr(at, start));) {
			at += strlen(start);
			AUTO_FREE char *name = must_printf("%.*s", (int)strcspn(at, "\n"), at);

			signature_add_function(signature, name);
		}
	}
}

static struct symrig_error *take_up(struct causes *causes, const struct reduce_options *options,
				    const char *path)
{
	OWNED(scenario_destroy) struct scenario *scenario = NULL;
	SCOPED(examination_deinit) struct examination examination = { 0 };

	if (starts_with(path_below(causes, path), UNFINISHED)) {
		vector_add(&causes->unfinished, keep_text(&causes->strings, path));
		return NULL;
	}
	TRY(scenario_load(path, &scenario));
	TRY(examine(options, scenario, &examination));
	if (!examination.failures.count)
		return NULL;
	struct signature *signature = &vector_last(&examination.failures)->signature;
	struct cause *cause = owner_of(causes, path);

	const char *trouble = saved_comment(scenario, TROUBLE, &causes->strings);

	/* Another report may come before its own. */
	if (is_report_with_place(trouble)) {
		signature_deinit(signature);
		signature_of_report(signature, *vector_add(&causes->reports, trouble));
	}
	add_saved_functions(scenario, signature);
	if (cause->is_known && !cause->known_as)
		cause->known_as = saved_comment(scenario, KNOWN_AS, &causes->strings);
	vector_add(&cause->spellings, (struct spelling){ *signature, .path = must_strdup(path) });
	*signature = (struct signature){ 0 };
	return NULL;
}

static int by_depth(const void *left, const void *right)
{
	const struct catalogue_entry *a = left, *b = right;

	return COMPARE(strlen(a->path) - strlen(a->name), strlen(b->path) - strlen(b->name))
		       ?: strcmp(a->path, b->path);
}

struct symrig_error *causes_list_findings(const char *folder, struct catalogue *findings)
{
	SCOPED(catalogue_deinit) struct catalogue all = { 0 };

	if (!disk_is_folder(folder))
		return error_create(ERROR_NOT_FOUND, "%s: no such folder", folder);
	/* A hunt that found nothing leaves it empty. */
	error_destroy(catalogue_add_path(&all, folder));
	vector_sort(&all.entries, by_depth);
	vector_each(entry, &all.entries)
		if (!starts_with(path_below(&(struct causes){ .folder = folder }, entry->path),
				 KNOWN))
			TRY(catalogue_add_path(findings, entry->path));
	return NULL;
}

struct symrig_error *causes_open(struct causes *causes, const struct reduce_options *options)
{
	SCOPED(catalogue_deinit) struct catalogue earlier = { 0 };

	TRY(disk_make_folders(causes->folder));
	if (access(causes->folder, W_OK | X_OK) != 0)
		return error_create(ERROR_SYSTEM, "%s: can't write to this folder", causes->folder);
	/* It fails on a folder with no scenario, which is the usual case here. */
	error_destroy(catalogue_add_path(&earlier, causes->folder));
	vector_sort(&earlier.entries, by_depth);
	vector_each(entry, &earlier.entries)
		TRY(take_up(causes, options, entry->path));
	return NULL;
}

static void cause_deinit(struct cause *cause)
{
	vector_each(spelling, &cause->spellings) {
		signature_deinit(&spelling->signature);
		free(spelling->path);
	}
	vector_deinit(&cause->spellings);
}

void causes_deinit(struct causes *causes)
{
	vector_each(cause, &causes->list)
		cause_deinit(cause);
	vector_deinit(&causes->list);
	vector_deinit(&causes->unfinished);
	vector_deinit(&causes->reports);
	arena_deinit(&causes->strings);
}

uint64_t cause_hits(const struct cause *cause)
{
	uint64_t hits = 0;

	vector_each(spelling, &cause->spellings)
		hits += spelling->hits;
	return hits;
}

static struct spelling *best_cover(const struct cause *cause, const struct signature *failure,
				   struct spelling *best)
{
	vector_each(spelling, &cause->spellings)
		if (signature_covers(&spelling->signature, failure) &&
		    (!best ||
		     spelling->signature.ingredients.count > best->signature.ingredients.count))
			best = spelling;
	return best;
}

struct spelling *causes_presume(const struct causes *causes, const struct signature *failure,
				bool is_known)
{
	struct spelling *best = NULL;

	vector_each(cause, &causes->list)
		best = cause->is_known == is_known ? best_cover(cause, failure, best) : best;
	return best;
}

static bool accounts_for(const struct signature *cause, const struct signature *other)
{
	/* The subject's own code knows better. */
	bool has_functions = cause->functions.count && other->functions.count;

	return signature_explains(cause, other) ||
	       (!has_functions && !signature_is_commonplace(cause) &&
		signature_underlies(cause, &(struct trigger){ 0 }, other));
}

static struct cause *find(const struct causes *causes, const struct signature *reduced,
			  size_t least_traits, bool may_be_known)
{
	struct cause *best = NULL;

	vector_each(cause, &causes->list) {
		if (cause->is_known && !may_be_known)
			continue;
		vector_each(spelling, &cause->spellings) {
			if (accounts_for(&spelling->signature, reduced) &&
			    spelling->signature.traits.count >= least_traits) {
				best = cause;
				least_traits = spelling->signature.traits.count + 1;
			}
		}
	}
	return best;
}

struct cause *causes_find(const struct causes *causes, const struct signature *reduced,
			  size_t least_traits)
{
	return find(causes, reduced, least_traits, true);
}

struct cause *causes_find_new(const struct causes *causes, const struct signature *reduced)
{
	return find(causes, reduced, 0, false);
}

struct cause *causes_find_explained(const struct causes *causes, const struct signature *reduced)
{
	vector_each(cause, &causes->list)
		if (!cause->is_known && !cause->spellings.items->is_new &&
		    accounts_for(reduced, &cause->spellings.items->signature))
			return cause;
	return NULL;
}

struct cause *causes_start(struct causes *causes, const char *known_as)
{
	vector_each(cause, &causes->list)
		if (known_as && cause->known_as && text_is(cause->known_as, known_as))
			return cause;
	return vector_add(&causes->list,
			  (struct cause){ .known_as = known_as, .is_known = known_as });
}

static void print_comment(struct buffer *out, const char *label, const char *text)
{
	if (!text)
		return;
	buffer_printf(out, "# %s: ", label);
	escape_text(out, text);
	buffer_putc(out, '\n');
}

static void print_missing_lines(struct buffer *out, const char *label, const char *text,
				const char *other)
{
	for (size_t length; *text; text += length + (text[length] == '\n')) {
		length = strcspn(text, "\n");
		AUTO_FREE char *line = must_printf("\n%.*s\n", (int)length, text);

		if (length && !strstr(other, line)) {
			line[length + 1] = '\0';
			print_comment(out, label, line + strspn(line, "\n "));
		}
	}
}

static void print_control(struct buffer *out, const struct reduction *reduction)
{
	SCOPED(buffer_deinit) struct buffer failing = { 0 }, passing = { 0 };

	if (!reduction->control)
		return;
	buffer_putc(&failing, '\n');
	buffer_putc(&passing, '\n');
	scenario_print(reduction->scenario, &failing);
	scenario_print(reduction->control, &passing);
	print_missing_lines(out, "Its control lacks", buffer_text(&failing), buffer_text(&passing));
	print_missing_lines(out, "Its control has", buffer_text(&passing), buffer_text(&failing));
}

static void print_specimen(struct specimen *specimen, const char *origin, const char *known_as,
			   struct buffer *out)
{
	SCOPED(buffer_deinit) struct buffer story = { 0 };
	const struct reduction *reduction = &specimen->reduction;
	struct scenario *scenario = reduction->scenario;
	AUTO_FREE char *title = must_printf("Found by a hunt: %s in a %s",
					    specimen->signature.symptom, specimen->signature.site);

	print_comment(&story, DRAWN_AS, origin);
	print_comment(&story, "Verdict", verdict_name(reduction->judgement.verdict));
	print_comment(&story, TROUBLE, reduction->judgement.diagnostic);
	print_comment(&story, "Expected", reduction->finding ? reduction->finding->expected : NULL);
	print_comment(&story, "Because", reduction->finding ? reduction->finding->evidence : NULL);
	print_comment(&story, "Got", reduction->finding ? reduction->finding->actual : NULL);
	print_comment(&story, "Back end", specimen->backend);
	print_control(&story, reduction);
	vector_each(function, &specimen->functions)
		print_comment(&story, FUNCTION, *function);
	print_comment(&story, KNOWN_AS, known_as);
	print_comment(&story, "Not minimal",
		      reduction->is_minimal ? NULL : "the hunt ended first; the next one goes on");
	statement_add_word(scenario, scenario_insert(scenario, 1, KEYWORD_TITLE), title);
	scenario->statements.items[2].preamble =
		arena_printf(&scenario->strings, "%s\n", buffer_text(&story));
	scenario_print_loadable(scenario, out);
}

/* Makes the folder for the next spelling of a cause, or of none yet, and finds a free name in it.
 */
static struct symrig_error *make_room(const struct causes *causes, const struct cause *cause,
				      const struct signature *signature, char **path)
{
	AUTO_FREE char *folder = !cause ? path_in(causes, UNFINISHED)
				 : cause->spellings.count
					 ? alike_folder(cause)
					 : path_in(causes, cause->is_known ? KNOWN : "");

	for (uint32_t number = signature_hash(signature); !*path || disk_exists(*path); number++) {
		free(*path);
		*path = must_printf("%s%s-%s-%06" PRIx32 SUFFIX, folder, signature->site,
				    signature->symptom, number & 0xffffff);
	}
	return disk_make_folders(folder);
}

static struct symrig_error *take_in(const struct causes *causes, struct cause *cause,
				    struct cause *other)
{
	AUTO_FREE char *folder = alike_folder(other);

	while (other->spellings.count) {
		struct spelling *spelling = vector_last(&other->spellings);
		AUTO_FREE char *path = NULL;

		TRY(make_room(causes, cause, &spelling->signature, &path));
		if (rename(spelling->path, path) != 0)
			return error_from_errno(errno, "%s", spelling->path);
		free(spelling->path);
		spelling->path = TAKE(path);
		vector_add(&cause->spellings, *spelling);
		other->spellings.count--;
	}
	rmdir(folder);
	return NULL;
}

static struct symrig_error *take_in_explained(const struct causes *causes, struct cause *cause,
					      struct signature signature)
{
	vector_each(other, &causes->list)
		if (other != cause && !other->is_known && other->spellings.items->is_new &&
		    accounts_for(&signature, &other->spellings.items->signature))
			TRY(take_in(causes, cause, other));
	return NULL;
}

static struct symrig_error *add_spelling(const struct causes *causes, struct cause *cause,
					 struct specimen *specimen, const char *origin)
{
	SCOPED(buffer_deinit) struct buffer text = { 0 };
	AUTO_FREE char *path = NULL;
	struct signature signature = specimen->signature;

	print_specimen(specimen, origin, cause->known_as, &text);
	TRY_ALLOC(!text.failed);
	TRY(make_room(causes, cause, &signature, &path));
	TRY(disk_write(path, text.data, text.size, KEEP_EXISTING));
	vector_add(&cause->spellings,
		   (struct spelling){ signature, TAKE(path), .is_new = true, .hits = 1 });
	specimen->signature = (struct signature){ 0 };
	return take_in_explained(causes, cause, signature);
}

struct symrig_error *causes_put_off(struct causes *causes, struct specimen *specimen,
				    const char *origin)
{
	SCOPED(buffer_deinit) struct buffer text = { 0 };
	AUTO_FREE char *path = NULL;

	print_specimen(specimen, origin, NULL, &text);
	TRY_ALLOC(!text.failed);
	TRY(make_room(causes, NULL, &specimen->signature, &path));
	TRY(disk_write(path, text.data, text.size, KEEP_EXISTING));
	vector_add(&causes->unfinished, keep_text(&causes->strings, path));
	return NULL;
}

struct symrig_error *causes_add(struct causes *causes, struct cause *cause,
				struct specimen *specimen, const char *origin)
{
	struct spelling *cover = best_cover(cause, &specimen->signature, NULL);

	if (cover) {
		cover->hits++;
		return NULL;
	}
	struct symrig_error *error = add_spelling(causes, cause, specimen, origin);

	for (size_t i = causes->list.count; i--;) {
		if (!causes->list.items[i].spellings.count) {
			cause_deinit(&causes->list.items[i]);
			vector_remove(&causes->list, i);
		}
	}
	return error;
}
