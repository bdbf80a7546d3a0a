#include "core/resolve/search/debug_image.h"

#include <elf.h>

#include "core/elf/contents.h"
#include "core/resolve/search/debug_file.h"
#include "core/resolve/search/debug_links.h"

#define MAX_PADDING 63

/* Stands in a table for an address of which nothing is known. */
static const struct source_levels no_levels;

struct debug_image *debug_image_of(struct machine *machine, const struct binding *binding,
				   const char *path)
{
	const char *key =
		store_printf(machine->store, "%p %s", (const void *)binding->symbols, path);
	struct debug_image *image = table_get_text(&machine->debug_images, key);

	if (image || !(image = store_alloc(machine->store, sizeof(*image))))
		return image;
	image->machine = machine;
	image->path = path;
	image->symbols = binding->symbols;
	image->files[0] = binding->binary;
	image->files[1] = binding->named_by != binding->binary ? binding->named_by : NULL;
	image->trail = binding_empty(machine->store, binding->dso);
	return store_allocated(machine->store, table_put_text(&machine->debug_images, key, image))
		       ? image
		       : NULL;
}

void debug_images_deinit(struct machine *machine)
{
	table_each(entry, &machine->containers)
		debug_images_deinit(entry->value);
	table_each(entry, &machine->debug_images) {
		struct debug_image *image = entry->value;

		for (size_t i = 0; i < image->opened_tables; i++)
			cfi_close(image->tables[i]);
		debug_info_close(image->info);
		table_deinit(&image->sites);
		table_deinit(&image->levels);
		table_deinit(&image->functions);
	}
	table_deinit(&machine->debug_images);
}

static bool has_debug_info(const struct source *file)
{
	return file && elf_debug_section(file->elf, ".debug_info");
}

/* The search for symbols ends at the first file that has some. */
static const struct source *file_at(struct debug_image *image, size_t index)
{
	if (index == IMAGE_FILES - 1 && !image->has_searched && !has_debug_info(image->files[0]) &&
	    !has_debug_info(image->files[1])) {
		image->has_searched = true;
		image->files[index] = debug_file_find_dwarf(image->machine, &image->trail,
							    image->files[0], image->path);
	}
	return image->files[index];
}

/* prelink moves a library, and leaves its debug file as it was. */
static uint64_t shift_to(const struct debug_image *image, const struct source *file)
{
	if (!image->files[0])
		return 0;
	const struct elf_section *own = elf_file_section_named(image->files[0]->elf, ".text");
	const struct elf_section *other = elf_file_section_named(file->elf, ".text");

	return own && other ? other->address - own->address : 0;
}

static const char *note_problem(struct debug_image *image, const struct source *file,
				struct symrig_error *error)
{
	struct store *store = image->machine->store;
	const char *problem = store_message(store, error_prefix(error, "%s", file->path));

	store_warn(store, "%s", problem);
	return problem;
}

const struct frame_rules *debug_image_rules(struct debug_image *image, uint64_t address,
					    const char **problem)
{
	struct frame_rules *rules = NULL;

	for (size_t i = 0; image && !rules && i < ARRAY_SIZE(image->tables); i++) {
		const struct source *file = file_at(image, i / 2);
		struct symrig_error *error;

		if (i == image->opened_tables) {
			image->opened_tables++;
			if (file && (error = cfi_open(file->elf, (enum cfi_section)(i % 2),
						      &image->tables[i])))
				image->cfi_problem = note_problem(image, file, error);
		}
		if (!file || !image->tables[i])
			continue;
		error = cfi_find(image->tables[i], address + (i < 2 ? 0 : shift_to(image, file)),
				 &image->machine->store->arena, &rules);
		if (error)
			*problem = note_problem(image, file, error_prefix(error, "bad CFI"));
	}
	/* Only now are all tables open, whatever was asked before. */
	if (image && !rules && !*problem)
		*problem = image->cfi_problem;
	return rules;
}

