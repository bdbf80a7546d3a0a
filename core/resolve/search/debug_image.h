/*
 * The CFI and DWARF of one build of a file. Each part is looked for and opened on its first use, so
 * a recording that needs none pays for none, and each answer is kept.
 */
#pragma once

#include "core/dwarf/cfi.h"
#include "core/dwarf/debug_info.h"
#include "core/resolve/machine/machine.h"

/* A binary, its debug file, and a debug file that has only DWARF. */
#define IMAGE_FILES 3

struct debug_image {
	struct machine *machine;
	const char *path; /* the recorded one */
	const struct symbol_table *symbols;
	const struct source *files[IMAGE_FILES];
	struct binding trail; /* of the search for DWARF */
	bool has_searched;

	struct cfi *tables[2 * IMAGE_FILES]; /* .eh_frame and .debug_frame of each file */
	size_t opened_tables;
	const char *cfi_problem;
	struct table sites; /* the unwinder's */

	bool has_opened_info;
	const struct source *info_file;
	struct debug_info *info;
	uint64_t info_shift;
	struct table levels, functions;
};

/* For a binding that has its binary and symbols. NULL if memory ran out. */
struct debug_image *debug_image_of(struct machine *machine, const struct binding *binding,
				   const char *path);
void debug_images_deinit(struct machine *machine);

/* Whether a search has shown that it has no DWARF. */
static inline bool debug_image_lacks_info(const struct debug_image *image)
{
	return !image || (image->has_opened_info && !image->info);
}

/* These give NULL if nothing is known of the address, and take an image that is NULL. */
const struct frame_rules *debug_image_rules(struct debug_image *image, uint64_t address,
					    const char **problem);
const struct source_levels *debug_image_levels(struct debug_image *image, uint64_t address);
/* The function as a symbol. If there is one, this also sets the file that it is from. */
const struct symbol *debug_image_function(struct debug_image *image, uint64_t address,
					  const struct source **source);
