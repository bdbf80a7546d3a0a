#include "regress/reduce/names.h"

#include "base/tools/alloc.h"

struct visit {
	struct scenario *scenario;
	name_visitor *visitor;
	void *context;
	struct table images; /* by their handles before the visit */
	struct statement *statement;
	struct mention mention;
};

void name_map_deinit(struct name_map *map)
{
	for (size_t kind = 0; kind < NAME_KIND_COUNT; kind++)
		table_deinit(&map->by_kind[kind]);
}

const char *place_offset(const char *place)
{
	const char *plus = strrchr(place, '+');
	uint64_t offset;

	return plus && parse_number(plus + 1, &offset) ? plus : place + strlen(place);
}

bool name_is_well_known(const char *name)
{
	bool is_mapping_symbol = name[0] == '$' && name[1] && strchr("adtx", name[1]) &&
				 !name[2 + strspn(name + 2, ".0123456789")];
	bool is_local_label = starts_with(name, ".L") && !name[2 + strspn(name + 2, "0123456789 ")];

	return is_mapping_symbol || is_local_label || starts_with(name, "$xrv") ||
	       is_one_of(name, "_text|_stext|_etext|_edata|_end|_entry_trampoline|"
			       "__entry_SYSCALL_64_trampoline|[kernel.kallsyms]_text|"
			       "[kernel.kallsyms]_stext|.text|.rodata|.data|.bss|cpu-clock");
}

static const char *visit_name(struct visit *visit, enum name_kind kind, const char *name,
			      bool is_definition)
{
	visit->mention.kind = kind;
	visit->mention.name = name;
	visit->mention.is_definition = is_definition;
	return visit->visitor(visit->context, visit->statement, &visit->mention) ?: name;
}

static const char *visit_place(struct visit *visit, const char *place)
{
	struct arena *strings = &visit->scenario->strings;
	size_t length = (size_t)(place_offset(place) - place), prefix = strcspn(place, ":");
	uint64_t address;

	if (parse_number(place, &address) || text_is(place, "same"))
		return place;
	char *name = MUST(arena_strndup(strings, place, length));
	const char *image = MUST(arena_strndup(strings, place, MIN(prefix, length)));

	if (ends_with(name, STUB_SUFFIX))
		name[length -= strlen(STUB_SUFFIX)] = '\0';
	if (!table_get_text(&visit->images, image))
		return arena_printf(strings, "%s%s", visit_name(visit, NAME_SYMBOL, name, false),
				    place + length);
	image = visit_name(visit, NAME_IMAGE, image, false);
	if (prefix >= length)
		return arena_printf(strings, "%s%s", image, place + length);
	return arena_printf(strings, "%s:%s%s", image,
			    visit_name(visit, NAME_SYMBOL, name + prefix + 1, false),
			    place + length);
}

/* For a word that is an image's handle or a build-id. */
static const char *visit_if_image(struct visit *visit, const char *text)
{
	return table_get_text(&visit->images, text) ? visit_name(visit, NAME_IMAGE, text, false)
						    : text;
}

static const char *visit_word(struct visit *visit, const char *text, size_t index)
{
	enum role role = grammar[visit->statement->keyword].role;

	if (role == ROLE_IMAGE || role == ROLE_CONTENT)
		return visit_name(visit, role == ROLE_IMAGE ? NAME_IMAGE : NAME_SYMBOL, text, true);
	switch (visit->statement->keyword) {
	case KEYWORD_BOOT:
	case KEYWORD_INSMOD:
	case KEYWORD_RMMOD:
	case KEYWORD_EXEC:
	case KEYWORD_MMAP:
		return visit_name(visit, NAME_IMAGE, text, false);
	case KEYWORD_REGISTER:
	case KEYWORD_COMPILE:
		return visit_name(visit, NAME_SYMBOL, text, true);
	case KEYWORD_UNREGISTER:
		return visit_name(visit, NAME_SYMBOL, text, false);
	case KEYWORD_COMM:
	case KEYWORD_EVENT:
		return visit_name(visit, NAME_OTHER, text, true);
	case KEYWORD_MPROTECT:
	case KEYWORD_REMAP:
	case KEYWORD_SAMPLE:
		return visit_place(visit, text);
	case KEYWORD_RAW_MMAP:
	case KEYWORD_RAW_BUILD_ID:
		return index ? visit_if_image(visit, text)
			     : visit_name(visit, NAME_PATH, text, false);
	case KEYWORD_PROVIDE:
		return index ? visit_if_image(visit, text) : text;
	default:
		return text;
	}
}

static const char *visit_value(struct visit *visit, const char *option, const char *text)
{
	enum keyword keyword = visit->statement->keyword;

	if (is_one_of(option, "at|data"))
		return visit_place(visit, text);
	if (is_one_of(option, "as|build-id"))
		return visit_if_image(visit, text);
	if (text_is(option, "event"))
		return visit_name(visit, NAME_OTHER, text, false);
	if (is_one_of(option, "release|demangled"))
		return visit_name(visit, NAME_OTHER, text, true);
	if (keyword == KEYWORD_SAMPLE)
		return visit_name(visit, NAME_SYMBOL, text, false);
	if (keyword == KEYWORD_MODULE && text_is(option, "name"))
		return visit_name(visit, NAME_IMAGE, text, true);
	return visit_name(visit, NAME_PATH, text, grammar[keyword].role == ROLE_IMAGE);
}

static void replace(struct scenario *scenario, const char **text, const char *by)
{
	if (!text_is(*text, by))
		*text = MUST(arena_strdup(&scenario->strings, by));
}

static void visit_statement(struct visit *visit, struct statement *statement)
{
	visit->statement = statement;
	for (size_t i = 0; i < statement->words.count; i++) {
		const char **text = &statement->words.items[i].text;

		visit->mention = (struct mention){ .word = i };
		replace(visit->scenario, text, visit_word(visit, *text, i));
	}
	vector_each(setting, &statement->settings) {
		visit->mention = (struct mention){ .option = setting->rule->name };
		if (setting->rule->type == VALUE_TEXT)
			replace(visit->scenario, &setting->text,
				visit_value(visit, setting->rule->name, setting->text));
	}
}

void scenario_visit_names(struct scenario *scenario, name_visitor *visitor, void *context)
{
	struct visit visit = { .scenario = scenario, .visitor = visitor, .context = context };

	vector_each(statement, &scenario->statements)
		if (grammar[statement->keyword].role == ROLE_IMAGE)
			MUST(table_put_text(&visit.images, statement->words.items[0].text,
					    statement));
	vector_each(statement, &scenario->statements)
		visit_statement(&visit, statement);
	table_deinit(&visit.images);
}

static const char *look_up(void *context, const struct statement *statement,
			   const struct mention *mention)
{
	const struct name_map *map = context;

	(void)statement;
	return table_get_text(&map->by_kind[mention->kind], mention->name);
}

void scenario_rename(struct scenario *scenario, const struct name_map *map)
{
	scenario_visit_names(scenario, look_up, (void *)map);
}
