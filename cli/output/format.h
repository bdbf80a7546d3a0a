/* The output formats of `symrig resolve`. */
#pragma once

#include <stdio.h>

#include "base/pages.h"
#include "base/tools/alloc.h"
#include "core/inspect.h"

#define UNKNOWN_NAME "[unknown]"

struct format_options {
	FILE *stream;
	bool data_addresses, inlines, source_lines, branches;
	bool count_samples; /* a sample weighs 1, not its period */
};

struct output_format {
	const char *name;
	bool has_rows; /* it prints each frame as it comes */
	bool needs_callers;
	void *(*create)(const struct format_options *options);
	/* Takes whole samples, maybe on another thread. */
	void (*add)(void *self, const row_list *rows);
	/* Prints what is left, and destroys `self`. Call it before closing the recording. */
	void (*finish)(void *self);
};

extern const struct output_format tsv_format, json_format, folded_format, summary_format;

/* Zeroed, and with cache lines of its own, which the other thread does not take away. */
static inline void *format_alloc(size_t size)
{
	size = (size_t)align_up(size, 2 * CACHE_LINE);
	return memset(MUST(aligned_alloc(2 * CACHE_LINE, size)), 0, size);
}

static inline uint64_t sample_weight(const struct format_options *options,
				     const struct sample_row *sample)
{
	return options->count_samples ? 1 : sample->period;
}
