#include "core/resolve/windows.h"

void windows_add(struct windows *windows, struct timeline *timeline, int32_t pid, uint64_t address)
{
	const size_t size = sizeof(*windows->items) << WINDOW_COUNT_BITS;
	const struct range *range = timeline_lasting_range(timeline, pid, address);
	const struct binding *binding = range ? range->mapping->state : NULL;
	uint64_t start = address >> WINDOW_BITS << WINDOW_BITS, placed;

	if (!binding || binding->placement != PLACEMENT_FILE_OFFSET)
		return;
	start = MAX(start, range->start);
	if (!binding_place(binding, start, &placed))
		return;
	if (!windows->items && (windows->items = pages_alloc(size)))
		memset(windows->items, 0, size);
	if (!windows->items)
		return;
	uint64_t owner = windows_owner(windows, pid);
	uint64_t in_segment = elf_file_rest_of_span(binding->binary->elf, start - binding->shift);

	*windows_place(windows, owner, address) = (struct address_window){
		start,	      MIN(range->end - start, in_segment),
		owner,	      start - placed,
		binding,      binding->symbols,
		binding->dso,
	};
}
