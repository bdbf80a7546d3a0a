#include "core/resolve/store/names.h"

#include "core/symbols/demangle.h"

static const char *demangle_anew(struct store *store, const char *raw)
{
	SCOPED(buffer_deinit) struct buffer text = { 0 };

#ifndef HAVE_LIBIBERTY
	store_warn(store, "C++ and Rust names stay mangled: install libiberty-dev and build again");
#endif
	if (demangle(raw, &text) && store_allocated(store, !text.failed))
		return store_printf(store, "%s", buffer_text(&text));
	return raw;
}

const char *names_readable(struct store *store, const char *raw)
{
	if (!store->demangles || !looks_mangled(raw))
		return raw;
	const char *name = table_get(&store->demangled, (uintptr_t)raw);

	if (!name) {
		name = demangle_anew(store, raw);
		store_allocated(store, table_put(&store->demangled, (uintptr_t)raw, (void *)name));
	}
	return name;
}

const char *names_of_mangled(struct store *store, const struct symbol_table *table,
			     const struct symbol *symbol)
{
	struct symbol_run all = symbol_table_all(table);
	const char **names = table_get(&store->names, (uintptr_t)table);

	if (!names) {
		names = calloc(all.count, sizeof(*names));
		if (!store_allocated(store,
				     names && table_put(&store->names, (uintptr_t)table, names))) {
			free(names);
			return symbol->name;
		}
	}
	const char **name = &names[symbol - all.items];

	if (!*name)
		*name = names_readable(store, symbol->name);
	return *name;
}
