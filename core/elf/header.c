#include "core/elf/header.h"

static struct symrig_error *parse_ident(struct cursor *file, struct elf_header *header)
{
	if (!file->left)
		return error_create(ERROR_TRUNCATED, "the file is empty");
	if (memcmp(file->at, ELFMAG, MIN(file->left, SELFMAG)) != 0)
		return error_create(ERROR_INVALID, "not an ELF file");

	const uint8_t *ident = cursor_take(file, EI_NIDENT);

	if (!ident)
		return error_create(ERROR_TRUNCATED, "cut off inside the ELF header");
	if (ident[EI_CLASS] != ELFCLASS32 && ident[EI_CLASS] != ELFCLASS64)
		return error_create(ERROR_INVALID, "unknown ELF class %u", ident[EI_CLASS]);
	if (ident[EI_DATA] != ELFDATA2LSB && ident[EI_DATA] != ELFDATA2MSB)
		return error_create(ERROR_INVALID, "unknown ELF byte order %u", ident[EI_DATA]);
	if (ident[EI_VERSION] != EV_CURRENT)
		return error_create(ERROR_INVALID, "unknown ELF version %u", ident[EI_VERSION]);
	header->is_64 = ident[EI_CLASS] == ELFCLASS64;
	header->big_endian = ident[EI_DATA] == ELFDATA2MSB;
	return NULL;
}

struct symrig_error *elf_header_parse(const void *data, size_t size, struct elf_header *header)
{
	struct cursor file = cursor_over(data, size, false);

	*header = (struct elf_header){ 0 };
	TRY(parse_ident(&file, header));
	file.big_endian = header->big_endian;
	header->type = cursor_u16(&file);
	header->machine = cursor_u16(&file);
	cursor_u32(&file);	 /* e_version */
	elf_word(header, &file); /* e_entry */
	header->segments_offset = elf_word(header, &file);
	header->sections_offset = elf_word(header, &file);
	header->flags = cursor_u32(&file);
	cursor_u16(&file); /* e_ehsize */
	uint16_t segment_size = cursor_u16(&file);
	header->segment_count = cursor_u16(&file);
	uint16_t section_size = cursor_u16(&file);
	header->section_count = cursor_u16(&file);
	cursor_u16(&file); /* e_shstrndx */

	if (file.overrun)
		return error_create(ERROR_TRUNCATED, "cut off inside the ELF header");
	if (!header->segments_offset)
		header->segment_count = 0;
	if (header->segment_count && segment_size != elf_segment_entry_size(header))
		return error_create(ERROR_INVALID, "program headers of %u bytes each",
				    segment_size);
	if (header->sections_offset && section_size != elf_section_entry_size(header))
		return error_create(ERROR_INVALID, "section headers of %u bytes each",
				    section_size);
	return NULL;
}

uint32_t elf_segment_decode(const struct elf_header *header, struct cursor *table,
			    struct elf_segment *segment)
{
	uint32_t type = cursor_u32(table);

	if (header->is_64)
		segment->flags = cursor_u32(table);
	segment->offset = elf_word(header, table);
	segment->address = elf_word(header, table);
	elf_word(header, table); /* p_paddr */
	segment->file_size = elf_word(header, table);
	segment->memory_size = elf_word(header, table);
	if (!header->is_64)
		segment->flags = cursor_u32(table);
	segment->alignment = elf_word(header, table);
	return type;
}

static void skip_padding(struct cursor *notes, size_t total, uint64_t alignment)
{
	size_t used = total - notes->left;

	cursor_take(notes, MIN(align_up(used, alignment) - used, notes->left));
}

bool elf_find_note(struct cursor notes, uint64_t alignment, const char *owner, uint32_t type,
		   struct cursor *contents)
{
	size_t total = notes.left;

	alignment = alignment == 8 ? 8 : 4;
	while (notes.left) {
		uint32_t name_size = cursor_u32(&notes), size = cursor_u32(&notes);
		uint32_t its_type = cursor_u32(&notes);
		struct cursor name = cursor_split(&notes, name_size);

		skip_padding(&notes, total, alignment);
		*contents = cursor_split(&notes, size);
		if (notes.overrun)
			return false;
		if (its_type == type && size && text_is(cursor_string(&name), owner))
			return true;
		skip_padding(&notes, total, alignment);
	}
	return false;
}
