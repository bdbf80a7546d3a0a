/* The blank-separated fields of a line of kallsyms, /proc/modules or a perf map. */
#pragma once

#include <endian.h>

#include "base/arena.h"
#include "base/lines.h"

static inline bool is_blank(char letter)
{
	return letter == ' ' || letter == '\t';
}

static inline void skip_blanks(struct line *rest)
{
	for (; rest->length && is_blank(*rest->text); rest->length--)
		rest->text++;
}

#define EACH_BYTE(value) (UINT64_C(0x0101010101010101) * (value))

/* How many of the eight bytes come before the first that is a blank or a control character. */
static inline size_t count_letters(const char *bytes)
{
	uint64_t word;

	memcpy(&word, bytes, sizeof(word));
	word = le64toh(word);
	word = (word - EACH_BYTE(' ' + 1)) & ~word & EACH_BYTE(0x80);
	return word ? (size_t)__builtin_ctzll(word) / 8 : 8;
}

/* Takes the next field off `rest`. At the end of the line it is empty. */
static inline struct line next_field(struct line *rest)
{
	skip_blanks(rest);

	struct line field = { rest->text, 0 };

	for (size_t step = 8; step == 8 && rest->length - field.length >= 8; field.length += step)
		step = count_letters(field.text + field.length);
	while (field.length < rest->length && !is_blank(field.text[field.length]))
		field.length++;
	rest->text += field.length;
	rest->length -= field.length;
	return field;
}

static inline bool field_is(struct line field, const char *text)
{
	return field.length == strlen(text) && memcmp(field.text, text, field.length) == 0;
}

/* In either case, with or without 0x. */
bool field_hex(struct line field, uint64_t *value);
bool field_decimal(struct line field, uint64_t *value);
/* A kernel address, which is 0 where the kernel hides it. */
bool field_address(struct line field, uint64_t *value);
/* A copy with underscores for dashes, as the kernel spells it. NULL if memory ran out. */
char *field_module_name(struct line field, struct arena *arena);
