#include "core/resolve/search/sizeless.h"

#define LONGEST_STARTUP_FUNCTION 64
#define JUMP_SIZE 5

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
	/* Each of these ends with its section, or where the next of them starts. */
	static const char *const bounded[] = { "_init", "_fini", "deregister_tm_clones",
					       "register_tm_clones", "__do_global_dtors_aux" };

	for (size_t i = 0; i < ARRAY_SIZE(bounded); i++)
		if (text_is(symbol->name, bounded[i]))
			return address - symbol->start < LONGEST_STARTUP_FUNCTION;
	/* The program's own code follows this one, which is at least a jump. */
	return text_is(symbol->name, "frame_dummy") && address - symbol->start < JUMP_SIZE;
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
