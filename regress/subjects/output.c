#include "regress/subjects/output.h"

#include <ctype.h>
#include <errno.h>

struct output_lines output_lines_of(struct buffer *output)
{
	if (!output->size)
		return (struct output_lines){ 0 };
	return (struct output_lines){ output->data, output->data + output->size, 0 };
}

char *output_next_line(struct output_lines *lines)
{
	char *line = lines->next;

	if (line == lines->end)
		return NULL;
	char *end = strchrnul(line, '\n');

	lines->next = MIN(end + 1, lines->end);
	lines->number++;
	*end = '\0';
	return line;
}

static bool take_number(char **text, int base, uint64_t *value)
{
	errno = 0;
	*value = strtoull(*text, text, base);
	return !errno;
}

bool take_hex(char **text, uint64_t *value)
{
	return isxdigit((uint8_t) * *text) && take_number(text, 16, value);
}

bool take_decimal(char **text, uint64_t *value)
{
	return isdigit((uint8_t) * *text) && take_number(text, 10, value);
}
