/* What kallsyms says of a module, and whether it speaks of the recorded load. */
#include <inttypes.h>

#include "core/resolve/kernel/kallsyms_copies.h"
#include "core/resolve/kernel/module.h"
#include "core/resolve/kernel/module_name.h"
#include "core/resolve/machine/build_id.h"
#include "core/resolve/machine/local.h"
#include "core/resolve/search/cache.h"

static bool is_function_of(const struct symbol *symbol, const struct kallsyms_module *lines)
{
	return symbol->module == lines->name && symbol->kind == SYMBOL_FUNCTION;
}

/*
 * The module's lasting code in an open copy, which starts at 0 if there is none. kallsyms also has
 * the init code while that runs, and for a livepatch ever after. It may lie below the rest.
 */
static struct kallsyms_module lines_of(const struct module_search *search,
				       const struct kallsyms_copy *copy)
{
	const struct kallsyms_module *all = kallsyms_module(copy->source->kallsyms, search->name);
	struct kallsyms_module lines = all ? *all : (struct kallsyms_module){ 0 };
	const struct symbol_table *table = kallsyms_symbols(copy->source->kallsyms);
	struct symbol_run symbols = symbol_table_all(table);
	uint64_t base = search->mapping->start;

	if (!lines.init_function || lines.init_function >= base)
		return lines;
	uint64_t below = lines.init_function;

	for (const struct symbol *symbol = symbol_table_after(table, below);
	     symbol && symbol < symbols.items + symbols.count && symbol->start < lines.text_end;
	     symbol++) {
		if (!is_function_of(symbol, &lines))
			continue;
		if (symbol->start < base) {
			below = symbol->start;
			continue;
		}
		/* Otherwise one piece of code runs across the base, and is of another load. */
		if (symbol->start == base || base - below > SMALLEST_PAGE)
			lines.text_start = symbol->start;
		break;
	}
	return lines;
}

/* Whether a later record loads another build, or an unknown one, of the module in its place. */
static bool is_replaced_later(const struct module_search *search)
{
	const struct mapping *mapping = search->mapping;

	vector_each(later, &search->machine->facts->kernel_mmaps) {
		if (later->time > mapping->time && later->start == mapping->start &&
		    module_has_name(later->path, search->name) &&
		    !(build_id_if_any(&later->build_id) &&
		      build_id_equal(&later->build_id, &mapping->build_id)))
			return true;
	}
	return false;
}

static bool is_at_listed_base(const struct module_search *search,
			      const struct kallsyms_module *lines, uint64_t base)
{
	uint64_t start = search->mapping->start;

	return base == start ||
	       (has_code_after_base(search) && base < start && lines->text_start == start);
}

static bool starts_at_mapping(const struct module_search *search,
			      const struct kallsyms_module *lines)
{
	const struct mapping *mapping = search->mapping;
	uint64_t end = align_up(mapping->start + 1, SMALLEST_PAGE);

	if (has_code_after_base(search) && mapping->start % SMALLEST_PAGE)
		end = mapping->start + 1;
	return lines->text_start >= mapping->start && lines->text_start < end;
}

/* NULL if there is none. What lies beside a guest's kallsyms may well be the host's. */
static const struct source *list_beside(struct machine *machine, const struct kallsyms_copy *copy)
{
	const struct machine_kernel *kernel = machine->kernel;

	if (machine_is_guest(machine) && copy->place.path == kernel->kallsyms.path)
		return kernel->modules.path ? source_load(machine->store, SYMRIG_SOURCE_MODULE_LIST,
							  kernel->modules)
					    : NULL;
	return source_load(machine->store, SYMRIG_SOURCE_MODULE_LIST,
			   place_beside(machine->store, copy->place, "modules"));
}

/* The module's line in the `modules` beside the copy, or NULL. */
static const struct loaded_module *find_listed(const struct module_search *search,
					       const struct kallsyms_copy *copy)
{
	const struct source *list = list_beside(search->machine, copy);

	if (!list)
		return NULL;
	const struct loaded_module *listed =
		list->failure ? NULL : module_list_find(list->modules, search->name);

	if (list->failure && list->failure_kind != ERROR_NOT_FOUND)
		store_warn(search->machine->store, "%s: not used: %s", list->path,
			   source_failure_cause(list));
	/* A list that was saved at another time than kallsyms says nothing about it. */
	if (!listed || !listed->base ||
	    lines_of(search, copy).text_start - listed->base >= listed->size)
		return NULL;
	return listed;
}

