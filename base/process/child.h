/*
 * Runs a program that may crash, hang or flood its output. It gets a session of its own, no
 * terminal and no core file, and its whole process group is gone when child_run returns.
 * Safe to call from several threads.
 */
#pragma once

#include <sys/types.h>

#include "base/error.h"
#include "base/process/words.h"

struct child {
	struct words arguments; /* the first is the program's path */
	struct words settings;	/* NAME=VALUE, on top of our environment less what steers perf */
	const char *input;	/* the file on standard input, or NULL */
	const char *folder;	/* NULL for the current one */
	double timeout;		/* in seconds */
	size_t output_limit;	/* in bytes, for each stream */
	struct fork_servers *servers; /* that may save loading the program, or NULL */
};

enum child_end {
	CHILD_EXITED,
	CHILD_CRASHED,
	CHILD_TIMED_OUT,
	CHILD_FLOODED,
};

struct child_result {
	enum child_end end;
	int code; /* the exit code, or the signal of a crash */
	struct buffer output, errors;
};

void child_deinit(struct child *child);
void child_result_deinit(struct child_result *result);

/* Fails only if the program can't be started, or on an interrupt. `result` starts zeroed. */
MUST_USE struct symrig_error *child_run(const struct child *child, struct child_result *result);
/*
 * Only starts it, on those standard streams. It dies with the calling thread, which must reap it.
 * Gives -1 and sets errno if it fails.
 */
pid_t child_start(const struct child *child, const int streams[static 3]);
