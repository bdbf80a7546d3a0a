#include "core/resolve/store/source.h"

#include <elf.h>
#include <inttypes.h>
#include <pthread.h>

#include "core/elf/decompress.h"
#include "core/elf/symbols.h"
#include "core/elf/zip.h"
#include "core/symbols/perf_map.h"

/* A smaller file is parsed before a thread has started. */
#define WORTH_A_THREAD (256 << 10)

struct parsing {
	pthread_t thread;
	struct source *source;
	enum symrig_source_kind kind;
	struct file_view view;
};

static const struct source without_memory = {
	.place.path = "",
	.path = "",
	.failure = "out of memory",
	.failure_kind = ERROR_NO_MEMORY,
};

static struct symrig_error *read_exactly(void *file, uint64_t offset, void *out, size_t size)
{
	size_t got;

	TRY(file_read(file, offset, out, size, &got));
	return got == size ? NULL : error_create(ERROR_TRUNCATED, "the file is cut off");
}

static struct symrig_error *parse(struct source *source, enum symrig_source_kind kind,
				  struct file_view view)
{
	switch (kind) {
	case SYMRIG_SOURCE_ELF:
	case SYMRIG_SOURCE_DEBUG_FILE:
		source->is_foreign = view.size > SELFMAG &&
				     memcmp(view.data, ELFMAG, SELFMAG) != 0 &&
				     !is_compressed(view.data, view.size);
		TRY(elf_file_open(view.data, view.size, &source->elf));
		source->elf_kind = elf_file_info(source->elf)->kind;
		break;
	case SYMRIG_SOURCE_KALLSYMS:
		return kallsyms_parse(view.data, view.size, &source->kallsyms);
	case SYMRIG_SOURCE_MODULE_LIST:
		return module_list_parse(view.data, view.size, &source->modules);
	case SYMRIG_SOURCE_KCORE:
		return kcore_open(read_exactly, source->file, &source->kcore);
	case SYMRIG_SOURCE_PERF_MAP:
		return perf_map_parse(view.data, view.size, &source->perf_map);
	case SYMRIG_SOURCE_JITDUMP:
		return jitdump_parse(view.data, view.size, &source->jitdump);
	}
	return NULL;
}

/* Files in /proc claim to be empty, and to read one that a recording names could block. */
static bool needs_view(const struct source *source, enum symrig_source_kind kind)
{
	if (kind == SYMRIG_SOURCE_KALLSYMS || kind == SYMRIG_SOURCE_MODULE_LIST)
		return true;
	return kind != SYMRIG_SOURCE_KCORE &&
	       (source->place.given || file_info(source->file)->size);
}

static void *finish_parsing(void *self)
{
	const struct parsing *parsing = self;

	return error_prefix(parse(parsing->source, parsing->kind, parsing->view), "%s",
			    parsing->source->path);
}

static struct symrig_error *open_and_parse(struct store *store, struct source *source,
					   enum symrig_source_kind kind, bool may_defer)
{
	struct place place = source->place;
	struct parsing parsing = { .source = source, kind, { (const uint8_t *)"", 0 } };

	TRY(place.given ? file_open_input(store->files, place.path, &source->file)
			: file_open(store->files, place.root, place.path, &source->file));
	if (needs_view(source, kind))
		TRY(file_view(source->file, &parsing.view));
	if (may_defer && parsing.view.size >= WORTH_A_THREAD) {
		TRY_ALLOC(source->parsing = store_alloc(store, sizeof(parsing)));
		*source->parsing = parsing;
		if (pthread_create(&source->parsing->thread, NULL, finish_parsing,
				   source->parsing) == 0)
			return NULL;
		source->parsing = NULL;
	}
	return finish_parsing(&parsing);
}

static struct symrig_error *await_parsing(struct source *source)
{
	void *error = NULL;

	if (source->parsing)
		pthread_join(TAKE(source->parsing)->thread, &error);
	return error;
}

