/* A subject's trouble is a signal or an exit code, and then, after a colon, what it said last. */
#pragma once

#include "base/macros.h"

/* Of the part that is the same from run to run, and holds no path of this machine. */
static inline int trouble_length(const char *trouble)
{
	return trouble ? (int)strcspn(trouble, ":") : 0;
}

static inline bool same_trouble(const char *a, const char *b)
{
	return trouble_length(a) == trouble_length(b) &&
	       (!a || !b || strncmp(a, b, (size_t)trouble_length(a)) == 0);
}
