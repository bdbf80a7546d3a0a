#include "core/resolve/kernel/module.h"

#include <inttypes.h>

#include "core/resolve/kernel/kallsyms_copies.h"
#include "core/resolve/kernel/module_files.h"
#include "core/resolve/kernel/module_name.h"
#include "core/resolve/sources/build_id.h"
#include "core/resolve/sources/cache.h"
#include "core/resolve/sources/machine.h"

#define SMALLEST_PAGE 4096

struct module_search {
	struct resolver *resolver;
	const struct mapping *mapping;
	const char *name;
	struct binding binding;
};

/* The header and the mapping may spell one module differently. */
static void find_id(struct module_search *search)
{
	if (build_id_of_mapping(search->resolver, &search->binding, search->mapping))
		return;
	vector_each(entry, &search->resolver->facts->files)
		if (entry->mode == CPU_MODE_KERNEL &&
		    (entry->path[0] == '[' || module_file_suffix(entry->path)) &&
		    module_has_name(entry->path, search->name))
			build_id_consider(&search->binding, &entry->build_id);
}

/* Whether a later record loads another build, or an unknown one, of the module in its place. */
static bool is_replaced_later(const struct module_search *search)
{
	const struct mapping *mapping = search->mapping;

	vector_each(later, &search->resolver->facts->kernel_mmaps) {
		if (later->time > mapping->time && later->start == mapping->start &&
		    module_has_name(later->path, search->name) &&
		    !(build_id_if_any(&later->build_id) &&
		      build_id_equal(&later->build_id, &mapping->build_id)))
			return true;
	}
	return false;
}

