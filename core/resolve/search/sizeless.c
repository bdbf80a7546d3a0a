#include "core/resolve/search/sizeless.h"

bool lists_local_functions(const struct symbol_table *symbols)
{
	struct symbol_run all = symbol_table_all(symbols);

	for (size_t i = 0; i < all.count; i++)
		if (all.items[i].kind == SYMBOL_FUNCTION && all.items[i].binding == SYMBOL_LOCAL)
			return true;
	return false;
}

bool is_startup_code(const struct symbol *symbol, uint64_t address)
{
	static const struct {
		const char *name;
		uint64_t size; /* within which no other function lies */
	} known[] = {
		/* Each of these ends with its section, or where the next of them starts. */
		{ "_init", 64 },
		{ "_fini", 64 },
		{ "deregister_tm_clones", 64 },
		{ "register_tm_clones", 64 },
		{ "__do_global_dtors_aux", 64 },
		/* Other code follows these, which are at least a jump, or the loader's first calls.
		 */
		{ "frame_dummy", 5 },
		{ "_start", 8 },
		{ "_dl_start_user", 48 },
	};

	for (size_t i = 0; i < ARRAY_SIZE(known); i++)
		if (text_is(symbol->name, known[i].name))
			return address - symbol->start < known[i].size;
	return false;
}

enum symrig_status sizeless_status(const struct binding *binding, const struct symbol *symbol,
				   uint64_t address)
{
	uint64_t function;

	if (!binding->binary || address == symbol->start)
		return binding->trust;
	if (!elf_file_function_start(binding->binary->elf, address, &function))
		return binding->lists_locals ? binding->trust : SYMRIG_UNVERIFIED;
	if (function <= symbol->start)
		return binding->trust;
	/* One routine in assembly may have several entries in .eh_frame, and only one symbol. */
	return binding->lists_locals ? SYMRIG_UNVERIFIED : SYMRIG_NO_SYMBOL;
}
