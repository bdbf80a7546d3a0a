/* C++ and Rust names as perf prints them: without parameters, and without Rust's hash. */
#pragma once

#include "base/buffer.h"

/*
 * Appends the readable form of `name`, keeping a suffix such as "@plt" or "@@VERSION". False, with
 * nothing appended, if it is not mangled, is past the limits, or libiberty was not built in.
 */
bool demangle(const char *name, struct buffer *out);
/* Whether `name` has the prefix of a mangled name. */
static inline bool looks_mangled(const char *name)
{
	/* ppc64 puts a dot before the name of a function's code. */
	name += name[0] == '.';
	return name[0] == '_' &&
	       (name[1] == 'Z' || (name[1] == 'R' && name[2] && strchr("CMXYNI", name[2])));
}
