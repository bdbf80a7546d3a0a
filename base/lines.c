#include "base/lines.h"

#define NO_BREAK_SPACE "\xc2\xa0"
#define BYTE_ORDER_MARK "\xef\xbb\xbf"

static void put_utf8(struct buffer *out, uint32_t code)
{
	static const uint8_t lead[] = { 0, 0xc0, 0xe0, 0xf0 };
	unsigned int tail = code < 0x80 ? 0 : code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;

	buffer_putc(out, (char)(lead[tail] | code >> 6 * tail));
	while (tail--)
		buffer_putc(out, (char)(0x80 | (code >> 6 * tail & 0x3f)));
}

static struct symrig_error *recode_utf16(const uint8_t *bytes, size_t size, struct buffer *out)
{
	size_t high = bytes[0] == 0xff;
	uint32_t pending = 0;

	for (size_t i = 2; i + 1 < size; i += 2) {
		uint32_t unit = (uint32_t)bytes[i + high] << 8 | bytes[i + !high];

		if (((unit & 0xfc00) == 0xdc00) != (pending != 0))
			return error_create(ERROR_INVALID, "offset %#zx: broken UTF-16", i);
		if ((unit & 0xfc00) == 0xd800) {
			pending = unit;
			continue;
		}
		put_utf8(out,
			 pending ? 0x10000 + ((pending & 0x3ff) << 10 | (unit & 0x3ff)) : unit);
		pending = 0;
	}
	if (size % 2 || pending)
		return error_create(ERROR_TRUNCATED, "cut off inside a UTF-16 character");
	return NULL;
}

static void replace_no_break_spaces(struct buffer *text)
{
	size_t kept = 0;

	for (size_t i = 0; i < text->size; i++) {
		if (starts_with(text->data + i, NO_BREAK_SPACE))
			text->data[++i] = ' ';
		text->data[kept++] = text->data[i];
	}
	buffer_truncate(text, kept);
}

struct symrig_error *lines_init(struct lines *lines, const void *data, size_t size)
{
	SCOPED(buffer_deinit) struct buffer recoded = { 0 };
	const char *text = size ? data : "";

	*lines = (struct lines){ 0 };
	if (size >= 2 && (memcmp(text, "\xff\xfe", 2) == 0 || memcmp(text, "\xfe\xff", 2) == 0)) {
		TRY(recode_utf16(data, size, &recoded));
		size = 0;
	} else if (memchr(text, NO_BREAK_SPACE[0], size) && memmem(text, size, NO_BREAK_SPACE, 2)) {
		buffer_append(&recoded, text, size);
	}
	TRY_ALLOC(!recoded.failed);
	if (recoded.size) {
		replace_no_break_spaces(&recoded);
		text = recoded.data;
		size = recoded.size;
	}
	const char *nul = memchr(text, 0, size);

	if (nul)
		return error_create(ERROR_INVALID, "offset %#zx: a NUL byte, so this is not text",
				    (size_t)(nul - text));
	lines->next = size >= 3 && memcmp(text, BYTE_ORDER_MARK, 3) == 0 ? text + 3 : text;
	lines->end = text + size;
	lines->has_carriage_returns = memchr(text, '\r', size);
	lines->recoded = recoded;
	recoded.data = NULL;
	return NULL;
}

void lines_deinit(struct lines *lines)
{
	buffer_deinit(&lines->recoded);
}

static const char *end_of_line(const struct lines *lines)
{
	const char *at = lines->next;

	if (!lines->has_carriage_returns)
		return memchr(at, '\n', (size_t)(lines->end - at)) ?: lines->end;
	while (at < lines->end && *at != '\n' && *at != '\r')
		at++;
	return at;
}

bool lines_next(struct lines *lines, struct line *line)
{
	if (lines->next == lines->end)
		return false;
	const char *start = lines->next, *stop = end_of_line(lines);

	lines->next = stop;
	if (lines->next < lines->end && *lines->next == '\r')
		lines->next++;
	if (lines->next < lines->end && *lines->next == '\n')
		lines->next++;
	while (stop > start && (stop[-1] == ' ' || stop[-1] == '\t'))
		stop--;
	*line = (struct line){ start, (size_t)(stop - start) };
	lines->number++;
	return true;
}
