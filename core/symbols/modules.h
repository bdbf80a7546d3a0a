/* /proc/modules: which modules were loaded, and where. */
#pragma once

#include "base/error.h"

struct loaded_module {
	const char *name; /* with underscores, never dashes */
	uint64_t base;	  /* 0 if hidden by kptr_restrict */
	uint64_t size;	  /* of all its parts, which need not be adjacent */
};

struct module_list;

/* Keeps no pointer to `data`. Errors name the line. */
MUST_USE struct symrig_error *module_list_parse(const void *data, size_t size,
						struct module_list **out);
void module_list_destroy(struct module_list *list);
DEFINE_OWNED(struct module_list, module_list_destroy)

const struct loaded_module *module_list_find(const struct module_list *list, const char *name);
/* In the file's order. */
const struct loaded_module *module_list_all(const struct module_list *list, size_t *count);
