#pragma once

#include "core/inspect.h"

/* Whether a recording's first rows say what its frames do when each is asked for on its own. */
bool rows_agree_with_frames(const struct symrig_options *options);
