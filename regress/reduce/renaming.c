/* The pass that gives things plain names: func1, mod1. */
#include "base/tools/alloc.h"
#include "fixtures/model/world/world.h"
#include "regress/reduce/passes.h"

struct christening {
	struct edits *edits;
	struct name_map seen;
	unsigned int counts[KEYWORD_COUNT], path_count, module_count;
};

/* Readers go by the other names of mappings, such as [vdso], //anon or a module's. */
static bool is_ordinary_file(const char *name)
{
	return name[0] == '/' && name[1] != '/' && !strstr(name, ".ko") && !strchr(name, ' ');
}

static const char *plain_name(struct christening *christening, enum keyword keyword,
			      const struct mention *mention)
{
	const char *stem = grammar_word(keyword, mention->word)->plain_name;
	struct arena *texts = &christening->edits->texts;

	/* These share their stems, and so their numbers. */
	if (keyword == KEYWORD_SYM || keyword == KEYWORD_KSYM)
		keyword = KEYWORD_FUNC;
	if (keyword == KEYWORD_JITSYM || keyword == KEYWORD_JIT_LOAD)
		keyword = KEYWORD_COMPILE;
	if (mention->kind == NAME_PATH)
		return keyword == KEYWORD_MODULE || (keyword_is_exact(keyword) &&
						     !is_ordinary_file(mention->name))
			       ? NULL
			       : arena_printf(texts, "/srv/file%u", ++christening->path_count);
	if (mention->option && mention->kind == NAME_IMAGE)
		return arena_printf(texts, "demo%u", ++christening->module_count);
	if (!stem || mention->option ||
	    ((keyword == KEYWORD_SECTION || keyword == KEYWORD_SHDR) &&
	     !starts_with(mention->name, ".text.")))
		return NULL;
	if (!christening->counts[keyword]++ &&
	    (keyword == KEYWORD_KERNEL || keyword == KEYWORD_VDSO))
		return stem;
	return arena_printf(texts, "%s%u", stem, christening->counts[keyword]);
}

static const char *christen(void *context, const struct statement *statement,
			    const struct mention *mention)
{
	struct christening *christening = context;
	struct table *seen = &christening->seen.by_kind[mention->kind];

	/* What a name demangles to would not be true of another. */
	if (!mention->is_definition || name_is_well_known(mention->name) ||
	    statement_has(statement, OPTION_DEMANGLED) || table_get_text(seen, mention->name))
		return NULL;
	const char *name = MUST(arena_strdup(&christening->edits->texts, mention->name));
	const char *plain = plain_name(christening, statement->keyword, mention);

	MUST(table_put_text(seen, name, christening));
	if (plain && !text_is(plain, name))
		vector_add(&christening->edits->list,
			   (struct edit){ EDIT_RENAME, .name = name, .text = plain,
					  .name_kind = mention->kind });
	return NULL;
}

static void list_names(const struct fixture *fixture, struct edits *edits)
{
	OWNED(scenario_destroy) struct scenario *copy = scenario_copy(fixture->world->scenario);
	struct christening christening = { .edits = edits };

	scenario_visit_names(copy, christen, &christening);
	name_map_deinit(&christening.seen);
}

const struct pass renaming_pass = { "names", list_names, .is_divisible = true };

struct moving {
	struct edits *edits;
	word_list paths, defined;
};

static const char *note_path(void *context, const struct statement *statement,
			     const struct mention *mention)
{
	struct moving *moving = context;
	const char *path = keep_text(&moving->edits->texts, mention->name);

	(void)statement;
	if (mention->kind == NAME_PATH)
		vector_add(&moving->paths, path);
	if (mention->kind == NAME_PATH && mention->is_definition && path[0] == '/' &&
	    path[1] != '/')
		vector_add(&moving->defined, path);
	return NULL;
}

/* Also where it is part of another path, as in the cache or under /usr/lib/debug. */
static void move_folder(struct moving *moving, const char *folder, const char *to)
{
	struct edits *edits = moving->edits;
	size_t before = edits->list.count;

	vector_each(path, &moving->paths) {
		const char *at = strlen(folder) > strlen(to) ? strstr(*path, folder) : NULL;

		if (at)
			add_edit(edits, EDIT_RENAME, .name = *path, .name_kind = NAME_PATH,
				 .text = arena_printf(&edits->texts, "%.*s%s%s", (int)(at - *path),
						      *path, to, at + strlen(folder)),
				 .joins_previous = edits->list.count > before);
	}
}

static void list_folders(const struct fixture *fixture, struct edits *edits)
{
	OWNED(scenario_destroy) struct scenario *copy = scenario_copy(fixture->world->scenario);
	struct moving moving = { .edits = edits };

	scenario_visit_names(copy, note_path, &moving);
	vector_each(path, &moving.defined)
		move_folder(
			&moving,
			arena_printf(&edits->texts, "%.*s", (int)(base_name(*path) - *path), *path),
			strstr(*path, "/modules/") ? "/lib/modules/x/" : "/srv/");
	vector_deinit(&moving.paths);
	vector_deinit(&moving.defined);
}

const struct pass folder_pass = { "folders", list_folders, .is_divisible = false };
