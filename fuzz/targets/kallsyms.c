/*
 * One text, as kallsyms and as /proc/modules. The order and the ends of its lines must not matter.
 * Covers: core/symbols/kallsyms.c core/symbols/modules.c core/symbols/fields.c base/lines.c
 */
#include "core/symbols/kallsyms.h"
#include "base/lines.h"
#include "base/tools/alloc.h"
#include "core/symbols/modules.h"
#include "fuzz/support/target.h"

static void reverse_lines(const uint8_t *data, size_t size, struct buffer *out)
{
	SCOPED(lines_deinit) struct lines lines = { 0 };
	SCOPED(vector_deinit) VECTOR(struct line) all = { 0 };

	REQUIRE(!lines_init(&lines, data, size));
	for (struct line line; lines_next(&lines, &line);)
		vector_add(&all, line);
	for (size_t i = all.count; i--;) {
		buffer_puts(out, "\r\n");
		buffer_append(out, all.items[i].text, all.items[i].length);
	}
}

static void require_same(struct symbol_run ours, struct symbol_run theirs)
{
	REQUIRE(ours.count == theirs.count);
	for (size_t i = 0; i < ours.count; i++) {
		const struct symbol *a = &ours.items[i], *b = &theirs.items[i];

		REQUIRE(a->start == b->start && a->end == b->end && text_is(a->name, b->name));
	}
}

static void read_kallsyms(const uint8_t *data, size_t size)
{
	OWNED(kallsyms_destroy) struct kallsyms *kallsyms = NULL;
	OWNED(kallsyms_destroy) struct kallsyms *reversed = NULL;
	SCOPED(buffer_deinit) struct buffer text = { 0 };

	if (refused(kallsyms_parse(data, size, &kallsyms)))
		return;

	struct symbol_run all = symbol_table_all(kallsyms_symbols(kallsyms));

	exercise_table(kallsyms_symbols(kallsyms));
	REQUIRE(kallsyms_is_restricted(kallsyms) == (all.count == 0));
	for (size_t i = 0; i < all.count; i++)
		REQUIRE(!all.items[i].module || kallsyms_module(kallsyms, all.items[i].module));
	reverse_lines(data, size, &text);
	REQUIRE(!kallsyms_parse(text.data, text.size, &reversed));
	require_same(all, symbol_table_all(kallsyms_symbols(reversed)));
}

static void read_modules(const uint8_t *data, size_t size)
{
	OWNED(module_list_destroy) struct module_list *list = NULL;
	size_t count;

	if (refused(module_list_parse(data, size, &list)))
		return;

	const struct loaded_module *modules = module_list_all(list, &count);

	for (size_t i = 0; i < count; i++)
		REQUIRE(module_list_find(list, modules[i].name));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	read_kallsyms(data, size);
	read_modules(data, size);
	return 0;
}
