#include "core/resolve/user/vdso.h"

#include <elf.h>

#include "core/resolve/kernel/kernel.h"
#include "core/resolve/sources/build_id.h"
#include "core/resolve/sources/elf_search.h"
#include "core/resolve/sources/machine.h"
#include "core/resolve/user/program.h"

enum process_class {
	CLASS_64,
	CLASS_32,
	CLASS_X32,
	CLASS_32_OR_X32,
};

bool is_vdso(const struct mapping *mapping)
{
	return text_is(mapping->path, "[vdso]") || text_is(mapping->path, "[vdso32]") ||
	       text_is(mapping->path, "[vdsox32]");
}

static enum process_class class_of_file(const struct source *source)
{
	const struct elf_info *info = elf_file_info(source->elf);

	if (info->is_64)
		return CLASS_64;
	return info->machine == EM_X86_64 ? CLASS_X32 : CLASS_32;
}

static enum process_class class_of_process(struct resolver *resolver, const struct mapping *vdso,
					   int32_t pid)
{
	if (vdso->start > UINT32_MAX)
		return CLASS_64;
	const struct mapping *program = timeline_program(resolver->timeline, pid);
	const struct binding *binding = program ? program_bind(resolver, program) : NULL;

	if (binding && binding->binary)
		return class_of_file(binding->binary);
	return program && program->start > UINT32_MAX ? CLASS_64 : CLASS_32_OR_X32;
}

/* Sets the id, and returns the name that the header and the cache use for it. */
static const char *find_id(struct resolver *resolver, struct binding *binding,
			   const struct mapping *mapping, enum process_class class)
{
	const char *name = NULL;

	if (class != CLASS_64 && !build_id_if_any(&mapping->build_id)) {
		if (class != CLASS_X32 && build_id_of_path(resolver, binding, "[vdso32]"))
			name = "[vdso32]";
		if (class != CLASS_32 && build_id_of_path(resolver, binding, "[vdsox32]"))
			name = "[vdsox32]";
	}
	if (!name)
		build_id_of_mapping(resolver, binding, mapping);
	return name ?: mapping->path;
}

static void try_installed(struct elf_search *search, enum process_class class)
{
	static const char *const names[] = { [CLASS_64] = "vdso64.so",
					     [CLASS_32] = "vdso32.so",
					     [CLASS_X32] = "vdsox32.so",
					     [CLASS_32_OR_X32] = "vdso32.so" };
	const char *release = search->resolver->facts->os_release;

	if (*release)
		elf_search_try(search, resolver_place(search->resolver, "/lib/modules/%s/vdso/%s",
						      release, names[class]));
}

/* Why the running kernel's vdso is the recorded one, or NULL. */
static const char *reason_to_trust(struct resolver *resolver, bool has_program)
{
	const struct recorded_id *kernel = kernel_recorded_id(resolver);

	if (machine_runs_kernel(resolver, kernel) == LIKENESS_SAME)
		return "the running kernel has the recorded build-id";
	if (!kernel && has_program && machine_seems_to_run_kernel(resolver))
		return "this machine has the recorded host name, kernel release and program";
	return NULL;
}

static void find_image(struct elf_search *search, enum process_class class, bool has_program)
{
	struct resolver *resolver = search->resolver;
	struct binding *binding = search->binding;
	const struct source *own = machine_vdso(resolver);
	const char *reason;

	if (binding->id) {
		elf_search_try_cache(search, "vdso");
		if (!search->binary)
			elf_search_try_cache(search, "elf");
		try_installed(search, class);
		if (own && !search->binary && source_has_build_id(own, binding->id))
			elf_search_judge(search, own);
	} else if (resolver->symfs) {
		try_installed(search, class);
	} else if (own && class_of_file(own) == class &&
		   (reason = reason_to_trust(resolver, has_program))) {
		binding_take(resolver, binding, SYMRIG_SOURCE_ELF, own, reason);
		search->binary = own;
	}
}

static struct binding *bind_image(struct resolver *resolver, const struct mapping *mapping,
				  enum process_class class, bool has_program)
{
	struct binding binding = binding_empty("[vdso]");
	struct elf_search search = { .resolver = resolver,
				     .binding = &binding,
				     .kind = ELF_PROGRAM,
				     .path = find_id(resolver, &binding, mapping, class) };

	if (!binding.has_several_ids)
		find_image(&search, class, has_program);
	/* The header's "[vdso]" is that of perf itself, whatever class the process has. */
	if (elf_search_finish(&search) && !build_id_if_any(&mapping->build_id) &&
	    (class_of_file(binding.binary) == CLASS_64) != (class == CLASS_64)) {
		binding.symbols = NULL;
		binding_refuse(resolver, &binding, SYMRIG_SOURCE_ELF, TAKE(binding.binary),
			       SYMRIG_NO_FILE, "it is not the vdso of a %d-bit process",
			       class == CLASS_64 ? 64 : 32);
	}
	return binding_finish(resolver, &binding);
}

struct binding *vdso_bind(struct resolver *resolver, const struct mapping *mapping, int32_t pid)
{
	enum process_class class = class_of_process(resolver, mapping, pid);
	bool has_program = machine_has_program(resolver, timeline_program(resolver->timeline, pid));
	const char *key = resolver_printf(
		resolver, "%s %d %d %s", mapping->path, (int)class, has_program,
		build_id_hex(resolver, mapping->build_id.bytes, mapping->build_id.size));
	struct binding *image = table_get_text(&resolver->images, key);

	if (!image && (image = bind_image(resolver, mapping, class, has_program)))
		resolver_allocated(resolver, table_put_text(&resolver->images, key, image));
	/* Some kernels record the vdso's address as its file offset. */
	return program_place(resolver, image, mapping, 0);
}
