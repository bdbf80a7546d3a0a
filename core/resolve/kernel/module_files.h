/* The search for a module's file: in the cache, at its recorded path, and under /lib/modules. */
#pragma once

#include "core/resolve/resolver.h"

/* Gives the binding the file's symbols. False if no file was taken. */
bool module_files_bind(struct resolver *resolver, struct binding *binding,
		       const struct mapping *mapping, const char *name);
