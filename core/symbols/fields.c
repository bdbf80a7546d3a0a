#include "core/symbols/fields.h"

static struct line without_hex_prefix(struct line field)
{
	if (field.length >= 2 && field.text[0] == '0' && (field.text[1] | 0x20) == 'x')
		return (struct line){ field.text + 2, field.length - 2 };
	return field;
}

bool field_hex(struct line field, uint64_t *value)
{
	/* One more than the digit's value, so that 0 is no digit. */
	static const uint8_t digits[256] = {
		['0'] = 1, 2,  3,  4,  5,  6,	       7,  8,  9,  10, ['A'] = 11,
		12,	   13, 14, 15, 16, ['a'] = 11, 12, 13, 14, 15, 16,
	};
	uint64_t number = 0, all_digits = 0;

	field = without_hex_prefix(field);
	for (; field.length > 16 && field.text[0] == '0'; field.length--)
		field.text++;
	if (!field.length || field.length > 16)
		return false;
#pragma GCC unroll 16
	for (size_t i = 0; i < field.length; i++) {
		uint64_t digit = digits[(uint8_t)field.text[i]] - UINT64_C(1);

		all_digits |= digit;
		number = number << 4 | digit;
	}
	*value = number;
	return all_digits < 16;
}

bool field_decimal(struct line field, uint64_t *value)
{
	*value = 0;
	for (size_t i = 0; i < field.length; i++) {
		unsigned int digit = (unsigned int)(field.text[i] - '0');

		if (digit > 9 || __builtin_mul_overflow(*value, 10, value) ||
		    __builtin_add_overflow(*value, digit, value))
			return false;
	}
	return field.length > 0;
}

bool field_address(struct line field, uint64_t *value)
{
	if (field_hex(field, value))
		return true;

	/* "0x" stands alone where blanks pad the "(null)" after it. */
	struct line rest = without_hex_prefix(field);

	*value = 0;
	return field.length && (!rest.length || field_is(rest, "(null)") ||
				field_is(rest, "(ptrval)") || field_is(rest, "(____ptrval____)"));
}

char *field_module_name(struct line field, struct arena *arena)
{
	char *name = arena_strndup(arena, field.text, field.length);

	for (char *dash = name; dash && (dash = strchr(dash, '-'));)
		*dash = '_';
	return name;
}
