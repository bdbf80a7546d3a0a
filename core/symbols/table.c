#include "core/symbols/table.h"

#include "core/symbols/builder.h"
#include "core/symbols/pieces.h"

struct symbol_table {
	struct symbol_builder contents;
	enum overlap_rule rule;
	struct pieces pieces; /* so overlaps are decided once */
};

/* The symbols that have begun, as a heap with the winner on top. Ended ones leave from the top. */
struct sweep {
	struct symbol_table *table;
	const struct symbol *symbols;
	uint32_t *heap;
	size_t count;
};

static bool wins_over(const struct sweep *sweep, uint32_t a, uint32_t b)
{
	const struct symbol *symbols = sweep->symbols;

	if (sweep->table->rule == LATER_WINS)
		return symbols[a].order > symbols[b].order;
	return symbols[a].start == symbols[b].start ? a < b : a > b;
}

static void sweep_push(struct sweep *sweep, uint32_t symbol)
{
	size_t at = sweep->count++;

	for (; at && wins_over(sweep, symbol, sweep->heap[(at - 1) / 2]); at = (at - 1) / 2)
		sweep->heap[at] = sweep->heap[(at - 1) / 2];
	sweep->heap[at] = symbol;
}

static void sweep_pop(struct sweep *sweep)
{
	uint32_t *heap = sweep->heap, last = heap[--sweep->count];
	size_t at = 0;

	for (size_t child = 1; child < sweep->count; child = 2 * at + 1) {
		if (child + 1 < sweep->count && wins_over(sweep, heap[child + 1], heap[child]))
			child++;
		if (!wins_over(sweep, heap[child], last))
			break;
		heap[at] = heap[child];
		at = child;
	}
	heap[at] = last;
}

/* From `address` on, the winner owns the addresses. False if memory ran out. */
static bool sweep_cut(struct sweep *sweep, uint64_t address)
{
	return pieces_cut(&sweep->table->pieces, address, sweep->count ? sweep->heap[0] : NO_OWNER);
}

static bool sweep_to(struct sweep *sweep, uint64_t address)
{
	while (sweep->count && sweep->symbols[sweep->heap[0]].end <= address) {
		uint64_t end = sweep->symbols[sweep->heap[0]].end;

		while (sweep->count && sweep->symbols[sweep->heap[0]].end <= end)
			sweep_pop(sweep);
		if (!sweep_cut(sweep, end))
			return false;
	}
	return true;
}

static struct symrig_error *cut_into_pieces(struct symbol_table *table)
{
	struct symbol_run all = symbol_table_all(table);
	AUTO_FREE uint32_t *heap = calloc(all.count + 1, sizeof(*heap));
	struct sweep sweep = { .table = table, .symbols = all.items, .heap = heap };

	TRY_ALLOC(heap && pieces_reserve(&table->pieces, 2 * all.count));
	for (uint32_t i = 0; i < all.count; i++) {
		if (all.items[i].start == all.items[i].end)
			continue;
		TRY_ALLOC(sweep_to(&sweep, all.items[i].start));
		sweep_push(&sweep, i);
		TRY_ALLOC(sweep_cut(&sweep, all.items[i].start));
	}
	TRY_ALLOC(sweep_to(&sweep, UINT64_MAX) && pieces_index(&table->pieces));
	return NULL;
}

struct symrig_error *symbol_table_create(struct symbol_builder *builder, enum overlap_rule rule,
					 struct symbol_table **out)
{
	OWNED(symbol_table_destroy) struct symbol_table *table = calloc(1, sizeof(*table));

	TRY_ALLOC(table);
	TRY(rule == LATER_WINS ? symbol_builder_sort(builder) : symbol_builder_settle(builder));
	table->rule = rule;
	table->contents = *builder;
	*builder = (struct symbol_builder){ 0 };
	TRY(cut_into_pieces(table));
	*out = TAKE(table);
	return NULL;
}

void symbol_table_destroy(struct symbol_table *table)
{
	if (!table)
		return;
	symbol_builder_deinit(&table->contents);
	pieces_deinit(&table->pieces);
	free(table);
}

const struct symbol *symbol_table_find(const struct symbol_table *table, uint64_t address)
{
	return symbol_table_find_probed(table, address, symbol_table_probe(table, address));
}

struct symbol_probe symbol_table_probe(const struct symbol_table *table, uint64_t address)
{
	return pieces_probe(&table->pieces, address);
}

const struct symbol *symbol_table_find_probed(const struct symbol_table *table, uint64_t address,
					      struct symbol_probe probe)
{
	uint32_t owner = pieces_find(&table->pieces, address, probe);

	return owner == NO_OWNER ? NULL : &table->contents.symbols.items[owner];
}

/* Two letters rule out nearly all of a kernel's names, without a call. */
static inline bool is_named(const struct symbol *symbol, const char *name)
{
	return symbol->name[0] == name[0] &&
	       (!name[0] || (symbol->name[1] == name[1] && text_is(symbol->name, name)));
}

const struct symbol *symbol_table_find_name(const struct symbol_table *table, const char *name,
					    const char *module)
{
	const struct symbol *best = NULL;

	vector_each(symbol, &table->contents.symbols) {
		if (!is_named(symbol, name) || !text_is(symbol->module ?: "", module ?: ""))
			continue;
		if (symbol->binding == SYMBOL_GLOBAL)
			return symbol;
		best = best ?: symbol;
	}
	return best;
}

static bool are_aliases(const struct symbol_table *table, const struct symbol *a,
			const struct symbol *b)
{
	return table->rule != LATER_WINS && a->start == b->start && a->end == b->end;
}

struct symbol_run symbol_table_aliases(const struct symbol_table *table,
				       const struct symbol *symbol)
{
	struct symbol_run all = symbol_table_all(table);
	const struct symbol *first = symbol, *after = symbol + 1;

	while (first > all.items && are_aliases(table, first - 1, symbol))
		first--;
	while (after < all.items + all.count && are_aliases(table, after, symbol))
		after++;
	return (struct symbol_run){ first, (size_t)(after - first) };
}

static size_t count_starting_up_to(struct symbol_run all, uint64_t address)
{
	return PARTITION_POINT(i, all.count, all.items[i].start <= address);
}

const struct symbol *symbol_table_before(const struct symbol_table *table, uint64_t address)
{
	struct symbol_run all = symbol_table_all(table);
	size_t count = count_starting_up_to(all, address);

	if (!count)
		return NULL;

	uint64_t start = all.items[count - 1].start;

	return &all.items[start ? count_starting_up_to(all, start - 1) : 0];
}

const struct symbol *symbol_table_after(const struct symbol_table *table, uint64_t address)
{
	struct symbol_run all = symbol_table_all(table);
	size_t count = count_starting_up_to(all, address);

	return count < all.count ? &all.items[count] : NULL;
}

struct symbol_run symbol_table_all(const struct symbol_table *table)
{
	return (struct symbol_run){ table->contents.symbols.items, table->contents.symbols.count };
}
