#include "regress/commands/recording_options.h"

#include <sys/stat.h>

#include "regress/commands/progress.h"

static void print_warning(void *progress, const char *message)
{
	if (progress)
		progress_clear(progress);
	command_note("warning: %s", message);
}

struct symrig_options recording_options_default(void)
{
	return (struct symrig_options){
		.size = sizeof(struct symrig_options),
		.input = "perf.data",
		.warn = print_warning,
	};
}

static bool is_stream(const char *path)
{
	struct stat status;

	return path &&
	       (text_is(path, "-") ||
		(stat(path, &status) == 0 && !S_ISREG(status.st_mode) && !S_ISDIR(status.st_mode)));
}

bool recording_options_name_stream(const struct symrig_options *options)
{
	return is_stream(options->input) || is_stream(options->kallsyms);
}
