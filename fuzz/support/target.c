#include "fuzz/support/target.h"

/* More lookups than these find nothing new, and slow a run down. */
#define MOST_SYMBOLS 64

bool refused(struct symrig_error *error)
{
	if (!error)
		return false;
	REQUIRE(strlen(error->message) > 0);
	error_destroy(error);
	return true;
}

void touch_text(const char *text)
{
	if (text)
		touch_bytes(text, strlen(text) + 1);
}

void touch_bytes(const void *bytes, size_t size)
{
	const volatile uint8_t *each = bytes;

	if (size) {
		(void)each[0];
		(void)each[size - 1];
	}
}

static bool covers(const struct symbol *symbol, uint64_t address)
{
	return symbol->start <= address && address < symbol->end;
}

static void look_up(const struct symbol_table *table, const struct symbol *near, uint64_t address)
{
	const struct symbol *found = symbol_table_find(table, address);
	const struct symbol *before = symbol_table_before(table, address);
	const struct symbol *after = symbol_table_after(table, address);

	REQUIRE(!before || before->start <= address);
	REQUIRE(!after || after->start > address);
	REQUIRE(found || !covers(near, address));
	if (!found)
		return;
	REQUIRE(covers(found, address) && found->kind != SYMBOL_MARKER);
	REQUIRE(symbol_table_aliases(table, found).items == found);
}

void exercise_table(const struct symbol_table *table)
{
	struct symbol_run all = symbol_table_all(table);

	for (size_t i = 1; i < all.count; i++)
		REQUIRE(all.items[i - 1].start <= all.items[i].start);
	for (size_t i = 0; i < all.count; i += 1 + all.count / MOST_SYMBOLS) {
		const struct symbol *symbol = &all.items[i];

		REQUIRE(symbol->start <= symbol->end);
		touch_text(symbol->name);
		touch_text(symbol->module);
		look_up(table, symbol, symbol->start - 1);
		look_up(table, symbol, symbol->start);
		look_up(table, symbol, symbol->end - 1);
		look_up(table, symbol, symbol->end);
	}
	if (all.count) {
		const struct symbol *last = &all.items[all.count - 1];

		REQUIRE(symbol_table_find_name(table, last->name, last->module));
	}
}