static void note_failure(struct store *store, struct source *source, struct symrig_error *error)
{
	if (!error)
		return;
	source->failure_kind = error->kind;
	source->failure = store_message(store, error);
	if (source->file)
		file_close(TAKE(source->file));
}

static const char *full_path(struct store *store, struct place place)
{
	if (!place.root)
		return place.path;
	return store_printf(store, "%s%s%s", place.root, ends_with(place.root, "/") ? "" : "/",
			    place.path + (place.path[0] == '/'));
}

/* Without a key, it is never found again. */
static struct source *source_create(struct store *store, const char *key, struct place place)
{
	struct source *source = store_alloc(store, sizeof(*source));

	if (!source || store->out_of_memory ||
	    (key && !store_allocated(store, table_put_text(&store->sources, key, source))))
		return NULL;
	source->place = place;
	source->path = full_path(store, place);
	return source;
}

static const struct source *load(struct store *store, enum symrig_source_kind kind,
				 struct place place, bool may_defer)
{
	int format = kind == SYMRIG_SOURCE_DEBUG_FILE ? SYMRIG_SOURCE_ELF : (int)kind;
	const char *key = store_printf(store, "%d%d %p %s", format, place.given,
				       (const void *)place.root, place.path);
	struct source *source = table_get_text(&store->sources, key);

	if (!source && (source = source_create(store, key, place)))
		note_failure(store, source, open_and_parse(store, source, kind, may_defer));
	if (source && !may_defer)
		note_failure(store, source, await_parsing(source));
	return source ?: &without_memory;
}

const struct source *source_load(struct store *store, enum symrig_source_kind kind,
				 struct place place)
{
	return load(store, kind, place, false);
}

bool source_preload(struct store *store, enum symrig_source_kind kind, struct place place)
{
	return !load(store, kind, place, true)->failure;
}

static struct symrig_error *open_member(struct store *store, struct source *source, uint64_t offset)
{
	struct zip_member member;
	struct file_view view;

	TRY(file_open(store->files, source->place.root, source->place.path, &source->file));
	TRY(file_view(source->file, &view));
	TRY(zip_find_member(view.data, view.size, offset, &member));
	source->member = store_printf(store, "%.*s", member.name_length, member.name);
	source->member_offset = member.offset;
	view = (struct file_view){ view.data + member.offset, (size_t)member.size };
	return error_prefix(parse(source, SYMRIG_SOURCE_ELF, view), "its member %s",
			    source->member);
}

const struct source *source_load_member(struct store *store, const struct source *archive,
					uint64_t offset)
{
	const char *key = store_printf(store, "%p+%" PRIx64, (const void *)archive, offset);
	struct source *source = table_get_text(&store->sources, key);

	if (!source && (source = source_create(store, key, archive->place)))
		note_failure(store, source, open_member(store, source, offset));
	return source && !(source->failure && source->failure_kind == ERROR_NOT_FOUND) ? source
										       : NULL;
}

const struct source *source_adopt(struct store *store, const char *name, const void *data,
				  size_t size)
{
	struct source *source = table_get_text(&store->sources, name);

	if (source)
		return source;
	source = source_create(store, name, (struct place){ .path = name });
	if (!source)
		return &without_memory;
	note_failure(store, source,
		     parse(source, SYMRIG_SOURCE_ELF, (struct file_view){ data, size }));
	return source;
}

const struct source *source_unread(struct store *store, struct place place)
{
	return source_create(store, NULL, place) ?: &without_memory;
}

void sources_deinit(struct store *store)
{
	table_each(entry, &store->symbol_tables)
		symbol_table_destroy(entry->value);
	table_each(entry, &store->sources) {
		struct source *source = entry->value;

		error_destroy(await_parsing(source));
		elf_file_destroy_owned(&source->elf);
		kallsyms_destroy_owned(&source->kallsyms);
		module_list_destroy_owned(&source->modules);
		kcore_destroy_owned(&source->kcore);
		symbol_table_destroy_owned(&source->perf_map);
		jitdump_destroy_owned(&source->jitdump);
		file_close_owned(&source->file);
	}
	table_deinit(&store->symbol_tables);
	table_deinit(&store->sources);
}