static void open_info(struct debug_image *image)
{
	image->has_opened_info = true;
	for (size_t i = 0; i < IMAGE_FILES && !image->info; i++) {
		const struct source *file = file_at(image, i);

		if (!has_debug_info(file))
			continue;
		image->info_file = file;
		image->info_shift = shift_to(image, file);
		binding_take(&image->trail, i ? SYMRIG_SOURCE_DEBUG_FILE : SYMRIG_SOURCE_ELF, file,
			     "it has .debug_info");
		struct symrig_error *error =
			debug_info_open(file->elf, debug_links_of(image), &image->info);

		if (error)
			binding_refuse(&image->trail, SYMRIG_SOURCE_DEBUG_FILE, file,
				       SYMRIG_BAD_FILE, "%s",
				       note_problem(image, file, error) + strlen(file->path) + 2);
	}
}

const struct source_levels *debug_image_levels(struct debug_image *image, uint64_t address)
{
	if (image && !image->has_opened_info)
		open_info(image);
	if (!image || !image->info)
		return NULL;
	struct source_levels *levels = table_get(&image->levels, address);

	if (!levels) {
		OWNED(error_destroy)
		struct symrig_error *error =
			debug_info_find(image->info, address + image->info_shift, &levels);

		store_allocated(
			image->machine->store,
			!error && table_put(&image->levels, address, levels ?: (void *)&no_levels));
	}
	return levels == &no_levels ? NULL : levels;
}

/*
 * Whether the address lies between two symbols, with nothing there but what assemblers align code
 * with. A chain of frame pointers often strays to a function's start, and so to the byte before it.
 */
static bool is_padding(const struct debug_image *image, uint64_t address)
{
	/* The bytes of the no-ops of x86, arm64 and RISC-V, and of int3. */
	static const char fillers[] =
		"\x90\x66\x2e\x0f\x1f\x40\x44\x80\x84\xcc\x20\x03\xd5\x01\x13";
	const struct symbol *before = symbol_table_before(image->symbols, address);
	const struct symbol *after = symbol_table_after(image->symbols, address);

	if (!before || !after || after->start - address > MAX_PADDING)
		return false;
	const struct elf_file *file = image->files[0]->elf;
	uint64_t start = before->sized ? before->end : address + 1, function;

	/* Where a symbol has no size, its CFI may show where it ends. */
	while (!before->sized && after->start - start <= MAX_PADDING &&
	       !elf_file_function_start(file, start - 1, &function))
		start--;
	if (start > address || after->start - start > MAX_PADDING)
		return false;
	struct cursor gap = elf_file_bytes_from(file, start);

	for (uint64_t at = start; at < after->start; at++)
		if (!memchr(fillers, cursor_u8(&gap), sizeof(fillers)))
			return false;
	return !gap.overrun;
}

/* Stubs, data and padding are not worth loading DWARF for. */
static bool may_be_in_function(const struct debug_image *image, uint64_t address)
{
	const struct elf_section *section = elf_file_section_at(image->files[0]->elf, address);

	if (is_padding(image, address))
		return false;
	return !elf_file_info(image->files[0]->elf)->section_count ||
	       (section && section->flags & SHF_EXECINSTR && !elf_section_is_plt(section));
}

const struct symbol *debug_image_function(struct debug_image *image, uint64_t address,
					  const struct source **source)
{
	if (debug_image_lacks_info(image) || !may_be_in_function(image, address))
		return NULL;
	const struct source_levels *levels = debug_image_levels(image, address);
	struct store *store = image->machine->store;

	if (!levels || !levels->items[0].name)
		return NULL;
	struct symbol *symbol = table_get(&image->functions, address);

	if (!symbol && (symbol = store_alloc(store, sizeof(*symbol)))) {
		*symbol = (struct symbol){ levels->start - image->info_shift,
					   levels->end - image->info_shift, levels->items[0].name,
					   .sized = true };
		store_allocated(store, table_put(&image->functions, address, symbol));
	}
	*source = image->info_file;
	return symbol;
}
