/* Makes a reduced scenario tell its story: a title, what goes wrong, and who says so. */
#pragma once

#include "regress/reduce/reduce.h"

/* Where the expectation of the failing sample comes from. */
enum authority {
	AUTHORITY_SCENARIO,
	AUTHORITY_BUILTIN,
	AUTHORITY_USER,
};

/* `input` lends its title and sources, unless the result is anonymous. */
void present_reduction(const struct reduction *reduction, const struct reduce_options *options,
		       const struct scenario *input, enum authority authority, struct buffer *out);
/* "perf version 6.1 gives [unknown] where work+0x10 is expected". Not escaped. */
void present_failure(const struct reduction *reduction, const struct reduce_options *options,
		     struct buffer *out);
