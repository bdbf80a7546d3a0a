/* Collects symbols in any order, and turns them into a table. A zeroed builder is empty. */
#pragma once

#include "base/arena.h"
#include "base/vector.h"
#include "core/symbols/table.h"

enum overlap_rule {
	INNERMOST_WINS,
	LATER_WINS, /* and there are no aliases */
};

struct symbol_builder {
	VECTOR(struct symbol) symbols;
	struct arena strings;  /* every name and module tag must live here */
	bool follows_kallsyms; /* local labels inside a function name code too */
};

void symbol_builder_deinit(struct symbol_builder *builder);
/* Makes room, which costs nothing until it is used. False if memory ran out. */
MUST_USE bool symbol_builder_reserve(struct symbol_builder *builder, size_t count);
/* The `end` of a sizeless symbol is the furthest that it may reach. `order` is filled in. */
MUST_USE struct symrig_error *symbol_builder_add(struct symbol_builder *builder,
						 struct symbol symbol);
/* By start alone. */
MUST_USE struct symrig_error *symbol_builder_sort(struct symbol_builder *builder);
/* In a sorted builder, the index of the first symbol that starts above the one at `index`. */
size_t symbol_builder_next_start(const struct symbol_builder *builder, size_t index);
/* Sorts, gives sizeless symbols their ends, ranks aliases and drops repeats. */
MUST_USE struct symrig_error *symbol_builder_settle(struct symbol_builder *builder);
/* Moves everything into a new table, and leaves the builder empty. */
MUST_USE struct symrig_error *symbol_table_create(struct symbol_builder *builder,
						  enum overlap_rule rule,
						  struct symbol_table **out);

/* `start + size`, or the top of the address space. */
static inline uint64_t end_of_range(uint64_t start, uint64_t size)
{
	return size > UINT64_MAX - start ? UINT64_MAX : start + size;
}

/* What an assembler made up for its own use, such as ".L7", "$L3" or "L0" and a control byte. */
bool is_assembler_label(const char *name);

/* The kernel's linker script puts these just past its code, so they name none of it. */
static inline bool is_end_of_text(const char *name)
{
	return name[0] == '_' && name[1] == 'e' &&
	       (text_is(name, "_etext") || text_is(name, "_einittext"));
}

/* What the kernel is relocated and bounded by. They count even as absolute symbols. */
static inline bool is_kernel_landmark(const char *name)
{
	return text_is(name, "_text") || text_is(name, "_stext") || text_is(name, "_etext");
}
