#include "core/symbols/builder.h"

#include "base/pages.h"
#include "core/symbols/demangle.h"

#define MAX_SYMBOLS (1u << 26)

void symbol_builder_deinit(struct symbol_builder *builder)
{
	vector_deinit(&builder->symbols);
	arena_deinit(&builder->strings);
}

bool symbol_builder_reserve(struct symbol_builder *builder, size_t count)
{
	count = MIN(count, MAX_SYMBOLS);
	if (!builder->symbols.items &&
	    (builder->symbols.items = pages_alloc(count * sizeof(struct symbol))))
		builder->symbols.capacity = count;
	return vector_reserve(&builder->symbols, count);
}

struct symrig_error *symbol_builder_add(struct symbol_builder *builder, struct symbol symbol)
{
	if (builder->symbols.count == MAX_SYMBOLS)
		return error_create(ERROR_LIMIT, "more than %u symbols", MAX_SYMBOLS);
	symbol.is_mangled = looks_mangled(symbol.name);
	symbol.order = (uint32_t)builder->symbols.count;
	TRY_ALLOC(vector_append(&builder->symbols, symbol));
	return NULL;
}

bool is_assembler_label(const char *name)
{
	/* arm64 links parts of its kernel with "__" and a prefix on every symbol. */
	static const char *const prefixes[] = { "kvm_nvhe_", "efistub_", "pi_" };

	if (name[0] == 'L') {
		char mark = name[1 + strspn(name + 1, "0123456789")];

		return mark == '\1' || mark == '\2';
	}
	for (size_t i = 0; name[0] == '_' && name[1] == '_' && i < ARRAY_SIZE(prefixes); i++) {
		if (name[2] != prefixes[i][0] || name[3] != prefixes[i][1] ||
		    !starts_with(name + 2, prefixes[i]))
			continue;
		name += 2 + strlen(prefixes[i]);
		return name[0] == '$' || starts_with(name, ".L");
	}
	return (name[0] == '.' || name[0] == '$') && name[1] == 'L';
}

struct sort_key {
	uint64_t start;
	size_t index;
};

/* A radix sort that skips the bytes in which no two keys differ. Returns the sorted half. */
static const struct sort_key *sort_keys(struct sort_key *keys, struct sort_key *spare, size_t count)
{
	uint64_t differing = 0;

	for (size_t i = 1; i < count; i++)
		differing |= keys[i].start ^ keys[0].start;
	for (unsigned int shift = 0; shift < 64; shift += 8) {
		size_t place[257] = { 0 };
		struct sort_key *sorted = spare;

		if (!(uint8_t)(differing >> shift))
			continue;
		for (size_t i = 0; i < count; i++)
			place[(uint8_t)(keys[i].start >> shift) + 1]++;
		for (size_t digit = 1; digit < 256; digit++)
			place[digit] += place[digit - 1];
		for (size_t i = 0; i < count; i++)
			sorted[place[(uint8_t)(keys[i].start >> shift)]++] = keys[i];
		spare = keys;
		keys = sorted;
	}
	return keys;
}

/* kallsyms is sorted but for its modules, so only what follows the sorted part is sorted anew. */
struct symrig_error *symbol_builder_sort(struct symbol_builder *builder)
{
	struct symbol *symbols = builder->symbols.items;
	size_t count = builder->symbols.count, head = 1;

	while (head < count && symbols[head - 1].start <= symbols[head].start)
		head++;
	if (head >= count)
		return NULL;

	size_t tail = count - head;
	AUTO_FREE struct sort_key *keys = calloc(tail, 2 * sizeof(*keys));
	AUTO_FREE struct symbol *unsorted = calloc(tail, sizeof(*unsorted));

	TRY_ALLOC(keys && unsorted);
	for (size_t i = 0; i < tail; i++) {
		unsorted[i] = symbols[head + i];
		keys[i] = (struct sort_key){ unsorted[i].start, i };
	}
	const struct sort_key *sorted = sort_keys(keys, keys + tail, tail);

