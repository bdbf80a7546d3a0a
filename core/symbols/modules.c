#include "core/symbols/modules.h"

#include "base/table.h"
#include "base/vector.h"
#include "core/symbols/fields.h"

struct module_list {
	VECTOR(struct loaded_module) modules;
	struct table by_name;
	struct arena names;
};

static struct symrig_error *parse_line(struct module_list *list, struct line rest)
{
	enum {
		NAME,
		SIZE,
		USES,
		USERS,
		STATE,
		ADDRESS,
		FIELD_COUNT
	};
	struct line fields[FIELD_COUNT];
	struct loaded_module module;

	for (size_t i = 0; i < FIELD_COUNT; i++)
		fields[i] = next_field(&rest);
	if (!fields[NAME].length || fields[NAME].text[0] == '#')
		return NULL;
	if (!field_decimal(fields[SIZE], &module.size) ||
	    !field_address(fields[ADDRESS], &module.base))
		return error_create(ERROR_INVALID, "expected 'NAME SIZE USES USERS STATE ADDRESS'");
	module.name = field_module_name(fields[NAME], &list->names);
	TRY_ALLOC(module.name && vector_append(&list->modules, module));
	return NULL;
}

struct symrig_error *module_list_parse(const void *data, size_t size, struct module_list **out)
{
	OWNED(module_list_destroy) struct module_list *list = calloc(1, sizeof(*list));
	SCOPED(lines_deinit) struct lines lines = { 0 };

	TRY_ALLOC(list);
	TRY(lines_init(&lines, data, size));
	for (struct line line; lines_next(&lines, &line);)
		TRY(error_prefix(parse_line(list, line), "line %zu", lines.number));
	vector_each(module, &list->modules)
		TRY_ALLOC(table_put_text(&list->by_name, module->name, module));
	*out = TAKE(list);
	return NULL;
}

void module_list_destroy(struct module_list *list)
{
	if (!list)
		return;
	vector_deinit(&list->modules);
	table_deinit(&list->by_name);
	arena_deinit(&list->names);
	free(list);
}

const struct loaded_module *module_list_find(const struct module_list *list, const char *name)
{
	return table_get_text(&list->by_name, name);
}

const struct loaded_module *module_list_all(const struct module_list *list, size_t *count)
{
	*count = list->modules.count;
	return list->modules.items;
}
