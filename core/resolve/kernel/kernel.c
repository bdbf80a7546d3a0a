#include "core/resolve/kernel/kernel.h"

#include "core/resolve/kernel/kallsyms_copies.h"
#include "core/resolve/kernel/module_name.h"
#include "core/resolve/machine/build_id.h"
#include "core/resolve/search/elf_search.h"

/* perf lists the kernel under the path of the vmlinux that it found, if it found one. */
static bool is_vmlinux_entry(const struct recorded_file *entry)
{
	return entry->mode == CPU_MODE_KERNEL && !module_file_suffix(entry->path) &&
	       entry->path[0] != '[' && (strchr(entry->path, '/') || strstr(entry->path, "vmlinu"));
}

/* Sets the id, and returns the name that the header and the cache use for it. */
static const char *find_id(struct machine *machine, struct binding *binding)
{
	const struct mapping *kernel = timeline_kernel(machine->timeline);
	const char *name = machine->kernel->name;

	if ((kernel && build_id_of_mapping(machine, binding, kernel)) ||
	    build_id_of_path(machine, binding, name))
		return name;
	vector_each(entry, &machine->facts->files) {
		if (is_vmlinux_entry(entry)) {
			build_id_consider(binding, &entry->build_id);
			name = entry->path;
		}
	}
	return name;
}

const struct recorded_id *kernel_recorded_id(struct machine *machine)
{
	struct binding binding = binding_empty(machine->store, KERNEL_DSO);

	find_id(machine, &binding);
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
	struct machine *machine = search->machine;
	const char *release = machine->facts->os_release;

	if (search->path[0] == '/')
		elf_search_try(search, machine_place(machine, "%s", search->path));
	for (size_t i = 0; i < ARRAY_SIZE(places) && *release; i++)
		elf_search_try(search, machine_place(machine, "%s%s%s", places[i].before, release,
						     places[i].after));
	elf_search_try(search, machine_place(machine, "/boot/vmlinux"));
	/* Without a symfs this is the working folder, as it is for perf. */
	elf_search_try(search, machine_place(machine, "vmlinux"));
}

static bool bind_vmlinux(struct machine *machine, struct binding *binding, const char *name)
{
	struct elf_search search = {
		.machine = machine, .binding = binding, .kind = ELF_KERNEL, .path = name
	};

	elf_search_try(&search, machine->kernel->vmlinux);
	elf_search_try_cache(&search, "elf");
	if (!elf_search_is_done(&search) && (binding->id || machine->voucher))
		try_usual_places(&search);
	if (!elf_search_finish(&search))
		return false;
	const struct relocation *relocation =
		relocation_of(machine, binding->symbols, binding->binary->elf);

	if (!relocation_check(binding, SYMRIG_SOURCE_ELF, binding->binary, relocation)) {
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
static bool bind_kallsyms(struct machine *machine, struct binding *binding)
{
	SCOPED(vector_deinit) kallsyms_copy_list copies = { 0 };
	const struct kallsyms_copy *best = NULL;

	kallsyms_copies_list(machine, &copies);
	vector_each(copy, &copies) {
		if (!kallsyms_copy_open(machine, binding, copy))
			continue;
		bool is_ideal = copy->place.given || !copy->relocation->slide;

		if (!best || is_ideal)
			best = copy;
		if (is_ideal)
			break;
	}
	if (!best)
		return false;
	kallsyms_copy_take(binding, best, best->origin);
	binding->relocation = best->relocation;
	binding->trust = best->is_tied ? SYMRIG_VERIFIED : SYMRIG_UNVERIFIED;
	return true;
}

static struct binding *bind(struct machine *machine)
{
	struct binding binding = binding_empty(machine->store, machine->kernel->name);
	const char *name = find_id(machine, &binding);
	bool bound = !binding.has_several_ids &&
		     ((binding.id && bind_vmlinux(machine, &binding, name)) ||
		      bind_kallsyms(machine, &binding) ||
		      (!binding.id && bind_vmlinux(machine, &binding, name)));

	if (bound && binding.relocation->kind == RELOCATION_ASSUMED_NONE) {
		binding.trust = SYMRIG_UNVERIFIED;
		binding.doubt = "nothing shows whether KASLR moved the kernel";
	}
	if (bound && !binding.relocation->reference)
		store_warn(machine->store,
			   "%s: used unrelocated, as %s; its names are wrong if KASLR moved the "
			   "kernel",
			   binding.named_by->path, binding.relocation->lack);
	if (!bound && binding.refusal == SYMRIG_NO_FILE && !machine_is_guest(machine))
		store_warn(
			machine->store,
			"found no symbols of the recorded kernel: supply its kallsyms or vmlinux%s",
			binding.id || !machine->is_local
				? ""
				: " (with no build-id recorded, this machine's /proc/kallsyms is "
				  "used only if asked for)");
	return binding_finish(&binding);
}

const struct binding *kernel_binding(struct machine *machine)
{
	struct mapping *kernel = timeline_kernel(machine->timeline);

	if (!kernel && !machine->kernel->unrecorded)
		machine->kernel->unrecorded = bind(machine);
	if (kernel && !kernel->state)
		kernel->state = bind(machine);
	return kernel ? kernel->state : machine->kernel->unrecorded;
}

bool kernel_preload(struct machine *machine)
{
	SCOPED(vector_deinit) kallsyms_copy_list copies = { 0 };
	const struct mapping *kernel = timeline_kernel(machine->timeline);

	if (!kernel || kernel->state || machine->kernel->vmlinux.path)
		return false;
	if (!machine->kernel->has_preloaded)
		kallsyms_copies_list(machine, &copies);
	machine->kernel->has_preloaded = true;
	vector_each(copy, &copies)
		if (copy->is_live ||
		    source_preload(machine->store, SYMRIG_SOURCE_KALLSYMS, copy->place))
			break;
	return true;
}
