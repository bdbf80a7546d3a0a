#include "core/resolve/kernel/kernel.h"

#include "core/resolve/kernel/kallsyms_copies.h"
#include "core/resolve/kernel/module_name.h"
#include "core/resolve/sources/build_id.h"
#include "core/resolve/sources/elf_search.h"

/* perf lists the kernel under the path of the vmlinux that it found, if it found one. */
static bool is_vmlinux_entry(const struct recorded_file *entry)
{
	return entry->mode == CPU_MODE_KERNEL && !module_file_suffix(entry->path) &&
	       entry->path[0] != '[' && (strchr(entry->path, '/') || strstr(entry->path, "vmlinu"));
}

/* Sets the id, and returns the name that the header and the cache use for it. */
static const char *find_id(struct resolver *resolver, struct binding *binding)
{
	const struct mapping *kernel = timeline_kernel(resolver->timeline);
	const char *name = KERNEL_DSO;

	if ((kernel && build_id_of_mapping(resolver, binding, kernel)) ||
	    build_id_of_path(resolver, binding, KERNEL_DSO))
		return name;
	vector_each(entry, &resolver->facts->files) {
		if (is_vmlinux_entry(entry)) {
			build_id_consider(binding, &entry->build_id);
			name = entry->path;
		}
	}
	return name;
}

const struct recorded_id *kernel_recorded_id(struct resolver *resolver)
{
	struct binding binding = binding_empty(KERNEL_DSO);

	find_id(resolver, &binding);
	return binding.id;
}

static void try_usual_places(struct elf_search *search)
{
	static const struct {
		const char *before, *after;
	} places[] = {
		{ "/boot/vmlinux-", "" },
		{ "/usr/lib/debug/boot/vmlinux-", "" },
		{ "/usr/lib/debug/boot/vmlinux-", ".debug" },
		{ "/lib/modules/", "/build/vmlinux" },
		{ "/usr/lib/debug/lib/modules/", "/vmlinux" },
	};
	struct resolver *resolver = search->resolver;
	const char *release = resolver->facts->os_release;

	if (search->path[0] == '/')
		elf_search_try(search, resolver_place(resolver, "%s", search->path));
	for (size_t i = 0; i < ARRAY_SIZE(places) && *release; i++)
		elf_search_try(search, resolver_place(resolver, "%s%s%s", places[i].before, release,
						      places[i].after));
	elf_search_try(search, resolver_place(resolver, "/boot/vmlinux"));
	/* Without a symfs this is the working folder, as it is for perf. */
	elf_search_try(search, resolver_place(resolver, "vmlinux"));
}

static bool bind_vmlinux(struct resolver *resolver, struct binding *binding, const char *name)
{
	struct elf_search search = {
		.resolver = resolver, .binding = binding, .kind = ELF_KERNEL, .path = name
	};

	elf_search_try(&search, resolver->vmlinux);
	elf_search_try_cache(&search, "elf");
	if (!elf_search_is_done(&search) && (binding->id || resolver->symfs))
		try_usual_places(&search);
	if (!elf_search_finish(&search))
		return false;
	const struct relocation *relocation =
		relocation_of(resolver, binding->symbols, binding->binary->elf);

	if (!relocation_check(resolver, binding, SYMRIG_SOURCE_ELF, binding->binary, relocation)) {
		binding->symbols = NULL;
		binding->binary = NULL;
		return false;
	}
	binding->relocation = relocation;
	binding->placement = PLACEMENT_ADDRESS;
	binding->shift = relocation->slide;
	return true;
}

/* Any boot's copy will do once it is shifted, but one of the recorded boot needs no shifting. */
static bool bind_kallsyms(struct resolver *resolver, struct binding *binding)
{
	SCOPED(vector_deinit) kallsyms_copy_list copies = { 0 };
	const struct kallsyms_copy *best = NULL;

	kallsyms_copies_list(resolver, &copies);
	vector_each(copy, &copies) {
		if (!kallsyms_copy_open(resolver, binding, copy))
			continue;
		bool is_ideal = copy->place.given || !copy->relocation->slide;

		if (!best || is_ideal)
			best = copy;
		if (is_ideal)
			break;
	}
	if (!best)
		return false;
	kallsyms_copy_take(resolver, binding, best, best->origin);
	binding->relocation = best->relocation;
	binding->trust = best->is_tied ? SYMRIG_VERIFIED : SYMRIG_UNVERIFIED;
	return true;
}

static struct binding *bind(struct resolver *resolver)
{
	struct binding binding = binding_empty(KERNEL_DSO);
	const char *name = find_id(resolver, &binding);
	bool bound = !binding.has_several_ids &&
		     ((binding.id && bind_vmlinux(resolver, &binding, name)) ||
		      bind_kallsyms(resolver, &binding) ||
		      (!binding.id && bind_vmlinux(resolver, &binding, name)));

	if (bound && binding.relocation->lack)
		resolver_warn(resolver,
			      "%s: used unrelocated, as %s; its names are wrong if KASLR moved the "
			      "kernel",
			      binding.named_by->path, binding.relocation->lack);
	if (!bound && binding.refusal == SYMRIG_NO_FILE)
		resolver_warn(
			resolver,
			"found no symbols of the recorded kernel: supply its kallsyms or vmlinux%s",
			binding.id || resolver->symfs
				? ""
				: " (with no build-id recorded, this machine's /proc/kallsyms is "
				  "used only if asked for)");
	return binding_finish(resolver, &binding);
}

const struct binding *kernel_binding(struct resolver *resolver)
{
	struct mapping *kernel = timeline_kernel(resolver->timeline);

	if (!kernel && !resolver->unrecorded_kernel)
		resolver->unrecorded_kernel = bind(resolver);
	if (kernel && !kernel->state)
		kernel->state = bind(resolver);
	return kernel ? kernel->state : resolver->unrecorded_kernel;
}
