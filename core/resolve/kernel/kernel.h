/* The kernel's own code: a matching vmlinux, else kallsyms, else a vmlinux that can't be checked.
 */
#pragma once

#include "core/resolve/resolver.h"

#define KERNEL_DSO "[kernel.kallsyms]"

/* NULL if none was recorded. */
const struct recorded_id *kernel_recorded_id(struct resolver *resolver);
/* The binding of the kernel that is mapped now. NULL if memory ran out. */
const struct binding *kernel_binding(struct resolver *resolver);
