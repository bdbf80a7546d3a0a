/*
 * Numbers as text, far faster than printf. Each function writes at `out`, may scribble on up to
 * MAX_DIGITS bytes there, and returns the end of the number.
 */
#pragma once

#include <endian.h>

#include "base/macros.h"

#define MAX_DIGITS 24
#define ALL_ZEROS 0x3030303030303030

/* "0000", "0001" and so on, with nothing in between. */
extern const char four_digits[];

/* The first digit is in the lowest byte. */
static inline uint64_t eight_digits(uint32_t value)
{
	uint32_t high, low;

	memcpy(&high, four_digits + value / 10000 * sizeof(high), sizeof(high));
	memcpy(&low, four_digits + value % 10000 * sizeof(low), sizeof(low));
	return le32toh(high) | (uint64_t)le32toh(low) << 32;
}

static inline char *put_digits(char *out, uint64_t digits, int count)
{
	digits = htole64(digits);
	return (char *)memcpy(out, &digits, sizeof(digits)) + count;
}

/* `value` has at most eight digits. */
static inline char *put_first_digits(char *out, uint64_t value)
{
	uint64_t digits = eight_digits((uint32_t)value);
	int zeros = __builtin_ctzll((digits ^ ALL_ZEROS) | UINT64_C(1) << 56) / 8;

	return put_digits(out, digits >> 8 * zeros, 8 - zeros);
}

static inline __attribute__((always_inline)) char *put_decimal(char *out, uint64_t value)
{
	const uint64_t group = 100000000;

	if (value < 10)
		return put_digits(out, '0' + value, 1);
	if (value < group)
		return put_first_digits(out, value);
	if (value < group * group)
		out = put_first_digits(out, value / group);
	else
		out = put_digits(put_first_digits(out, value / group / group),
				 eight_digits((uint32_t)(value / group % group)), 8);
	return put_digits(out, eight_digits((uint32_t)(value % group)), 8);
}

static inline char *put_signed(char *out, int32_t value)
{
	*out = '-';
	return put_decimal(out + (value < 0), (uint64_t)(value < 0 ? -(int64_t)value : value));
}

typedef uint64_t word_pair __attribute__((vector_size(16)));
typedef int8_t byte_block __attribute__((vector_size(16)));

/* Gives each digit a byte, and turns them all into characters at once. */
static inline char *put_hex(char *out, uint64_t value)
{
	typedef uint8_t eight_bytes __attribute__((vector_size(8)));
	typedef uint16_t digit_pairs __attribute__((vector_size(16)));
	int count = 16 - __builtin_clzll(value | 1) / 4;
	digit_pairs pairs = __builtin_convertvector((eight_bytes)htobe64(value << (64 - 4 * count)),
						    digit_pairs);
	byte_block digits = (byte_block)(BYTE_ORDER == LITTLE_ENDIAN ? pairs >> 4 | pairs << 8
								     : pairs << 4 | pairs) &
			    15;

	digits += '0' + ((digits > 9) & ('a' - '9' - 1));
	return (char *)memcpy(out, &digits, sizeof(digits)) + count;
}
