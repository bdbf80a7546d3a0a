#include "core/resolve/names.h"

#include "core/symbols/demangle.h"

static const char *demangle_anew(struct resolver *resolver, const char *raw)
{
	SCOPED(buffer_deinit) struct buffer text = { 0 };

#ifndef HAVE_LIBIBERTY
	resolver_warn(resolver,
		      "C++ and Rust names stay mangled: install libiberty-dev and build again");
#endif
	if (demangle(raw, &text) && resolver_allocated(resolver, !text.failed))
		return resolver_printf(resolver, "%s", buffer_text(&text));
	return raw;
}

const char *names_readable(struct resolver *resolver, const char *raw)
{
	if (!resolver->demangles || !looks_mangled(raw))
		return raw;
	const char *name = table_get(&resolver->demangled, (uintptr_t)raw);

	if (!name) {
		name = demangle_anew(resolver, raw);
		resolver_allocated(resolver,
				   table_put(&resolver->demangled, (uintptr_t)raw, (void *)name));
	}
	return name;
}

const char *names_of_symbol(struct resolver *resolver, const struct symbol_table *table,
			    const struct symbol *symbol)
{
	if (!symbol->is_mangled || !resolver->demangles)
		return symbol->name;
	struct symbol_run all = symbol_table_all(table);
	const char **names = table_get(&resolver->names, (uintptr_t)table);

	if (!names) {
		names = calloc(all.count, sizeof(*names));
		if (!resolver_allocated(resolver, names && table_put(&resolver->names,
								     (uintptr_t)table, names))) {
			free(names);
			return symbol->name;
		}
	}
	const char **name = &names[symbol - all.items];

	if (!*name)
		*name = names_readable(resolver, symbol->name);
	return *name;
}
