/* What the reading machine says about itself. With --symfs it is never asked. */
#pragma once

#include "core/resolve/resolver.h"

enum likeness {
	LIKENESS_UNKNOWN,
	LIKENESS_SAME,
	LIKENESS_DIFFERENT,
};

/* Whether it runs the kernel, or has the module loaded, with that id, which may be NULL. */
enum likeness machine_runs_kernel(struct resolver *resolver, const struct recorded_id *id);
enum likeness machine_runs_module(struct resolver *resolver, const char *name,
				  const struct recorded_id *id);
/* Whether it has the recorded host name. */
enum likeness machine_has_hostname(struct resolver *resolver);
/* Whether it has the very file of that mapping, which may be NULL. */
bool machine_has_program(struct resolver *resolver, const struct mapping *program);
/* Whether it has the recorded host name and release, and has been up since the recording ended. */
bool machine_seems_to_run_kernel(struct resolver *resolver);
/* The vdso of this very process, or NULL. */
const struct source *machine_vdso(struct resolver *resolver);
