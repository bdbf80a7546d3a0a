#include "core/resolve/sources/machine.h"

#include <link.h>
#include <sys/auxv.h>

#include "core/io/cursor.h"
#include "core/resolve/sources/build_id.h"

static size_t read_own(struct resolver *resolver, const char *path, void *bytes, size_t size)
{
	return resolver->symfs ? 0
			       : place_read(resolver, (struct place){ .path = path }, bytes, size);
}

static enum likeness compare_notes(struct cursor notes, const struct recorded_id *id)
{
	while (notes.left && !notes.overrun) {
		uint32_t name_size = cursor_u32(&notes), size = cursor_u32(&notes);
		uint32_t type = cursor_u32(&notes);
		const uint8_t *name = cursor_take(&notes, align_up(name_size, 4));
		const uint8_t *bytes = cursor_take(&notes, size);

		if (bytes && type == NT_GNU_BUILD_ID && name_size == 4 && !memcmp(name, "GNU", 4))
			return build_id_matches(id, bytes, size) ? LIKENESS_SAME
								 : LIKENESS_DIFFERENT;
		cursor_take(&notes, align_up(size, 4) - size);
	}
	return LIKENESS_UNKNOWN;
}

/* Notes don't state their byte order, but only one of the two makes sense of them. */
static enum likeness compare_notes_at(struct resolver *resolver, const char *path,
				      const struct recorded_id *id)
{
	uint8_t notes[4096];
	size_t size = id ? read_own(resolver, path, notes, sizeof(notes)) : 0;

	return compare_notes(cursor_over(notes, size, false), id)
		       ?: compare_notes(cursor_over(notes, size, true), id);
}

enum likeness machine_runs_kernel(struct resolver *resolver, const struct recorded_id *id)
{
	return compare_notes_at(resolver, "/sys/kernel/notes", id);
}

enum likeness machine_runs_module(struct resolver *resolver, const char *name,
				  const struct recorded_id *id)
{
	return compare_notes_at(
		resolver,
		resolver_printf(resolver, "/sys/module/%s/notes/.note.gnu.build-id", name), id);
}

enum likeness machine_has_hostname(struct resolver *resolver)
{
	char name[256] = { 0 };

	read_own(resolver, "/proc/sys/kernel/hostname", name, sizeof(name) - 1);
	name[strcspn(name, "\n")] = '\0';
	if (!*name || !*resolver->facts->hostname)
		return LIKENESS_UNKNOWN;
	return text_is(name, resolver->facts->hostname) ? LIKENESS_SAME : LIKENESS_DIFFERENT;
}

const struct source *machine_vdso(struct resolver *resolver)
{
	if (resolver->symfs || !resolver->on_disk)
		return NULL;
	const ElfW(Ehdr) *header = (const void *)getauxval(AT_SYSINFO_EHDR);

	if (!header)
		return NULL;
	/* The section headers come last in the image. */
	const struct source *source =
		source_adopt(resolver, "the running kernel's vdso", header,
			     header->e_shoff + (size_t)header->e_shnum * header->e_shentsize);

	return source->failure ? NULL : source;
}
