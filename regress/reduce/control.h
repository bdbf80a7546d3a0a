/* A control differs from a failing scenario in one step, asks the same, and the subject passes it.
 */
#pragma once

#include "regress/reduce/oracle.h"

/* `*control` stays NULL if no step of the reducer's gives one. */
MUST_USE struct symrig_error *control_find(struct oracle *oracle, const struct candidate *failing,
					   struct scenario **control);
