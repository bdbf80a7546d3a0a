/* The search for what names one module's mapping. */
#pragma once

#include "core/resolve/resolver.h"

struct module_search {
	struct resolver *resolver;
	const struct mapping *mapping;
	const char *name;
	struct binding binding;
};