/* On s390 the code follows a GOT and a PLT, and perf may record the start of either. */
static bool has_code_after_base(const struct module_search *search)
{
	return starts_with(search->resolver->facts->arch, "s390");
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

/* Where the copy has the module if that is not where it was recorded, or else 0. */
static uint64_t other_base(struct module_search *search, const struct kallsyms_copy *copy,
			   const struct kallsyms_module *lines)
{
	struct resolver *resolver = search->resolver;
	const struct source *list = source_load(resolver, SYMRIG_SOURCE_MODULE_LIST,
						place_beside(resolver, copy->place, "modules"));
	const struct loaded_module *listed =
		list->failure ? NULL : module_list_find(list->modules, search->name);

	if (list->failure && list->failure_kind != ERROR_NOT_FOUND)
		resolver_warn(resolver, "%s: not used: %s", list->path, source_failure_cause(list));
	/* A list that was saved at another time than kallsyms says nothing about it. */
	if (!listed || !listed->base || lines->text_start - listed->base >= listed->size)
		return starts_at_mapping(search, lines) ? 0 : lines->text_start;
	if (!is_at_listed_base(search, lines, listed->base))
		return listed->base;
	binding_take(resolver, &search->binding, SYMRIG_SOURCE_MODULE_LIST, list,
		     "it has the module at the recorded address");
	return 0;
}

/* Why an open copy of kallsyms is of another load of the module, or NULL. */
static const char *why_stale(struct module_search *search, const struct kallsyms_copy *copy,
			     const struct kallsyms_module *lines)
{
	struct resolver *resolver = search->resolver;

	if (copy->relocation->slide)
		return "it is of another boot, and modules don't move with the kernel";
	if (is_replaced_later(search))
		return resolver_printf(resolver, "%s was loaded again later in the recording",
				       search->name);
	if (copy->is_live &&
	    machine_runs_module(resolver, search->name, search->binding.id) == LIKENESS_DIFFERENT)
		return resolver_printf(resolver, "another build of %s is loaded now", search->name);
	uint64_t base = other_base(search, copy, lines);

	if (!base)
		return NULL;
	return resolver_printf(resolver, "it has %s at %" PRIx64 ", but %" PRIx64 " was recorded",
			       search->name, base, search->mapping->start);
}

static bool try_kallsyms(struct module_search *search, struct kallsyms_copy *copy,
			 bool only_other_builds)
{
	struct resolver *resolver = search->resolver;
	struct binding *binding = &search->binding;

	if (!kallsyms_copy_open(resolver, binding, copy))
		return false;
	const struct kallsyms_module *lines = kallsyms_module(copy->source->kallsyms, search->name);
	const char *stale = NULL;

	if (!lines || !lines->text_start)
		binding_refuse(resolver, binding, SYMRIG_SOURCE_KALLSYMS, copy->source,
			       SYMRIG_NO_FILE, "it lists no function of %s", search->name);
	else if (only_other_builds)
		binding_refuse(resolver, binding, SYMRIG_SOURCE_KALLSYMS, copy->source,
			       SYMRIG_STALE, "%s was rebuilt, and this may be the other build",
			       search->name);
	else if ((stale = why_stale(search, copy, lines)))
		binding_refuse(resolver, binding, SYMRIG_SOURCE_KALLSYMS, copy->source,
			       SYMRIG_STALE, "%s", stale);
	else
		kallsyms_copy_take(resolver, binding, copy,
				   "it has the kernel and the module at their recorded addresses");
	return binding->symbols;
}

static bool bind_kallsyms(struct module_search *search)
{
	SCOPED(vector_deinit) kallsyms_copy_list copies = { 0 };
	struct resolver *resolver = search->resolver;
	struct binding *binding = &search->binding;
	bool only_other_builds = binding->refusal == SYMRIG_BUILD_ID_MISMATCH;
	struct kallsyms_copy cached = { .origin = "it is cached under the module's build-id" };

	if (binding->id)
		cached.place =
			cache_place(resolver, binding->id, search->mapping->path, "kallsyms");
	if (cached.place.path)
		resolver_allocated(resolver, vector_append(&copies, cached));
	kallsyms_copies_list(resolver, &copies);
	vector_each(copy, &copies) {
		if (try_kallsyms(search, copy, only_other_builds)) {
			binding->tag = search->name;
			return true;
		}
	}
	return false;
}

/*
 * Old writers began an s390 module's mapping at its base, in front of the GOT. Nothing in the file
 * says how far the code is from there, but a kallsyms of the same load does.
 */
static void find_code_after_base(struct module_search *search)
{
	SCOPED(vector_deinit) kallsyms_copy_list copies = { 0 };
	struct binding *binding = &search->binding;

	if (!has_code_after_base(search) || search->mapping->start % SMALLEST_PAGE)
		return;
	kallsyms_copies_list(search->resolver, &copies);
	vector_each(copy, &copies) {
		if (!kallsyms_copy_open(search->resolver, binding, copy))
			continue;
		const struct kallsyms *kallsyms = copy->source->kallsyms;
		const struct kallsyms_module *lines = kallsyms_module(kallsyms, search->name);

		if (!lines || !lines->text_start || why_stale(search, copy, lines))
			continue;
		const struct symbol *listed =
			symbol_table_find(kallsyms_symbols(kallsyms), lines->text_start);
		const struct symbol *own =
			listed ? symbol_table_find_name(binding->symbols, listed->name, NULL)
			       : NULL;

		if (own && own == symbol_table_all(binding->symbols).items &&
		    listed->start - own->start > binding->shift) {
			binding->shift = listed->start - own->start;
			binding_take(search->resolver, binding, SYMRIG_SOURCE_KALLSYMS,
				     copy->source, "it shows where the module's code starts");
		}
		return;
	}
}

static bool bind_file(struct module_search *search)
{
	if (!module_files_bind(search->resolver, &search->binding, search->mapping, search->name))
		return false;
	find_code_after_base(search);
	return true;
}

static struct binding *bind(struct resolver *resolver, const struct mapping *mapping)
{
	const char *name = module_name(resolver, mapping->path);
	struct module_search search = { resolver, mapping, name,
					binding_empty(resolver_printf(resolver, "[%s]", name)) };
	struct binding *binding = &search.binding;

	binding->kernel = timeline_kernel(resolver->timeline);
	find_id(&search);
	if (binding->id) {
		if (!bind_file(&search))
			bind_kallsyms(&search);
	} else if (!binding->has_several_ids && !bind_kallsyms(&search)) {
		bind_file(&search);
	}
	return binding_finish(resolver, binding);
}

const struct binding *module_binding(struct resolver *resolver, struct mapping *mapping)
{
	const struct binding *binding = mapping->state;

	if (!binding || binding->kernel != timeline_kernel(resolver->timeline))
		mapping->state = bind(resolver, mapping);
	return mapping->state;
}
