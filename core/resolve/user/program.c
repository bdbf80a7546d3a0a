#include "core/resolve/user/program.h"

#include <elf.h>
#include <inttypes.h>

#include "core/resolve/sources/build_id.h"
#include "core/resolve/sources/elf_search.h"

#define DELETED " (deleted)"

static void find_file(struct resolver *resolver, struct binding *binding,
		      const struct mapping *mapping)
{
	bool deleted = ends_with(mapping->path, DELETED);
	int length = (int)(strlen(mapping->path) - (deleted ? strlen(DELETED) : 0));
	struct place place = resolver_place(resolver, "%.*s", length, mapping->path);
	struct elf_search search = { .resolver = resolver,
				     .binding = binding,
				     .kind = ELF_PROGRAM,
				     .path = place.path,
				     .identity = &mapping->identity };

	/* What is at the path of a deleted file is its successor, which may even have its inode. */
	if (binding->has_several_ids || (deleted && !binding->id))
		return;
	elf_search_try_cache(&search, "elf");
	if (place.path[0] != '[')
		elf_search_try(&search, place);
	elf_search_finish(&search);
}

/* perf reads the header's build-ids as it ends, from whatever is at each path by then. */
static bool has_id_of_successor(struct resolver *resolver, const struct mapping *mapping,
				const struct recorded_id *id)
{
	const struct recording_facts *facts = resolver->facts;

	if (replacements_has(&facts->replacements, mapping->path, &mapping->identity))
		return true;
	if (resolver->symfs || !mapping->identity.inode)
		return false;
	const struct source *file = source_load(resolver, SYMRIG_SOURCE_ELF,
						resolver_place(resolver, "%s", mapping->path));

	return source_is_successor(file, &mapping->identity, facts->times) &&
	       source_has_build_id(file, id);
}

static void disown_id(struct resolver *resolver, struct binding *binding)
{
	binding->id = NULL;
	binding->was_replaced = true;
	binding->refusal = SYMRIG_UNTRUSTED;
	resolver_warn(resolver,
		      "%s: it was replaced during the recording, and only the last file's build-id "
		      "was recorded, so the earlier ones are not named",
		      binding->dso);
}

/* Every mapping of one file shares the search for it. */
static const struct binding *find_image(struct resolver *resolver, const struct mapping *mapping)
{
	const struct file_identity *identity = &mapping->identity;
	const char *key = resolver_printf(
		resolver, "%p %s %x:%x %" PRIx64 " %" PRIx64, (const void *)mapping->path,
		build_id_hex(resolver, mapping->build_id.bytes, mapping->build_id.size),
		identity->major, identity->minor, identity->inode, identity->generation);
	struct binding *image = table_get_text(&resolver->images, key);
	struct binding binding = binding_empty(mapping->path);

	if (image)
		return image;
	build_id_of_mapping(resolver, &binding, mapping);
	if (binding.id && has_id_of_successor(resolver, mapping, binding.id))
		disown_id(resolver, &binding);
	else
		find_file(resolver, &binding, mapping);
	image = binding_finish(resolver, &binding);
	if (image)
		resolver_allocated(resolver, table_put_text(&resolver->images, key, image));
	return image;
}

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

/*
 * A debug file has lost the offsets of its segments. The address of the mapping's start is still
 * certain in a fixed executable, and where the mapping is the whole of the only code segment.
 */
static bool address_of_start(const struct elf_info *info, const struct mapping *mapping,
			     uint64_t *address)
{
	const struct elf_segment *code = only_code_segment(info);

	*address = mapping->start;
	if (info->type == ET_EXEC)
		return true;
	if (!code || !mapping->executable || mapping->is_huge_page_text)
		return false;
	for (uint64_t page = 4 << 10; page <= 64 << 10; page *= 4) {
		*address = code->address / page * page;
		if (align_up(code->address + code->memory_size, page) - *address ==
		    mapping->end - mapping->start)
			return true;
	}
	return false;
}

struct binding *program_place(struct resolver *resolver, const struct binding *image,
			      const struct mapping *mapping, uint64_t offset)
{
	struct binding *binding = resolver_alloc(resolver, sizeof(*binding));
	uint64_t address;

	if (!binding || !image)
		return NULL;
	*binding = *image;
	if (!binding->binary)
		return binding;
	const struct elf_info *info = elf_file_info(binding->binary->elf);

	if (info->has_code) {
		binding->placement = PLACEMENT_FILE_OFFSET;
		binding->shift = mapping->start - offset;
	} else if (address_of_start(info, mapping, &address)) {
		binding->placement = PLACEMENT_ADDRESS;
		binding->shift = mapping->start - address;
	} else {
		binding->symbols = NULL;
		binding_refuse(
			resolver, binding, SYMRIG_SOURCE_DEBUG_FILE, TAKE(binding->binary),
			SYMRIG_NO_FILE,
			"without the file that ran, it cannot be told which part was mapped");
	}
	return binding;
}

struct binding *program_bind(struct resolver *resolver, const struct mapping *mapping)
{
	return program_place(resolver, find_image(resolver, mapping), mapping, mapping->offset);
}
