/* Where the parts of a file are at run time. */
#include "core/elf/internal.h"

#define LARGEST_MODULE ((uint64_t)1 << 32)

/* The loader of arm, arm64, loongarch, ppc and riscv grows these to hold the stubs that it makes.
 */
static bool is_sized_by_loader(const struct elf_section *section)
{
	return text_is(section->name, ".plt") || text_is(section->name, ".stubs") ||
	       text_is(section->name, ".text.ftrace_trampoline") ||
	       text_is(section->name, ".ftrace_trampoline");
}

/* A kernel that cannot unload modules frees their .exit sections with the .init ones. */
static bool keeps_exit_code(const struct elf_file *file)
{
	const char *magic = elf_module_tag(file, "vermagic=");

	return !magic || strstr(magic, " mod_unload");
}

static bool stays_loaded(const struct elf_file *file, const struct elf_section *section,
			 bool keeps_exit)
{
	/* The loader of ppc64 frees no .init section. */
	if (starts_with(section->name, ".init"))
		return file->header.machine == EM_PPC64;
	return keeps_exit || !starts_with(section->name, ".exit");
}

/* Some configurations of arm put the unwinding tables among the code, to keep them in reach. */
static bool may_be_among_code(const struct elf_file *file, const struct elf_section *section)
{
	return file->header.machine == EM_ARM && section->size &&
	       (starts_with(section->name, ".ARM.exidx") ||
		starts_with(section->name, ".ARM.extab")) &&
	       !starts_with(section->name + strlen(".ARM.exidx"), ".init");
}

/* Against erratum 843419, a Cortex-A53 aligns a section further if it has an ADRP instruction. */
static bool may_be_realigned(const struct elf_file *file, const struct elf_section *section,
			     bool has_relocations)
{
	return file->header.machine == EM_AARCH64 && has_relocations && section->size &&
	       section->address % 4096;
}

/* The code that stays after initialization, in section order, each part at its alignment. */
static void place_module_sections(struct elf_file *file)
{
	bool keeps_exit = keeps_exit_code(file), follows_tables = false;
	bool has_plt = elf_file_section_named(file, ".plt");
	bool has_relocations = elf_section_of_type(file, SHT_RELA);
	uint64_t end = 0;

	/* The loader of parisc puts stubs in front of every section. */
	file->has_stubs_first = file->header.machine == EM_PARISC;
	vector_each(section, &file->sections) {
		if (is_sized_by_loader(section)) {
			if (end)
				return;
			file->has_stubs_first = true;
			continue;
		}
		follows_tables |= has_plt && may_be_among_code(file, section);
		if (!elf_section_is_code(section) || !stays_loaded(file, section, keeps_exit))
			continue;
		if (section->size > LARGEST_MODULE || section->alignment > LARGEST_MODULE ||
		    (end && file->header.machine == EM_PARISC))
			return;
		section->address = align_up(end, section->alignment);
		section->placed = true;
		if (!file->guessed_from &&
		    (follows_tables || may_be_realigned(file, section, has_relocations)))
			file->guessed_from = section->address;
		end = section->address + section->size;
	}
}

static void place_linked_sections(struct elf_file *file)
{
	vector_each(section, &file->sections) {
		/* .tbss has an address, but shares it with what follows. */
		bool is_template = (section->flags & SHF_TLS) && section->type == SHT_NOBITS;

		section->address = section->header_address;
		section->placed = (section->flags & SHF_ALLOC) && !is_template &&
				  section->size <= UINT64_MAX - section->address;
	}
}

static int compare_addresses(const void *left, const void *right)
{
	const struct elf_section *const *a = left, *const *b = right;

	return COMPARE((*a)->address, (*b)->address) ?: COMPARE(*a, *b);
}

static bool add_span(struct elf_file *file, uint64_t offset, uint64_t address, uint64_t size)
{
	size = MIN(size, UINT64_MAX - MAX(offset, address));
	return !size || vector_append(&file->spans, (struct span){ offset, address, size });
}

/*
 * Some builds of `perf inject --jit` wrote one segment, at offset 0 and as long as the code, and
 * put .text elsewhere. Their mappings follow the segment, so it is stretched to the end of .text.
 */
