/*
 * The parts of ELF that we decode ourselves: they are checked before libelf sees a file, and kcore
 * is too large to give to it.
 */
#pragma once

#include <elf.h>

#include "core/elf/file.h"
#include "core/io/cursor.h"

struct elf_header {
	bool is_64, big_endian;
	uint16_t type, machine;
	uint32_t flags;
	uint64_t segments_offset, sections_offset;
	uint16_t segment_count, section_count;
};

MUST_USE struct symrig_error *elf_header_parse(const void *data, size_t size,
					       struct elf_header *header);
/* Steps over one program header, and returns its type. */
uint32_t elf_segment_decode(const struct elf_header *header, struct cursor *table,
			    struct elf_segment *segment);
/* The contents of the first note of that owner and type that has any. */
bool elf_find_note(struct cursor notes, uint64_t alignment, const char *owner, uint32_t type,
		   struct cursor *contents);

static inline uint64_t elf_word(const struct elf_header *header, struct cursor *cursor)
{
	return header->is_64 ? cursor_u64(cursor) : cursor_u32(cursor);
}

static inline size_t elf_segment_entry_size(const struct elf_header *header)
{
	return header->is_64 ? sizeof(Elf64_Phdr) : sizeof(Elf32_Phdr);
}

static inline size_t elf_section_entry_size(const struct elf_header *header)
{
	return header->is_64 ? sizeof(Elf64_Shdr) : sizeof(Elf32_Shdr);
}