const char *source_failure_cause(const struct source *source)
{
	if (!starts_with(source->failure, source->path))
		return source->failure;
	const char *cause = source->failure + strlen(source->path);

	return starts_with(cause, ": ") ? cause + 2 : source->failure;
}

static bool is_same_device(struct file_identity own, const struct file_identity *recorded)
{
	return own.major == recorded->major && own.minor == recorded->minor;
}

/* Where perf makes a record up, the generation is 0, or for `perf inject --jit` 1. */
static bool is_same_file(struct file_identity own, const struct file_identity *recorded)
{
	return own.inode == recorded->inode && is_same_device(own, recorded) &&
	       (!own.generation || recorded->generation <= 1 ||
		own.generation == recorded->generation);
}

bool source_has_identity(const struct source *source, const struct file_identity *recorded)
{
	if (!source->file || !recorded->inode)
		return false;
	struct file_identity own = file_info(source->file)->identity;

	/* File systems that make up their numbers have the major number 0. */
	return is_same_file(own, recorded) ||
	       (own.major == 0 && is_same_file(file_mapped_identity(source->file), recorded));
}

bool source_has_other_inode(const struct source *source, const struct file_identity *recorded)
{
	return source->file && is_same_device(file_info(source->file)->identity, recorded) &&
	       !source_has_identity(source, recorded);
}

bool source_is_newer(const struct source *source, struct file_times recording)
{
	return recording.written && file_info(source->file)->times.written > recording.written;
}

bool source_was_created_during(const struct source *source, struct file_times recording)
{
	int64_t created = file_info(source->file)->times.created;

	return recording.created && created > recording.created && created < recording.written;
}

const struct symbol_table *source_symbols(struct store *store, const struct source *binary,
					  const struct source *debug, const char **failure)
{
	const char *key = store_printf(store, "%p %p", (const void *)binary, (const void *)debug);
	struct symbol_table *table = table_get_text(&store->symbol_tables, key);
	struct symrig_error *error, *warning = NULL;

	if (table)
		return table;
	error = elf_symbols_load(binary->elf, debug ? debug->elf : NULL, &table, &warning);
	if (warning)
		store_warn(store, "%s: %s", binary->path, store_message(store, warning));
	if (!error && (!*key || !table_put_text(&store->symbol_tables, key, table))) {
		symbol_table_destroy(table);
		error = error_no_memory();
	}
	*failure = error ? store_message(store, error) : NULL;
	return error ? NULL : table;
}

struct place place_extend(struct store *store, struct place place, const char *suffix)
{
	return (struct place){ .root = place.root,
			       .path = store_printf(store, "%s%s", place.path, suffix) };
}

struct place place_beside(struct store *store, struct place place, const char *name)
{
	int folder_length = (int)(base_name(place.path) - place.path);

	return (struct place){
		.root = place.root,
		.path = store_printf(store, "%.*s%s", folder_length, place.path, name),
	};
}

static bool succeeded(struct store *store, struct symrig_error *error)
{
	if (!error)
		return true;
	store_allocated(store, error->kind != ERROR_NO_MEMORY);
	error_destroy(error);
	return false;
}

bool place_stat(struct store *store, struct place place, struct file_info *info)
{
	return succeeded(store, files_stat(store->files, place.root, place.path, info));
}

void place_list(struct store *store, struct place place, struct file_names *names)
{
	if (!succeeded(store, files_list(store->files, place.root, place.path, names)))
		names->names.count = 0;
}

size_t place_read(struct store *store, struct place place, void *bytes, size_t size)
{
	OWNED(file_close) struct file *file = NULL;
	size_t got;

	if (succeeded(store, file_open(store->files, place.root, place.path, &file)) &&
	    succeeded(store, file_read(file, 0, bytes, size, &got)))
		return got;
	return 0;
}
