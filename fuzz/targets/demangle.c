/*
 * One symbol name. libiberty gives the engines no coverage, so this looks for hangs and overflows
 * that get past our guards.
 * Covers: core/symbols/demangle.c
 */
#include "core/symbols/demangle.h"
#include "base/tools/alloc.h"
#include "fuzz/support/target.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	AUTO_FREE char *name = memcpy(must_calloc(size + 1, 1), data, size);
	SCOPED(buffer_deinit) struct buffer out = { 0 };
	bool demangled = demangle(name, &out);

	REQUIRE(demangled == (out.size > 0));
	REQUIRE(!demangled || looks_mangled(name));
	return 0;
}
