#include "core/resolve/kernel/kallsyms_copies.h"

#include "core/resolve/kernel/kernel.h"
#include "core/resolve/sources/build_id.h"
#include "core/resolve/sources/cache.h"
#include "core/resolve/sources/machine.h"

#define LIVE_KALLSYMS "/proc/kallsyms"

static void add(struct resolver *resolver, kallsyms_copy_list *copies, struct kallsyms_copy copy)
{
	if (!copy.place.path)
		return;
	copy.is_live = !copy.place.root && text_is(copy.place.path, LIVE_KALLSYMS);
	resolver_allocated(resolver, vector_append(copies, copy));
}

static struct kallsyms_copy cached_at(struct place place)
{
	return (struct kallsyms_copy){ place, "it is cached under the kernel's build-id",
				       .is_tied = true };
}

static void add_cached_with_kcore(struct resolver *resolver, kallsyms_copy_list *copies,
				  const struct recorded_id *id)
{
	SCOPED(file_names_deinit) struct file_names dates = { 0 };
	struct place folder = cache_kcore_folder(resolver, id);

	if (folder.path)
		place_list(resolver, folder, &dates);
	vector_each(date, &dates.names)
		add(resolver, copies,
		    cached_at(place_extend(resolver, folder,
					   resolver_printf(resolver, "/%s/kallsyms", *date))));
}

void kallsyms_copies_list(struct resolver *resolver, kallsyms_copy_list *copies)
{
	const struct recorded_id *id = kernel_recorded_id(resolver);
	const char *folder = resolver->facts->folder;

	add(resolver, copies,
	    (struct kallsyms_copy){ resolver->kallsyms, .origin = "it was asked for" });
	if (*folder)
		add(resolver, copies,
		    (struct kallsyms_copy){ { .root = folder, .path = "/kcore_dir/kallsyms" },
					    "it is part of the recording",
					    .is_of_its_time = true });
	if (!id)
		return;
	add_cached_with_kcore(resolver, copies, id);
	add(resolver, copies, cached_at(cache_place(resolver, id, KERNEL_DSO, "kallsyms")));
	if (!resolver->symfs)
		add(resolver, copies, (struct kallsyms_copy){ .place.path = LIVE_KALLSYMS });
}

/* kallsyms has no build-id, but the running kernel has, and so has a whole kcore. */
static enum likeness compare_kernel(struct resolver *resolver, const struct kallsyms_copy *copy,
				    const struct recorded_id *id)
{
	size_t size = 0;

	if (copy->is_live)
		return machine_runs_kernel(resolver, id);
	if (!id || copy->is_tied)
		return LIKENESS_UNKNOWN;
	const struct source *kcore = source_load(resolver, SYMRIG_SOURCE_KCORE,
						 place_beside(resolver, copy->place, "kcore"));
	const uint8_t *bytes = kcore->failure ? NULL : kcore_build_id(kcore->kcore, &size);

	if (!size)
		return LIKENESS_UNKNOWN;
	return build_id_matches(id, bytes, size) ? LIKENESS_SAME : LIKENESS_DIFFERENT;
}

static bool check_kernel(struct resolver *resolver, struct binding *binding,
			 struct kallsyms_copy *copy)
{
	enum likeness likeness = compare_kernel(resolver, copy, kernel_recorded_id(resolver));

	if (likeness == LIKENESS_SAME) {
		copy->is_tied = true;
		copy->origin = copy->is_live ? "the running kernel has the recorded build-id"
					     : "the kcore beside it has the recorded build-id";
	}
	if (likeness != LIKENESS_DIFFERENT && copy->origin)
		return true;
	/* It is not read, so that a recording from elsewhere is spared the time. */
	const struct source *unread = source_unread(resolver, copy->place);

	if (!copy->origin)
		binding_refuse(resolver, binding, SYMRIG_SOURCE_KALLSYMS, unread, SYMRIG_NO_FILE,
			       "this machine does not run the recorded kernel");
	else
		binding_refuse(resolver, binding, SYMRIG_SOURCE_KALLSYMS, unread,
			       SYMRIG_BUILD_ID_MISMATCH, "%s has another build-id",
			       copy->is_live ? "the running kernel" : "the kcore beside it");
	return false;
}

bool kallsyms_copy_open(struct resolver *resolver, struct binding *binding,
			struct kallsyms_copy *copy)
{
	if (!check_kernel(resolver, binding, copy))
		return false;
	const struct source *source =
		binding_open(resolver, binding, SYMRIG_SOURCE_KALLSYMS, copy->place);

	if (!source)
		return false;
	const struct symbol_table *symbols = kallsyms_symbols(source->kallsyms);

	if (!symbol_table_all(symbols).count) {
		binding_refuse(resolver, binding, SYMRIG_SOURCE_KALLSYMS, source, SYMRIG_BAD_FILE,
			       "%s",
			       kallsyms_is_restricted(source->kallsyms)
				       ? "its addresses are hidden (kptr_restrict)"
				       : "it has no symbols");
		return false;
	}
	copy->source = source;
	copy->relocation = relocation_of(resolver, symbols, NULL);
	return relocation_check(resolver, binding, SYMRIG_SOURCE_KALLSYMS, source,
				copy->relocation);
}

void kallsyms_copy_take(struct resolver *resolver, struct binding *binding,
			const struct kallsyms_copy *copy, const char *reason)
{
	binding_take(resolver, binding, SYMRIG_SOURCE_KALLSYMS, copy->source, reason);
	binding->symbols = kallsyms_symbols(copy->source->kallsyms);
	binding->named_by = copy->source;
	binding->placement = PLACEMENT_ADDRESS;
	binding->shift = copy->relocation->slide;
}
