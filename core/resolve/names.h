/* From an address to a readable name, without searching or demangling twice. */
#pragma once

#include "core/resolve/resolver.h"

/* symbol_table_find, with the symbol's readable name. */
const struct symbol *names_find(struct resolver *resolver, const struct symbol_table *table,
				uint64_t address, const char **name);
/* `raw`, demangled if it is mangled and that is wanted. It must live as long as the resolver. */
const char *names_readable(struct resolver *resolver, const char *raw);
