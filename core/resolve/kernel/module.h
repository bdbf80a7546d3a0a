/* Modules: a matching file, else kallsyms of the same load, else a file that can't be checked. */
#pragma once

#include "core/resolve/resolver.h"

/* NULL if memory ran out. */
struct binding *module_bind(struct resolver *resolver, const struct mapping *mapping);
