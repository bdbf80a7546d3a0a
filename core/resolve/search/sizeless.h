/* How far to believe a symbol of an ELF file that has no size. */
#pragma once

#include "core/resolve/store/binding.h"

/* Whether the table has the file's local functions, which stripping removes first. */
bool lists_local_functions(const struct symbol_table *symbols);
/* Whether it is the C runtime's own code. That has no sizes, no CFI and no DWARF. */
bool is_startup_code(const struct symbol *symbol, uint64_t address);
/* The status of the symbol's name at an address that it reaches. It may be SYMRIG_NO_SYMBOL. */
enum symrig_status sizeless_status(const struct binding *binding, const struct symbol *symbol,
				   uint64_t address);
