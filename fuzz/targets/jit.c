/*
 * One file, as a perf map and as a jitdump.
 * Covers: core/symbols/perf_map.c core/symbols/jitdump.c
 */
#include "core/io/cursor.h"
#include "core/symbols/jitdump.h"
#include "core/symbols/perf_map.h"
#include "fuzz/support/target.h"

#define SEARCHED_BYTES 512

static void check_code(const struct jit_code *code, uint64_t address, uint64_t time)
{
	if (!code)
		return;
	REQUIRE(code->symbol.start <= address && address < code->symbol.end && code->from <= time);
	touch_text(code->symbol.name);
	if (code->bytes)
		touch_bytes(code->bytes, (size_t)(code->symbol.end - code->symbol.start));
}

/* The addresses worth asking for are somewhere in the file, so each of its words is tried. */
static void read_jitdump(const uint8_t *data, size_t size)
{
	OWNED(jitdump_destroy) struct jitdump *dump = NULL;

	if (refused(jitdump_parse(data, size, &dump)))
		return;
	touch_bytes(jitdump_info(dump), sizeof(struct jitdump_info));
	for (size_t offset = 0; offset < MIN(size, SEARCHED_BYTES); offset++) {
		struct cursor word = cursor_over(data + offset, size - offset, data[0] == 'J');
		uint64_t address = cursor_u64(&word);
		const struct jit_code *last = jitdump_find(dump, address, UINT64_MAX);

		check_code(last, address, UINT64_MAX);
		check_code(jitdump_find_timeless(dump, address), address, UINT64_MAX);
		if (last)
			check_code(jitdump_find(dump, address, last->from - 1), address,
				   last->from - 1);
	}
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	OWNED(symbol_table_destroy) struct symbol_table *table = NULL;

	if (!refused(perf_map_parse(data, size, &table)))
		exercise_table(table);
	read_jitdump(data, size);
	return 0;
}
