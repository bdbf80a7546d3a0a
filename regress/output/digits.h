/*
 * Numbers as text, far faster than printf. Each function writes at `out`, may scribble on up to
 * MAX_DIGITS bytes there, and returns the end of the number.
 */
#pragma once

#include <endian.h>

#include "base/macros.h"

#define MAX_DIGITS 40

static inline char *put_decimal(char *out, uint64_t value)
{
	char text[MAX_DIGITS], *end = text + MAX_DIGITS / 2, *start = end;

	for (; value >= 100; value /= 100) {
		unsigned int pair = (unsigned int)(value % 100);

		*--start = (char)('0' + pair % 10);
		*--start = (char)('0' + pair / 10);
	}
	*--start = (char)('0' + value % 10);
	if (value >= 10)
		*--start = (char)('0' + value / 10);
	memcpy(out, start, MAX_DIGITS / 2);
	return out + (end - start);
}

static inline char *put_signed(char *out, int32_t value)
{
	*out = '-';
	return put_decimal(out + (value < 0), (uint64_t)(value < 0 ? -(int64_t)value : value));
}

/* Spreads the digits over the bytes of a word, and turns them all into characters at once. */
static inline void put_eight_hex_digits(char *out, uint32_t value)
{
	uint64_t digits = value;

	digits = (digits | digits << 16) & 0x0000ffff0000ffff;
	digits = (digits | digits << 8) & 0x00ff00ff00ff00ff;
	digits = (digits | digits << 4) & 0x0f0f0f0f0f0f0f0f;
	uint64_t letters = (digits + 0x0606060606060606) >> 4 & 0x0101010101010101;

	digits = htobe64(digits + 0x3030303030303030 + letters * ('a' - '9' - 1));
	memcpy(out, &digits, sizeof(digits));
}

static inline char *put_hex(char *out, uint64_t value)
{
	int count = 16 - __builtin_clzll(value | 1) / 4;

	value <<= 64 - 4 * count;
	put_eight_hex_digits(out, (uint32_t)(value >> 32));
	if (count > 8)
		put_eight_hex_digits(out + 8, (uint32_t)value);
	return out + count;
}
