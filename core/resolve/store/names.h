/* Readable names, without demangling twice. */
#pragma once

#include "core/resolve/store/store.h"
#include "core/symbols/table.h"

const char *names_of_mangled(struct store *store, const struct symbol_table *table,
			     const struct symbol *symbol);

/* The readable name of one of the table's symbols. */
static inline const char *names_of_symbol(struct store *store, const struct symbol_table *table,
					  const struct symbol *symbol)
{
	return symbol->is_mangled && store->demangles ? names_of_mangled(store, table, symbol)
						      : symbol->name;
}

/* `raw`, demangled if it is mangled and that is wanted. It must live as long as the store. */
const char *names_readable(struct store *store, const char *raw);
