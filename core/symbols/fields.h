/* The blank-separated fields of a line of kallsyms, /proc/modules or a perf map. */
#pragma once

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

/* Takes the next field off `rest`. At the end of the line it is empty. */
static inline struct line next_field(struct line *rest)
{
	skip_blanks(rest);

	struct line field = { rest->text, 0 };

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
