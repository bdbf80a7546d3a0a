/*
 * The one decoder of binary input. A read past the end gives zero, leaves the position alone and
 * sets `overrun`, which stays set and fails every later read. So a parser decodes a whole
 * structure, and checks once before it uses any of it.
 */
#pragma once

#include "base/macros.h"

struct cursor {
	const uint8_t *at;
	size_t left;
	bool big_endian;
	bool overrun;
};

static inline struct cursor cursor_over(const void *bytes, size_t size, bool big_endian)
{
	return (struct cursor){ .at = bytes ?: (const void *)"",
				.left = bytes ? size : 0,
				.big_endian = big_endian };
}

/* Steps over `size` bytes and returns them, or NULL. */
static inline const uint8_t *cursor_take(struct cursor *cursor, uint64_t size)
{
	if (__builtin_expect(cursor->overrun || size > cursor->left, 0)) {
		cursor->overrun = true;
		return NULL;
	}
	cursor->at += size;
	cursor->left -= (size_t)size;
	return cursor->at - size;
}

/* Steps over `count` items, whose total size may not fit in 64 bits. */
static inline const uint8_t *cursor_take_array(struct cursor *cursor, uint64_t count, uint64_t size)
{
	uint64_t total;

	return cursor_take(cursor,
			   __builtin_mul_overflow(count, size, &total) ? UINT64_MAX : total);
}

/* Steps over `size` bytes and returns a cursor over just those. */
static inline struct cursor cursor_split(struct cursor *cursor, uint64_t size)
{
	const uint8_t *bytes = cursor_take(cursor, size);
	struct cursor part = cursor_over(bytes, bytes ? (size_t)size : 0, cursor->big_endian);

	part.overrun = !bytes;
	return part;
}

static inline bool cursor_swaps(const struct cursor *cursor)
{
	return cursor->big_endian != (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__);
}

static inline uint8_t cursor_u8(struct cursor *cursor)
{
	const uint8_t *bytes = cursor_take(cursor, 1);

	return bytes ? *bytes : 0;
}

#define DEFINE_CURSOR_READ(bits)                                                    \
	static inline uint##bits##_t cursor_u##bits(struct cursor *cursor)          \
	{                                                                           \
		uint##bits##_t value = 0;                                           \
		const uint8_t *bytes = cursor_take(cursor, sizeof(value));          \
		if (bytes)                                                          \
			memcpy(&value, bytes, sizeof(value));                       \
		return cursor_swaps(cursor) ? __builtin_bswap##bits(value) : value; \
	}

/* cursor_u16, cursor_u32 and cursor_u64 */
DEFINE_CURSOR_READ(16)
DEFINE_CURSOR_READ(32)
DEFINE_CURSOR_READ(64)

/* Steps over a NUL-terminated string and returns it, or "". */
static inline const char *cursor_string(struct cursor *cursor)
{
	const uint8_t *nul = memchr(cursor->at, 0, cursor->left);

	return (const char *)cursor_take(cursor,
					 nul ? (uint64_t)(nul - cursor->at) + 1 : UINT64_MAX)
		       ?: "";
}