/* Where the copy has the module if that is not where it was recorded, or else 0. */
static uint64_t other_base(const struct module_search *search, const struct kallsyms_copy *copy)
{
	struct kallsyms_module lines = lines_of(search, copy);
	const struct loaded_module *listed = find_listed(search, copy);

	if (!listed)
		return starts_at_mapping(search, &lines) ? 0 : lines.text_start;
	return is_at_listed_base(search, &lines, listed->base) ? 0 : listed->base;
}

/* Only the running kernel tells which build of a module its kallsyms lists. */
static enum likeness compare_build(const struct module_search *search,
				   const struct kallsyms_copy *copy)
{
	return copy->is_live ? local_runs_module(search->machine, search->name, search->binding.id)
			     : LIKENESS_UNKNOWN;
}

/* Why an open copy of kallsyms is of another load of the module, or NULL. */
static const char *why_stale(const struct module_search *search, const struct kallsyms_copy *copy)
{
	struct store *store = search->binding.store;

	if (copy->relocation->slide)
		return "it is of another boot, and modules don't move with the kernel";
	if (is_replaced_later(search))
		return store_printf(store, "%s was loaded again later in the recording",
				    search->name);
	if (compare_build(search, copy) == LIKENESS_DIFFERENT)
		return store_printf(store, "another build of %s is loaded now", search->name);
	uint64_t base = other_base(search, copy);

	if (!base)
		return NULL;
	return store_printf(store, "it has %s at %" PRIx64 ", but %" PRIx64 " was recorded",
			    search->name, base, search->mapping->start);
}

/* False, with the cause in the trail, if the copy is visibly not of the recorded load. */
static bool check_copy(struct module_search *search, struct kallsyms_copy *copy,
		       bool only_other_builds)
{
	struct binding *binding = &search->binding;
	const char *stale;

	if (!kallsyms_copy_open(search->machine, binding, copy))
		return false;
	if (!lines_of(search, copy).text_start)
		binding_refuse(binding, SYMRIG_SOURCE_KALLSYMS, copy->source, SYMRIG_NO_FILE,
			       "it lists no function of %s", search->name);
	else if (only_other_builds && compare_build(search, copy) != LIKENESS_SAME)
		binding_refuse(binding, SYMRIG_SOURCE_KALLSYMS, copy->source, SYMRIG_STALE,
			       "%s was rebuilt, and this may be the other build", search->name);
	else if ((stale = why_stale(search, copy)))
		binding_refuse(binding, SYMRIG_SOURCE_KALLSYMS, copy->source, SYMRIG_STALE, "%s",
			       stale);
	else
		return true;
	return false;
}

static bool has_function(const struct kallsyms_copy *copy, const char *name, uint64_t start)
{
	const struct symbol_table *table = kallsyms_symbols(copy->source->kallsyms);
	const struct symbol *found = symbol_table_find(table, start);
	struct symbol_run aliases =
		found ? symbol_table_aliases(table, found) : (struct symbol_run){ 0 };

	for (size_t i = 0; i < aliases.count; i++)
		if (found->start == start && text_is(aliases.items[i].name, name))
			return true;
	return false;
}

static bool lists_all_of(const struct module_search *search, const struct kallsyms_copy *copy,
			 const struct kallsyms_copy *other)
{
	struct kallsyms_module lines = lines_of(search, other);
	const struct symbol_table *theirs = kallsyms_symbols(other->source->kallsyms);
	struct symbol_run all = symbol_table_all(theirs);

	for (const struct symbol *symbol = symbol_table_after(theirs, lines.text_start - 1);
	     symbol < all.items + all.count &&
	     symbol->start < MIN(lines.text_end, search->mapping->end);
	     symbol++)
		if (is_function_of(symbol, &lines) &&
		    !has_function(copy, symbol->name, symbol->start))
			return false;
	return true;
}

static bool take_copy(struct module_search *search, const struct kallsyms_copy *copy)
{
	if (find_listed(search, copy))
		binding_take(&search->binding, SYMRIG_SOURCE_MODULE_LIST,
			     list_beside(search->machine, copy),
			     "it has the module at the recorded address");
	kallsyms_copy_take(&search->binding, copy,
			   "it has the kernel and the module at their recorded addresses");
	const struct kallsyms_module *listed =
		kallsyms_module(copy->source->kallsyms, search->name);

	/* The symbols' own string compares by its address. */
	search->binding.tag = listed ? listed->name : search->name;
	return true;
}

/*
 * Two copies of one boot differ if the module was rebuilt and loaded in the same place. The cached
 * one is as old as the kernel's first recording, so either may be the wrong one.
 */
