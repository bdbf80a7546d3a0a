#include "core/resolve/kernel/module_files.h"

#include "core/resolve/kernel/module_name.h"
#include "core/resolve/sources/elf_search.h"

/* Links can make a tree endless. A distribution's has about 1,000 folders, 8 deep. */
#define DEPTH_LIMIT 16
#define FOLDER_LIMIT 20000

/* The files under /lib/modules/RELEASE that have one module's name. */
struct installed_module {
	struct place place;
	struct installed_module *next;
};

static void add_installed(struct resolver *resolver, struct place place)
{
	const char *name = module_name(resolver, place.path);
	struct installed_module *module = resolver_alloc(resolver, sizeof(*module));

	if (!module)
		return;
	*module = (struct installed_module){ place,
					     table_get_text(&resolver->installed_modules, name) };
	resolver_allocated(resolver, table_put_text(&resolver->installed_modules, name, module));
}

static bool is_worth_entering(const char *name, unsigned int depth)
{
	return depth > 0 || !(text_is(name, "build") || text_is(name, "source") ||
			      starts_with(name, "modules."));
}

static void index_folder(struct resolver *resolver, struct place folder, unsigned int depth,
			 size_t *folders_left)
{
	SCOPED(file_names_deinit) struct file_names entries = { 0 };

	if (depth > DEPTH_LIMIT || !*folders_left)
		return;
	--*folders_left;
	place_list(resolver, folder, &entries);
	vector_each(name, &entries.names) {
		if (module_file_suffix(*name))
			add_installed(resolver,
				      resolver_place(resolver, "%s/%s", folder.path, *name));
		else if (*folders_left && is_worth_entering(*name, depth))
			index_folder(resolver,
				     resolver_place(resolver, "%s/%s", folder.path, *name),
				     depth + 1, folders_left);
	}
}

static const struct installed_module *find_installed(struct resolver *resolver, const char *name)
{
	static const char *const trees[] = { "/lib/modules", "/usr/lib/modules" };
	const char *release = resolver->facts->os_release;
	size_t folders_left = FOLDER_LIMIT;

	if (!resolver->knows_installed_modules && *release)
		for (size_t i = 0; i < ARRAY_SIZE(trees) && !resolver->installed_modules.count; i++)
			index_folder(resolver, resolver_place(resolver, "%s/%s", trees[i], release),
				     0, &folders_left);
	resolver->knows_installed_modules = true;
	return table_get_text(&resolver->installed_modules, name);
}

/* The file may have been compressed or unpacked since. */
static void try_recorded_path(struct elf_search *search)
{
	struct resolver *resolver = search->resolver;
	const char *path = search->path, *recorded = module_file_suffix(path), *suffix;
	struct file_info info;

	if (path[0] == '[')
		return;
	elf_search_try(search, resolver_place(resolver, "%s", path));
	for (size_t i = 0; recorded && !search->binary && (suffix = module_file_suffix_at(i));
	     i++) {
		struct place place = resolver_place(
			resolver, "%.*s%s", (int)(strlen(path) - strlen(recorded)), path, suffix);

		if (suffix != recorded && place_stat(resolver, place, &info))
			elf_search_try(search, place);
	}
}

static bool is_same_build(const struct source *a, const struct source *b)
{
	const struct elf_info *first = elf_file_info(a->elf), *second = elf_file_info(b->elf);

	return first->build_id_size && first->build_id_size == second->build_id_size &&
	       memcmp(first->build_id, second->build_id, first->build_id_size) == 0;
}

/* With no build-id, only the name leads here. So it must be the file's own, and lead to one. */
static void try_unchecked(struct elf_search *search, const struct installed_module *module,
			  const char *name)
{
	struct resolver *resolver = search->resolver;
	const struct source *only = NULL;

	for (; module; module = module->next) {
		const struct source *source =
			binding_open(resolver, search->binding, SYMRIG_SOURCE_ELF, module->place);

		if (!source)
			continue;
		const char *own_name = elf_file_info(source->elf)->module_name;

		if (own_name && !module_has_name(own_name, name)) {
			binding_refuse(resolver, search->binding, SYMRIG_SOURCE_ELF, source,
				       SYMRIG_UNTRUSTED, "it is the module %s", own_name);
		} else if (only && !is_same_build(only, source)) {
			binding_refuse(resolver, search->binding, SYMRIG_SOURCE_ELF, source,
				       SYMRIG_UNTRUSTED,
				       "%s is another build, and no build-id was recorded",
				       only->path);
			return;
		} else {
			only = source;
		}
	}
	if (only)
		elf_search_judge(search, only);
}

static void try_installed(struct elf_search *search, const char *name)
{
	struct resolver *resolver = search->resolver;

	if (elf_search_is_done(search))
		return;
	if (search->binding->id) {
		for (const struct installed_module *module = find_installed(resolver, name); module;
		     module = module->next)
			if (!text_is(module->place.path, search->path))
				elf_search_try(search, module->place);
	} else if (resolver->symfs) {
		try_unchecked(search, find_installed(resolver, name), name);
	}
}

bool module_files_bind(struct module_search *module)
{
	const struct mapping *mapping = module->mapping;
	struct binding *binding = &module->binding;
	struct elf_search search = { .resolver = module->resolver,
				     .binding = binding,
				     .kind = ELF_MODULE,
				     .path = mapping->path,
				     .identity = &mapping->identity };

	elf_search_try_cache(&search, "elf");
	try_recorded_path(&search);
	try_installed(&search, module->name);
	if (!elf_search_finish(&search))
		return false;
	binding->placement = PLACEMENT_ADDRESS;
	binding->shift = mapping->start;
	return true;
}
