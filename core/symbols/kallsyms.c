#include "core/symbols/kallsyms.h"

#include "base/table.h"
#include "core/symbols/builder.h"
#include "core/symbols/fields.h"

#define PAGE 4096
#define LONGEST_QUOTE 100
#define SHORT_LINE 24
/* A longer way to the next symbol is a gap, not a function. */
#define LARGEST_FUNCTION (1 << 20)

struct kallsyms {
	struct symbol_table *symbols;
	struct table modules; /* by name; they live among the table's strings */
	bool hides_addresses, shows_addresses;
};

struct parser {
	struct kallsyms *kallsyms;
	struct symbol_builder builder;
	const char *last_module;
};

static void parser_deinit(struct parser *parser)
{
	symbol_builder_deinit(&parser->builder);
}

/* Equal tags give the same pointer. */
static struct symrig_error *intern_module(struct parser *parser, struct line tag, const char **out)
{
	if (tag.length < 3 || tag.text[0] != '[' || tag.text[tag.length - 1] != ']')
		return error_create(ERROR_INVALID, "expected [module] or nothing after the name");
	tag = (struct line){ tag.text + 1, tag.length - 2 };
	if (!parser->last_module || !field_is(tag, parser->last_module)) {
		struct table *modules = &parser->kallsyms->modules;
		const char *name = field_module_name(tag, &parser->builder.strings);

		TRY_ALLOC(name);

		struct kallsyms_module *module = table_get_text(modules, name);

		if (!module) {
			module = arena_alloc(&parser->builder.strings, sizeof(*module));
			TRY_ALLOC(module && table_put_text(modules, name, module));
			module->name = name;
		}
		parser->last_module = module->name;
	}
	*out = parser->last_module;
	return NULL;
}

/* Sets the kind and the binding. False for a symbol that says nothing of where functions lie. */
static bool classify(struct symbol *symbol, char type)
{
	const char *name = symbol->name;
	int lower = type | 0x20;

	if (!name[0] || name[0] == '$' || is_assembler_label(name))
		return false;
	if ((lower == 'a' || lower == 'n' || type == 'U') && !is_kernel_landmark(name))
		return false;
	symbol->kind = (lower == 't' || lower == 'w') && !is_end_of_text(name) ? SYMBOL_FUNCTION
									       : SYMBOL_MARKER;
	symbol->binding = lower == 'w' ? SYMBOL_WEAK : type == lower ? SYMBOL_LOCAL : SYMBOL_GLOBAL;
	return true;
}

bool kallsyms_split(struct line line, struct kallsyms_line *fields)
{
	struct line address = next_field(&line), type = next_field(&line);

	fields->name = next_field(&line);
	fields->tag = next_field(&line);
	fields->type = *(type.length ? type.text : "");
	return field_address(address, &fields->address) && type.length == 1 && !line.length;
}

/* nm prints no address for an undefined symbol. */
static bool lists_no_address(struct line line)
{
	struct line first = next_field(&line);

	next_field(&line);
	return !first.length || first.text[0] == '#' ||
	       (first.length == 1 && strchr("Uwv", first.text[0]) && !next_field(&line).length);
}

static struct symrig_error *parse_line(struct parser *parser, struct line line)
{
	struct kallsyms_line fields;

	if (!kallsyms_split(line, &fields))
		return lists_no_address(line)
			       ? NULL
			       : error_create(ERROR_INVALID,
					      "expected 'ADDRESS TYPE NAME [MODULE]', not '%.*s'",
					      (int)MIN(line.length, LONGEST_QUOTE), line.text);
	struct symbol symbol = { .start = fields.address };

	if (fields.tag.length)
		TRY(intern_module(parser, fields.tag, &symbol.module));
	if (!symbol.start) {
		parser->kallsyms->hides_addresses = true;
		return NULL;
	}
	symbol.name = arena_strndup(&parser->builder.strings, fields.name.text, fields.name.length);
	TRY_ALLOC(symbol.name);
	if (!classify(&symbol, fields.type))
		return NULL;
	parser->kallsyms->shows_addresses = true;
	return symbol_builder_add(&parser->builder, symbol);
}

/* The module whose init function shares a page with another's code: the first by name, or NULL. */
static const char *freed_init_in(const struct symbol *page, const struct symbol *after)
{
	const char *module = NULL;
	bool is_shared = false;

	for (const struct symbol *symbol = page; symbol < after; symbol++) {
		is_shared |= symbol->module != page->module;
		if (symbol->module && text_is(symbol->name, "init_module") &&
		    (!module || strcmp(symbol->module, module) < 0))
			module = symbol->module;
	}
	return is_shared ? module : NULL;
}

