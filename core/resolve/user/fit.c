#include "core/resolve/user/fit.h"

#include <elf.h>

static const struct elf_segment *only_code_segment(const struct elf_info *info)
{
	const struct elf_segment *code = NULL;

	for (size_t i = 0; i < info->segment_count; i++) {
		if (!(info->segments[i].flags & PF_X))
			continue;
		if (code)
			return NULL;
		code = &info->segments[i];
	}
	return code;
}

bool address_of_start(const struct elf_info *info, const struct mapping *mapping, uint64_t *address)
{
	const struct elf_segment *code = only_code_segment(info);

	*address = mapping->start;
	if (info->type == ET_EXEC)
		return true;
	if (!code || !mapping->executable || mapping->is_huge_page_text)
		return false;
	for (uint64_t page = SMALLEST_PAGE; page <= LARGEST_PAGE; page *= 4) {
		*address = code->address & -page;
		if (align_up(code->address + code->memory_size, page) - *address ==
		    mapping->end - mapping->start)
			return true;
	}
	return false;
}

static enum layout_fit fit_segment(const struct elf_segment *segment, const struct mapping *mapping,
				   uint64_t page, bool is_first)
{
	uint64_t start = segment->offset & -page;
	uint64_t own = align_up(segment->offset + segment->file_size, page) - start;
	uint64_t size = mapping->end - mapping->start;

	/* A loader's first mapping may span all segments. */
	if (start == mapping->offset && (size == own || (is_first && size > own)))
		return FIT_EXACT;
	if (page > SMALLEST_PAGE && (mapping->start | mapping->offset | size) & (page - 1))
		return FIT_NONE;
	bool is_inside = mapping->offset - start < own && size <= own - (mapping->offset - start);
	bool is_around = start - mapping->offset < size && own <= size - (start - mapping->offset);

	return is_inside || (is_around && segment->flags & PF_X) ? FIT_PART : FIT_NONE;
}

/* A fixed program runs at the addresses that it states, whatever a tool does to its offsets. */
static bool is_fixed_and_moved(const struct elf_info *info, const struct mapping *mapping)
{
	bool is_on_segment = false;

	for (size_t i = 0; i < info->segment_count; i++) {
		const struct elf_segment *segment = &info->segments[i];

		if (segment->address >= mapping->end ||
		    mapping->start >= segment->address + segment->memory_size)
			continue;
		if (segment->address - segment->offset == mapping->start - mapping->offset)
			return false;
		is_on_segment |= segment->file_size > 0;
	}
	return is_on_segment;
}

/* The mapping is just as long as the code, but the file has the code at another offset. */
static bool is_whole_and_moved(const struct elf_info *info, const struct mapping *mapping)
{
	const struct elf_segment *code = only_code_segment(info);
	uint64_t address;

	if (!code || !address_of_start(info, mapping, &address))
		return false;
	/* With READ_IMPLIES_EXEC, data is executable too. */
	for (size_t i = 0; i < info->segment_count; i++)
		if (info->segments[i].flags & PF_W &&
		    fit_segment(&info->segments[i], mapping, SMALLEST_PAGE, false) == FIT_EXACT)
			return false;
	return address - code->address + code->offset != mapping->offset;
}

enum layout_fit fit_of(const struct elf_info *info, const struct mapping *mapping)
{
	enum layout_fit best = FIT_NONE;

	if (info->has_code && (info->type == ET_EXEC ? is_fixed_and_moved(info, mapping)
						     : is_whole_and_moved(info, mapping)))
		return FIT_MOVED;
	if (!mapping->executable || mapping->is_huge_page_text || !info->segment_count)
		return FIT_EXACT;
	for (size_t i = 0; i < info->segment_count; i++)
		for (uint64_t page = SMALLEST_PAGE; page <= LARGEST_PAGE; page *= 4)
			best = MAX(best, fit_segment(&info->segments[i], mapping, page, i == 0));
	return best;
}