static uint64_t loaded_size(const struct elf_file *file, const struct elf_segment *segment)
{
	const struct elf_section *text =
		file->segments.count == 1 ? elf_file_section_named(file, ".text") : NULL;

	if (!text || !text->placed || text->type == SHT_NOBITS ||
	    text->address < segment->address || text->size != segment->file_size)
		return segment->file_size;
	return text->address - segment->address + text->size;
}

/* Offsets can be in several segments. Code comes first, then data, then .bss. */
static struct symrig_error *add_segment_spans(struct elf_file *file)
{
	vector_each(segment, &file->segments)
		if (segment->flags & PF_X)
			TRY_ALLOC(add_span(file, segment->offset, segment->address,
					   loaded_size(file, segment)));
	vector_each(segment, &file->segments)
		if (!(segment->flags & PF_X))
			TRY_ALLOC(add_span(file, segment->offset, segment->address,
					   segment->file_size));
	/* A debug file's segments have no contents, and offsets that mean nothing. */
	vector_each(segment, &file->segments)
		if ((segment->flags & PF_W) && segment->file_size)
			TRY_ALLOC(add_span(file, segment->offset, segment->address,
					   segment->memory_size));
	return NULL;
}

struct symrig_error *elf_lay_out(struct elf_file *file)
{
	if (file->header.type == ET_REL)
		place_module_sections(file);
	else
		place_linked_sections(file);
	vector_each(section, &file->sections)
		if (section->placed && section->size)
			TRY_ALLOC(vector_append(&file->by_address, section));
	vector_sort(&file->by_address, compare_addresses);
	if (file->segments.count && file->header.type != ET_REL)
		return add_segment_spans(file);
	vector_each(section, &file->sections)
		if (section->placed && section->type != SHT_NOBITS)
			TRY_ALLOC(add_span(file, section->offset, section->address, section->size));
	return NULL;
}

bool elf_file_address_of_offset(const struct elf_file *file, uint64_t offset, uint64_t *address)
{
	vector_each(span, &file->spans) {
		if (offset - span->offset < span->size) {
			*address = offset - span->offset + span->address;
			return true;
		}
	}
	return false;
}

uint64_t elf_file_rest_of_span(const struct elf_file *file, uint64_t offset)
{
	uint64_t rest = UINT64_MAX;

	/* Where spans overlap, the earlier one wins. */
	vector_each(span, &file->spans) {
		if (offset - span->offset < span->size)
			return MIN(rest, span->size - (offset - span->offset));
		rest = MIN(rest, span->offset - offset);
	}
	return 0;
}

bool elf_file_offset_of_address(const struct elf_file *file, uint64_t address, uint64_t *offset)
{
	vector_each(span, &file->spans) {
		if (address - span->address < span->size) {
			*offset = address - span->address + span->offset;
			return true;
		}
	}
	return false;
}

const struct elf_section *elf_file_section_at(const struct elf_file *file, uint64_t address)
{
	const struct elf_section *below = NULL;

	for (size_t low = 0, high = file->by_address.count; low < high;) {
		size_t middle = low + (high - low) / 2;

		if (file->by_address.items[middle]->address <= address) {
			below = file->by_address.items[middle];
			low = middle + 1;
		} else {
			high = middle;
		}
	}
	return below && address - below->address < below->size ? below : NULL;
}

uint64_t elf_file_objdump_address(const struct elf_file *file, uint64_t address)
{
	const struct elf_section *section =
		file->header.type == ET_REL ? elf_file_section_at(file, address) : NULL;

	return section ? address - section->address + section->header_address : address;
}

struct cursor elf_file_bytes_from(const struct elf_file *file, uint64_t address)
{
	const struct elf_section *section = elf_file_section_at(file, address);
	struct cursor bytes = elf_section_bytes(file, section);

	if (section)
		cursor_take(&bytes, address - section->address);
	vector_each(segment, &file->segments) {
		if (file->sections.count)
			break;
		bytes = elf_bytes(file, segment->offset, segment->file_size);
		if (cursor_take(&bytes, address - segment->address) && bytes.left)
			break;
	}
	return bytes.overrun ? cursor_over(NULL, 0, bytes.big_endian) : bytes;
}

size_t elf_file_read(const struct elf_file *file, uint64_t address, void *out, size_t size)
{
	struct cursor bytes = elf_file_bytes_from(file, address);

	size = MIN(size, bytes.left);
	memcpy(out, bytes.at, size);
	return size;
}