	while (tail) {
		if (head && symbols[head - 1].start > sorted[tail - 1].start)
			symbols[--count] = symbols[--head];
		else
			symbols[--count] = unsorted[sorted[--tail].index];
	}
	return NULL;
}

size_t symbol_builder_next_start(const struct symbol_builder *builder, size_t index)
{
	uint64_t start = builder->symbols.items[index].start;

	while (index < builder->symbols.count && builder->symbols.items[index].start == start)
		index++;
	return index;
}

/* The last steps compare the text, so that the order of the source never matters. */
static int compare_names(const struct symbol *a, const struct symbol *b)
{
	return COMPARE(!!strchr(a->name, '@'), !!strchr(b->name, '@')) ?:
	       COMPARE(a->binding, b->binding) ?:
	       COMPARE(strspn(a->name, "_"), strspn(b->name, "_")) ?:
	       COMPARE(strlen(b->name), strlen(a->name)) ?:
	       strcmp(a->name, b->name) ?:
	       strcmp(a->module ?: "", b->module ?: "");
}

/* Among symbols of one start: the innermost first, the empty ones last, aliases by rank. */
static int compare_at_one_start(const void *left, const void *right)
{
	const struct symbol *a = left, *b = right;

	if (a->end != b->end)
		return COMPARE(a->end - a->start - 1, b->end - b->start - 1);
	if (a->sized != b->sized)
		return a->sized ? -1 : 1;
	return COMPARE(a->kind, b->kind) ?: compare_names(a, b);
}

/* Whether a sizeless symbol is a way into the sized one around it, with a name of its own. */
static bool is_entry_point(const struct symbol_builder *builder, const struct symbol *symbol)
{
	return symbol->kind == SYMBOL_FUNCTION ||
	       (symbol->kind == SYMBOL_LABEL &&
		(symbol->binding != SYMBOL_LOCAL || builder->follows_kallsyms));
}

/*
 * `covered` is where the sized symbols that start lower end, and `next` is the next start.
 * Returns `covered` for the next group.
 */
static uint64_t settle_ends(const struct symbol_builder *builder, struct symbol *group,
			    size_t count, uint64_t covered, uint64_t next)
{
	uint64_t start = group->start, innermost = 0, outermost = covered;
	bool is_inside = covered > start;
	uint64_t reach = is_inside ? MIN(next, covered) : next;

	for (const struct symbol *symbol = group; symbol < group + count; symbol++) {
		if (!symbol->sized || symbol->kind == SYMBOL_MARKER || symbol->end == start)
			continue;
		innermost = innermost ? MIN(innermost, symbol->end) : symbol->end;
		outermost = MAX(outermost, symbol->end);
	}
	for (struct symbol *symbol = group; symbol < group + count; symbol++) {
		bool is_hidden = !symbol->sized && !innermost && is_inside &&
				 !is_entry_point(builder, symbol);

		if (symbol->kind == SYMBOL_MARKER || symbol->end <= start || is_hidden)
			symbol->end = start;
		else if (!symbol->sized)
			symbol->end = innermost ?: MIN(symbol->end, reach);
	}
	return outermost;
}

static bool is_repeat(const struct symbol *a, const struct symbol *b)
{
	return a->start == b->start && compare_at_one_start(a, b) == 0;
}

struct symrig_error *symbol_builder_settle(struct symbol_builder *builder)
{
	struct symbol *symbols = builder->symbols.items;
	size_t count = builder->symbols.count, kept = 0;
	uint64_t covered = 0;

	TRY(symbol_builder_sort(builder));
	for (size_t first = 0, next; first < count; first = next) {
		next = symbol_builder_next_start(builder, first);
		covered = settle_ends(builder, symbols + first, next - first, covered,
				      next < count ? symbols[next].start : UINT64_MAX);
		if (next - first > 1)
			qsort(symbols + first, next - first, sizeof(*symbols),
			      compare_at_one_start);
		for (size_t i = first; i < next; i++)
			if (!kept || !is_repeat(&symbols[kept - 1], &symbols[i]))
				symbols[kept++] = symbols[i];
	}
	builder->symbols.count = kept;
	return NULL;
}
