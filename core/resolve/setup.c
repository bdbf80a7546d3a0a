/* The resolver's life, its memory and its warnings. */
#include <stdio.h>

#include "core/resolve/resolver.h"

void *resolver_alloc(struct resolver *resolver, size_t size)
{
	void *memory = arena_alloc(&resolver->arena, size);

	resolver_allocated(resolver, memory);
	return memory;
}

const char *resolver_vprintf(struct resolver *resolver, const char *format, va_list arguments)
{
	char usual[256];
	va_list again;

	va_copy(again, arguments);
	int length = vsnprintf(usual, sizeof(usual), format, arguments);
	size_t size = (size_t)MAX(length, 0) + 1;
	char *text = resolver_alloc(resolver, size);

	if (text && size <= sizeof(usual))
		memcpy(text, usual, size - 1);
	else if (text)
		vsnprintf(text, size, format, again);
	va_end(again);
	return text ?: "";
}

const char *resolver_printf(struct resolver *resolver, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	const char *text = resolver_vprintf(resolver, format, arguments);

	va_end(arguments);
	return text;
}

struct place resolver_place(struct resolver *resolver, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	const char *path = resolver_vprintf(resolver, format, arguments);

	va_end(arguments);
	return (struct place){ .root = resolver->symfs, .path = path };
}

const char *resolver_message(struct resolver *resolver, struct symrig_error *error)
{
	const char *message = resolver_printf(resolver, "%s", error->message);

	resolver_allocated(resolver, error->kind != ERROR_NO_MEMORY);
	error_destroy(error);
	return message;
}

void resolver_warn(struct resolver *resolver, const char *format, ...)
{
	va_list arguments;

	if (!resolver->warn)
		return;
	va_start(arguments, format);
	const char *message = resolver_vprintf(resolver, format, arguments);

	va_end(arguments);
	if (!resolver->out_of_memory && !table_get_text(&resolver->warnings, message) &&
	    resolver_allocated(resolver, table_put_text(&resolver->warnings, message, resolver)))
		resolver->warn(resolver->warn_context, message);
}

static const char *copy_option(struct resolver *resolver, const char *text)
{
	return text && *text ? resolver_printf(resolver, "%s", text) : NULL;
}

static struct place find_cache(struct resolver *resolver, const char *option)
{
	const char *home = resolver->on_disk ? getenv("HOME") : NULL;

	/* Beside a symfs, a link in the cache must not lead to the rest of this machine. */
	if (option && resolver->symfs)
		return (struct place){ .root = option, .path = "" };
	if (option)
		return (struct place){ .path = option };
	if (resolver->symfs)
		return resolver_place(resolver, "/.debug");
	return home && *home ? resolver_place(resolver, "%s/.debug", home) : (struct place){ 0 };
}

static struct symrig_error *check_folder(struct resolver *resolver, const char *path)
{
	struct file_info info;

	/* In memory, a folder without files does not exist. */
	if (!path || !resolver->on_disk)
		return NULL;
	TRY(files_stat(resolver->files, NULL, path, &info));
	return info.type == FILE_FOLDER ? NULL
					: error_create(ERROR_INVALID, "%s: not a folder", path);
}

static struct symrig_error *check_given(struct resolver *resolver, enum symrig_source_kind kind,
					struct place place)
{
	if (!place.path)
		return NULL;
	const struct source *source = source_load(resolver, kind, place);

	if (source->failure)
		return error_create(source->failure_kind, "%s", source->failure);
	if (kind != SYMRIG_SOURCE_ELF || source->elf_kind == ELF_KERNEL)
		return NULL;
	/* A kernel that was stripped of its landmarks looks like a static program. */
	if (source->elf_kind == ELF_PROGRAM && !elf_file_info(source->elf)->is_dynamic)
		return NULL;
	return error_create(ERROR_INVALID, "%s: not a vmlinux, but a %s", source->path,
			    source->elf_kind == ELF_MODULE ? "module" : "program or library");
}

/* perf makes the cache only once it has something to put there. */
static struct symrig_error *check_cache(struct resolver *resolver, const char *path)
{
	struct symrig_error *error = check_folder(resolver, path);

	if (!error || error->kind != ERROR_NOT_FOUND)
		return error;
	resolver_warn(resolver, "no build-id cache: %s", resolver_message(resolver, error));
	return NULL;
}

static void warn_of_limits(struct resolver *resolver)
{
	if (resolver->facts->has_user_stacks)
		resolver_warn(resolver,
			      "stacks recorded with --call-graph dwarf are not unwound: only the "
			      "sampled ip and the kernel's call chain are resolved");
}

struct symrig_error *resolver_init(struct resolver *resolver, struct symrig_files *files,
				   const struct recording_facts *facts,
				   const struct symrig_options *options)
{
	*resolver = (struct resolver){
		.files = files,
		.facts = facts,
		.on_disk = !options->files,
		.demangles = !(options->flags & SYMRIG_NO_DEMANGLE),
		.warn = options->warn,
		.warn_context = options->context,
		.kallsyms.given = true,
		.vmlinux.given = true,
	};
	const char *buildid_dir = copy_option(resolver, options->buildid_dir);

	resolver->symfs = copy_option(resolver, options->symfs);
	resolver->kallsyms.path = copy_option(resolver, options->kallsyms);
	resolver->vmlinux.path = copy_option(resolver, options->vmlinux);
	resolver->cache = find_cache(resolver, buildid_dir);
	TRY_ALLOC(!resolver->out_of_memory);
	TRY(check_folder(resolver, resolver->symfs));
	TRY(check_given(resolver, SYMRIG_SOURCE_KALLSYMS, resolver->kallsyms));
	TRY(check_given(resolver, SYMRIG_SOURCE_ELF, resolver->vmlinux));
	TRY(check_cache(resolver, buildid_dir));
	warn_of_limits(resolver);
	return timeline_create(&resolver->timeline);
}

void resolver_deinit(struct resolver *resolver)
{
	struct table *tables[] = {
		&resolver->warnings,	  &resolver->sources,
		&resolver->symbol_tables, &resolver->recorded_ids,
		&resolver->images,	  &resolver->relocations,
		&resolver->jit_processes, &resolver->installed_modules,
		&resolver->births,	  &resolver->demangled,
		&resolver->trampolines,	  &resolver->names,
	};

	timeline_destroy(resolver->timeline);
	table_each(entry, &resolver->symbol_tables)
		symbol_table_destroy(entry->value);
	table_each(entry, &resolver->names)
		free(entry->value);
	table_each(entry, &resolver->sources)
		source_deinit(entry->value);
	for (size_t i = 0; i < ARRAY_SIZE(tables); i++)
		table_deinit(tables[i]);
	arena_deinit(&resolver->arena);
}
