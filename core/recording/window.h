/* The bytes of a stream that have arrived and are not used yet. A zeroed window is empty. */
#pragma once

#include "base/buffer.h"
#include "core/recording/format.h"

#define WINDOW_STEP ((size_t)64 << 10)

struct window {
	struct buffer bytes;
	size_t used;
};

static inline size_t window_left(const struct window *window)
{
	return window->bytes.size - window->used;
}

/* Steps over the next record, if all of it is there. Otherwise only its header may be valid. */
static inline bool window_take_record(struct window *window, bool big_endian,
				      struct raw_record *raw)
{
	if (window_left(window) < RECORD_HEADER_SIZE)
		return false;
	struct cursor rest = { (const uint8_t *)window->bytes.data + window->used,
			       window_left(window), big_endian, false };

	if (!raw_record_take(&rest, raw))
		return false;
	window->used += raw->size;
	return true;
}

/* Forgets what is used, and adds `size` unset bytes. NULL if memory ran out. */
static inline char *window_extend(struct window *window, size_t size)
{
	size_t left = window_left(window);

	if (left)
		memmove(window->bytes.data, window->bytes.data + window->used, left);
	buffer_truncate(&window->bytes, left);
	window->used = 0;
	return buffer_extend(&window->bytes, size);
}

/* Gives back the part of an extension that was not filled. */
static inline void window_shrink(struct window *window, size_t size)
{
	buffer_truncate(&window->bytes, window->bytes.size - size);
}
