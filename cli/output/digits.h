/*
 * Numbers as text, far faster than printf. Each function writes at `out`, may scribble on up to
 * MAX_DIGITS bytes there, and returns the end of the number.
 */
#pragma once

#include <endian.h>

#include "base/macros.h"

#define MAX_DIGITS 24
#define ALL_ZEROS 0x3030303030303030

/* One decimal digit in each byte, the first lowest. Each step halves all groups at once. */
static inline uint64_t eight_decimal_digits(uint32_t value)
{
	uint64_t fours = value / 10000 | (uint64_t)(value % 10000) << 32;
	uint64_t hundreds = fours * 10486 >> 20 & 0x0000007f0000007f; /* x / 100 below 10,000 */
	uint64_t twos = hundreds | (fours - hundreds * 100) << 16;
	uint64_t tens = twos * 103 >> 10 & 0x000f000f000f000f; /* x / 10 below 100 */

	return tens | (twos - tens * 10) << 8;
}

static inline char *put_digits(char *out, uint64_t digits, int count)
{
	digits = htole64(digits + ALL_ZEROS);
	return (char *)memcpy(out, &digits, sizeof(digits)) + count;
}

static inline char *put_decimal(char *out, uint64_t value)
{
	uint32_t groups[2];
	int count = 0;

	if (value < 10)
		return put_digits(out, value, 1);
	for (; value >= 100000000; value /= 100000000)
		groups[count++] = (uint32_t)(value % 100000000);
	uint64_t first = eight_decimal_digits((uint32_t)value);
	int zeros = __builtin_ctzll(first) / 8;

	out = put_digits(out, first >> 8 * zeros, 8 - zeros);
	while (count)
		out = put_digits(out, eight_decimal_digits(groups[--count]), 8);
	return out;
}

static inline char *put_signed(char *out, int32_t value)
{
	*out = '-';
	return put_decimal(out + (value < 0), (uint64_t)(value < 0 ? -(int64_t)value : value));
}

typedef uint64_t word_pair __attribute__((vector_size(16)));
typedef int8_t byte_block __attribute__((vector_size(16)));

/* Moves the upper half of each group of digits to the place that comes first in memory. */
static inline word_pair spread(word_pair groups, int bits, uint64_t mask)
{
	if (BYTE_ORDER == LITTLE_ENDIAN)
		return (groups >> bits & mask) | (groups & mask) << 2 * bits;
	return (groups >> bits & mask) << 2 * bits | (groups & mask);
}

/* Gives each digit a byte, and turns them all into characters at once. */
static inline char *put_hex(char *out, uint64_t value)
{
	int count = 16 - __builtin_clzll(value | 1) / 4;

	value <<= 64 - 4 * count;
	word_pair groups = spread((word_pair){ value >> 32, (uint32_t)value }, 16, 0xffff);
	byte_block digits =
		(byte_block)spread(spread(groups, 8, 0xff000000ff), 4, 0x000f000f000f000f);

	digits += '0' + ((digits > 9) & ('a' - '9' - 1));
	return (char *)memcpy(out, &digits, sizeof(digits)) + count;
}
