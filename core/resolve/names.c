#include "core/resolve/names.h"

#include "core/symbols/demangle.h"

#define RECENT_BITS 14
/* A small recording is done before the memory for recent names would pay for itself. */
#define LOOKUPS_BEFORE_REMEMBERING 1024

struct recent_name {
	const struct symbol_table *table;
	uint64_t address;
	const struct symbol *symbol;
	const char *name;
};

static const char *demangle_anew(struct resolver *resolver, const char *raw)
{
	SCOPED(buffer_deinit) struct buffer text = { 0 };

#ifndef HAVE_LIBIBERTY
	resolver_warn(resolver, "C++ and Rust names stay mangled: built without libiberty");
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

static struct recent_name *recent_slot(struct resolver *resolver, const struct symbol_table *table,
				       uint64_t address)
{
	uint64_t hash = (address + (uintptr_t)table) * 0x9e3779b97f4a7c15;

	if (++resolver->lookup_count == LOOKUPS_BEFORE_REMEMBERING)
		resolver->recent_names = calloc(1 << RECENT_BITS, sizeof(struct recent_name));
	return resolver->recent_names ? &resolver->recent_names[hash >> (64 - RECENT_BITS)] : NULL;
}

const struct symbol *names_find(struct resolver *resolver, const struct symbol_table *table,
				uint64_t address, const char **name)
{
	struct recent_name *slot = recent_slot(resolver, table, address);

	if (slot && slot->table == table && slot->address == address) {
		*name = slot->name;
		return slot->symbol;
	}
	const struct symbol *symbol = symbol_table_find(table, address);

	*name = symbol ? names_readable(resolver, symbol->name) : NULL;
	if (slot)
		*slot = (struct recent_name){ table, address, symbol, *name };
	return symbol;
}
