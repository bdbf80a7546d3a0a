/*
 * An immutable table of symbols, sorted by address. Every symbol source ends in one.
 *
 * - Symbols with the same start and end are aliases, and a lookup gives the preferred one.
 * - A sizeless symbol reaches the next symbol, within its limit. It is an alias of a sized one
 *   that starts where it does. A program's local label inside a sized symbol covers nothing.
 * - Of nested symbols the innermost wins, and the outer one resumes after it.
 *
 * Symbols and their strings live as long as the table. docs/symbols.md has the rules in full.
 */
#pragma once

#include "base/error.h"

/* Both enums are in order of preference among aliases. */
enum __attribute__((packed)) symbol_kind {
	SYMBOL_FUNCTION,
	SYMBOL_OBJECT,
	SYMBOL_LABEL,
	SYMBOL_MARKER, /* ends the symbol before it and is found by name, but covers nothing */
};

enum __attribute__((packed)) symbol_binding {
	SYMBOL_GLOBAL,
	SYMBOL_LOCAL,
	SYMBOL_WEAK,
};

struct symbol {
	uint64_t start, end; /* equal if it covers nothing */
	const char *name;    /* as the source spells it, so not demangled */
	const char *module;  /* its tag in kallsyms, without the brackets, or NULL */
	uint32_t order;	     /* its place in the source */
	enum symbol_kind kind;
	enum symbol_binding binding;
	bool sized;	 /* the source gave its size; otherwise `end` is inferred */
	bool is_mangled; /* looks_mangled(name), without a look at it */
};

/* `tag` is a module's name, or NULL for the kernel and for programs. */
static inline bool symbol_has_tag(const struct symbol *symbol, const char *tag)
{
	return symbol->module == tag || (symbol->module && tag && text_is(symbol->module, tag));
}

/* Consecutive symbols of a table. */
struct symbol_run {
	const struct symbol *items;
	size_t count;
};

struct symbol_table;

void symbol_table_destroy(struct symbol_table *table);
DEFINE_OWNED(struct symbol_table, symbol_table_destroy)

/* The symbol that covers `address`, or NULL. */
const struct symbol *symbol_table_find(const struct symbol_table *table, uint64_t address);

/* A lookup in two halves. The first asks the CPU for the memory that the second needs. */
struct symbol_probe {
	const struct bucket *bucket; /* NULL if the address is below every symbol */
	uint32_t offset;	     /* from the bucket's start */
};

struct symbol_probe symbol_table_probe(const struct symbol_table *table, uint64_t address);
const struct symbol *symbol_table_find_probed(const struct symbol_table *table, uint64_t address,
					      struct symbol_probe probe);

/*
 * The symbol of that name and module (NULL for none), of any kind: a global one before a local
 * one, then the lowest. This scans the table, so keep the result.
 */
const struct symbol *symbol_table_find_name(const struct symbol_table *table, const char *name,
					    const char *module);
/* `symbol` and its aliases, the preferred one first. */
struct symbol_run symbol_table_aliases(const struct symbol_table *table,
				       const struct symbol *symbol);
/* The nearest symbols of any kind that start at or below `address`, and above it; or NULL. */
const struct symbol *symbol_table_before(const struct symbol_table *table, uint64_t address);
const struct symbol *symbol_table_after(const struct symbol_table *table, uint64_t address);
struct symbol_run symbol_table_all(const struct symbol_table *table);
