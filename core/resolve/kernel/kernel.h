/* The kernel's own code: a matching vmlinux, else kallsyms, else an unchecked vmlinux. */
#pragma once

#include "core/resolve/machine/machine.h"

/* NULL if none was recorded. */
const struct recorded_id *kernel_recorded_id(struct machine *machine);
/* The binding of the kernel that is mapped now. NULL if memory ran out. */
const struct binding *kernel_binding(struct machine *machine);
/* False once the kernel is bound. Until then, its likeliest kallsyms loads in the background. */
bool kernel_preload(struct machine *machine);
