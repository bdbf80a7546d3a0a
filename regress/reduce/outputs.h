/* The files that a reduction is written to. None of them replaces an input. */
#pragma once

#include "regress/reduce/present.h"

struct outputs {
	const char *path; /* NULL for standard output */
	bool overwrites, has_control;
};

/* The path, with `suffix` in place of .scn. The caller frees it. */
char *outputs_beside(const struct outputs *outputs, const char *suffix);
/* Before the work, which may be long. */
MUST_USE struct symrig_error *outputs_check(const struct outputs *outputs,
					    const struct symrig_options *inputs);
MUST_USE struct symrig_error *outputs_write(const struct outputs *outputs,
					    const struct reduction *reduction,
					    struct presentation presentation);
