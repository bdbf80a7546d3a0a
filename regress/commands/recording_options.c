#include "regress/commands/recording_options.h"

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