/* A livepatch's init code stays listed after it is freed, and the next module may get its page. */
static void drop_freed_init_code(struct symbol_builder *builder)
{
	struct symbol *symbols = builder->symbols.items;
	size_t count = builder->symbols.count, kept = 0;

	for (size_t first = 0, next = 0; first < count; first = next) {
		while (next < count && symbols[next].start / PAGE == symbols[first].start / PAGE)
			next++;
		const char *freed = freed_init_in(symbols + first, symbols + next);

		for (size_t i = first; i < next; i++)
			if (!freed || symbols[i].module != freed)
				symbols[kept++] = symbols[i];
	}
	builder->symbols.count = kept;
}

/* The owner of symbols that share an address: the kernel, or else the first tag by name. */
static const char *owner_of(const struct symbol *group, const struct symbol *after)
{
	const char *owner = group->module;

	while (owner && ++group < after)
		if (!group->module || strcmp(group->module, owner) < 0)
			owner = group->module;
	return owner;
}

/* Labels such as __indirect_thunk_end share the address of _etext, and name no more than it. */
static void demote_end_labels(struct symbol *group, const struct symbol *after)
{
	bool text_ends = false;

	for (const struct symbol *symbol = group; symbol < after; symbol++)
		text_ends |= is_end_of_text(symbol->name);
	for (struct symbol *symbol = group; text_ends && symbol < after; symbol++)
		if (ends_with(symbol->name, "_end"))
			symbol->kind = SYMBOL_MARKER;
}

/* Before a gap or another owner, a function gets the rest of its page and one more. */
static void limit_functions(struct symbol_builder *builder)
{
	struct symbol *symbols = builder->symbols.items;
	size_t count = builder->symbols.count;

	for (size_t first = 0, next; first < count; first = next) {
		uint64_t start = symbols[first].start;
		uint64_t limit = end_of_range((start - 1) & ~(uint64_t)(PAGE - 1), 2 * PAGE);

		next = symbol_builder_next_start(builder, first);
		if (next < count && symbols[next].start - start <= LARGEST_FUNCTION &&
		    owner_of(symbols + first, symbols + next) ==
			    owner_of(symbols + next,
				     symbols + symbol_builder_next_start(builder, next)))
			limit = symbols[next].start;
		if (next - first > 1)
			demote_end_labels(symbols + first, symbols + next);
		for (size_t i = first; i < next; i++)
			symbols[i].end = limit;
	}
}

static void measure_modules(struct kallsyms *kallsyms)
{
	struct symbol_run all = symbol_table_all(kallsyms->symbols);
	struct kallsyms_module *module = NULL;

	for (size_t i = 0; i < all.count; i++) {
		const struct symbol *symbol = &all.items[i];

		if (!symbol->module || symbol->kind != SYMBOL_FUNCTION)
			continue;
		if (!module || module->name != symbol->module)
			module = table_get_text(&kallsyms->modules, symbol->module);
		module->text_start = module->text_start ?: symbol->start;
		module->text_end = symbol->end;
		if (text_is(symbol->name, "init_module"))
			module->init_function = symbol->start;
	}
}

struct symrig_error *kallsyms_parse(const void *data, size_t size, struct kallsyms **out)
{
	OWNED(kallsyms_destroy) struct kallsyms *kallsyms = calloc(1, sizeof(*kallsyms));
	SCOPED(parser_deinit) struct parser parser = { .kallsyms = kallsyms };
	SCOPED(lines_deinit) struct lines lines = { 0 };

	TRY_ALLOC(kallsyms && symbol_builder_reserve(&parser.builder, size / SHORT_LINE));
	TRY(lines_init(&lines, data, size));
	for (struct line line; lines_next(&lines, &line);) {
		struct symrig_error *error = parse_line(&parser, line);

		if (error)
			return error_prefix(error, "line %zu", lines.number);
	}
	if (!kallsyms->hides_addresses && !kallsyms->shows_addresses)
		return error_create(ERROR_INVALID, "%s",
				    size ? "it lists no symbols" : "the file is empty");
	TRY(symbol_builder_sort(&parser.builder));
	drop_freed_init_code(&parser.builder);
	limit_functions(&parser.builder);
	TRY(symbol_table_create(&parser.builder, INNERMOST_WINS, &kallsyms->symbols));
	measure_modules(kallsyms);
	*out = TAKE(kallsyms);
	return NULL;
}

void kallsyms_destroy(struct kallsyms *kallsyms)
{
	if (!kallsyms)
		return;
	table_deinit(&kallsyms->modules);
	symbol_table_destroy(kallsyms->symbols);
	free(kallsyms);
}

const struct symbol_table *kallsyms_symbols(const struct kallsyms *kallsyms)
{
	return kallsyms->symbols;
}

bool kallsyms_is_restricted(const struct kallsyms *kallsyms)
{
	return !kallsyms->shows_addresses;
}

const struct kallsyms_module *kallsyms_module(const struct kallsyms *kallsyms, const char *name)
{
	return table_get_text(&kallsyms->modules, name);
}
