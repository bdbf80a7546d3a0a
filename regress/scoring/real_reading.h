/* Has a subject read a recording on the disk, as it would for the user. */
#pragma once

#include "regress/subjects/subject.h"

/*
 * Names are not demangled where the subject can do that. Of `recording`, only the five paths and
 * SYMRIG_NO_CALLCHAINS count; builtin gives no callers. `answers` starts zeroed.
 */
MUST_USE struct symrig_error *read_real_recording(const struct subject *subject,
						  const struct symrig_options *recording,
						  struct answers *answers);
