/*
 * Names for PLT stubs. A stub is paired with its relocation by the GOT slot that it jumps through,
 * since neither the order of the relocations nor the size of a stub can be relied on.
 */
#pragma once

#include "core/elf/file.h"
#include "core/symbols/builder.h"

/* Adds "name@plt" for each stub. `ifuncs` names the ifunc that each resolver function serves. */
MUST_USE struct symrig_error *plt_add_symbols(const struct elf_file *file,
					      const struct symbol_table *ifuncs,
					      struct symbol_builder *builder);
