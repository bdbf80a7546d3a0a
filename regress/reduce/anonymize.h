/*
 * Replaces every name, path and build-id of a scenario, and keeps what tools go by: punctuation,
 * the length of a name, section prefixes, file suffixes, system folders, and names such as _text.
 * A replacement is made from a counter, so it tells nothing of what it stands for.
 */
#pragma once

#include "fixtures/language/scenario.h"

void scenario_anonymize(struct scenario *scenario);
