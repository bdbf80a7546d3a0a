#include "fuzz/support/parts.h"

#include "base/tools/alloc.h"

void parts_init(struct parts *parts, const uint8_t *data, size_t size)
{
	const size_t separator_size = strlen(PART_SEPARATOR);

	parts->count = 0;
	for (size_t offset = 0; offset <= size && parts->count < MOST_PARTS;) {
		const uint8_t *end =
			memmem(data + offset, size - offset, PART_SEPARATOR, separator_size);
		struct part *part = &parts->items[parts->count++];

		part->offset = offset;
		part->size = (end ? (size_t)(end - data) : size) - offset;
		part->data = memcpy(MUST(malloc(part->size ?: 1)), data + offset, part->size);
		offset += part->size + separator_size;
	}
}

void parts_deinit(struct parts *parts)
{
	while (parts->count)
		free(parts->items[--parts->count].data);
}

size_t part_heading_size(const struct part *part)
{
	const uint8_t *newline = memchr(part->data, '\n', part->size);

	return newline ? (size_t)(newline - part->data) + 1 : 0;
}
