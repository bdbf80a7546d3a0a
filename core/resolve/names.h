/* Readable names, without demangling twice. */
#pragma once

#include "core/resolve/resolver.h"

/* The readable name of one of the table's symbols. */
const char *names_of_symbol(struct resolver *resolver, const struct symbol_table *table,
			    const struct symbol *symbol);
/* `raw`, demangled if it is mangled and that is wanted. It must live as long as the resolver. */
const char *names_readable(struct resolver *resolver, const char *raw);