static bool settle_dispute(struct module_search *search, const struct kallsyms_copy *first,
			   const struct kallsyms_copy *rival)
{
	if (first->place.given) {
		store_warn(search->machine->store,
			   "%s: used as asked, but %s lists another build of %s in the same place",
			   first->source->path, rival->source->path, search->name);
		return take_copy(search, first);
	}
	binding_refuse(&search->binding, SYMRIG_SOURCE_KALLSYMS, first->source, SYMRIG_STALE,
		       "%s lists another build of %s in the same place: choose with --kallsyms",
		       rival->source->path, search->name);
	return false;
}

static void list_copies(const struct module_search *search, kallsyms_copy_list *copies)
{
	struct machine *machine = search->machine;
	struct kallsyms_copy cached = { .origin = "it is cached under the module's build-id",
					.is_of_its_time = true };

	if (search->binding.id)
		cached.place =
			cache_place(machine, search->binding.id, search->mapping->path, "kallsyms");
	if (cached.place.path)
		store_allocated(machine->store, vector_append(copies, cached));
	kallsyms_copies_list(machine, copies);
}

bool module_kallsyms_bind(struct module_search *search)
{
	SCOPED(vector_deinit) kallsyms_copy_list copies = { 0 };
	bool only_other_builds = search->binding.refusal == SYMRIG_BUILD_ID_MISMATCH;
	const struct kallsyms_copy *first = NULL, *rival = NULL;

	list_copies(search, &copies);
	vector_each(copy, &copies) {
		if (!check_copy(search, copy, only_other_builds))
			continue;
		if ((copy->is_of_its_time && !first) ||
		    compare_build(search, copy) == LIKENESS_SAME)
			return take_copy(search, copy);
		if (!first)
			first = copy;
		else if (!lists_all_of(search, first, copy) || !lists_all_of(search, copy, first))
			rival = copy;
	}
	return rival ? settle_dispute(search, first, rival) : first && take_copy(search, first);
}

/* The first of the file's functions that the copy lacks if the code is at `base`, or NULL. */
static const struct symbol *first_unlisted(const struct module_search *search,
					   const struct kallsyms_copy *copy, uint64_t base)
{
	struct symbol_run own = symbol_table_all(search->binding.symbols);

	for (size_t i = 0; i < own.count; i++)
		if (own.items[i].kind == SYMBOL_FUNCTION &&
		    !has_function(copy, own.items[i].name, base + own.items[i].start))
			return &own.items[i];
	return NULL;
}

/* A loader moves functions, but it does not rename them. */
static bool lists_names_of_file(const struct module_search *search,
				const struct kallsyms_copy *copy)
{
	struct kallsyms_module lines = lines_of(search, copy);
	struct symbol_run listed = symbol_table_all(kallsyms_symbols(copy->source->kallsyms));
	struct symbol_run own = symbol_table_all(search->binding.symbols);
	SCOPED(table_deinit) struct table names = { 0 };

	for (size_t i = 0; i < listed.count; i++)
		if (is_function_of(&listed.items[i], &lines))
			store_allocated(search->machine->store,
					table_put_text(&names, listed.items[i].name, &names));
	for (size_t i = 0; i < own.count; i++)
		if (own.items[i].kind == SYMBOL_FUNCTION &&
		    !table_get_text(&names, own.items[i].name))
			return false;
	return true;
}

static enum code_search find_code_in(struct module_search *search, const struct kallsyms_copy *copy)
{
	struct binding *binding = &search->binding;
	const struct elf_file *file = binding->binary->elf;
	const struct symbol *first = symbol_table_all(binding->symbols).items;
	uint64_t base = lines_of(search, copy).text_start - first->start;
	const struct symbol *unlisted = first_unlisted(search, copy, base);

	/* Later sections also move with the padding that the loader gives them. */
	if (unlisted)
		return elf_file_section_at(file, unlisted->start) ==
					       elf_file_section_at(file, first->start) ||
				       !lists_names_of_file(search, copy)
			       ? CODE_OF_OTHER_BUILD
			       : CODE_LAID_OUT_OTHERWISE;
	if (base > binding->shift) {
		binding->shift = base;
		binding_take(binding, SYMRIG_SOURCE_KALLSYMS, copy->source,
			     "it shows where the module's code starts");
	}
	return CODE_FOUND;
}

enum code_search module_kallsyms_find_code(struct module_search *search)
{
	SCOPED(vector_deinit) kallsyms_copy_list copies = { 0 };
	enum code_search best = CODE_NOT_FOUND;

	list_copies(search, &copies);
	vector_each(copy, &copies) {
		if (best == CODE_FOUND)
			break;
		if (kallsyms_copy_open(search->machine, &search->binding, copy) &&
		    lines_of(search, copy).text_start && !why_stale(search, copy))
			best = MAX(best, find_code_in(search, copy));
	}
	return best;
}
