/* Text in aligned columns. A zeroed grid is empty. */
#pragma once

#include "base/arena.h"
#include "base/buffer.h"
#include "base/vector.h"

struct grid_cell {
	const char *text;
	const char *colour; /* a terminal's escape sequence, or NULL */
	size_t column;
	bool is_number; /* aligned to the right */
};

struct grid {
	VECTOR(struct grid_cell) cells;
	size_t next_column;
	struct arena strings;
};

/* Escapes the text. The cell is valid until the next one is added. */
PRINTF_LIKE(2, 3) struct grid_cell *grid_add(struct grid *grid, const char *format, ...);
void grid_end_row(struct grid *grid);
void grid_print(const struct grid *grid, const char *indent, struct buffer *out);
void grid_deinit(struct grid *grid);
