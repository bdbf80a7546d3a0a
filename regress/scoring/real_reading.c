#include "regress/scoring/real_reading.h"

#include <errno.h>
#include <unistd.h>

#include "base/tools/alloc.h"
#include "base/tools/disk.h"
#include "regress/process/paths.h"
#include "regress/subjects/driver.h"

/* perf, like builtin, looks for a vmlinux in the current folder, but it runs in another one. */
static struct symrig_error *show_local_vmlinux(const char *folder)
{
	AUTO_FREE char *target = absolute_path("vmlinux");
	AUTO_FREE char *link = must_printf("%s/vmlinux", folder);

	if (disk_exists(target) && symlink(target, link) != 0)
		return error_from_errno(errno, "%s", link);
	return NULL;
}

struct symrig_error *read_real_recording(const struct subject *subject,
					 const struct symrig_options *recording,
					 struct answers *answers)
{
	if (subject_is_builtin(subject))
		return subject_read_recording(subject, recording, answers);
	SCOPED(scratch_deinit) struct scratch scratch = { 0 };
	AUTO_FREE char *input = absolute_path(recording->input);
	AUTO_FREE char *symfs = absolute_path(recording->symfs);
	AUTO_FREE char *kallsyms = absolute_path(recording->kallsyms);
	AUTO_FREE char *vmlinux = absolute_path(recording->vmlinux);
	AUTO_FREE char *cache = absolute_path(recording->buildid_dir);

	TRY(scratch_init(&scratch));
	TRY(show_local_vmlinux(scratch.path));
	const struct reading reading = {
		input,
		symfs,
		kallsyms,
		vmlinux,
		cache,
		.folder = scratch.path,
		.features = recording->flags & SYMRIG_NO_CALLCHAINS ? 0 : FEATURE_CALLCHAINS,
	};

	return error_prefix(subject->driver->read(subject, &reading, answers), "%s",
			    subject_label(subject));
}
