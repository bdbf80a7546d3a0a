/*
 * Replaces every name, path and build-id of a scenario, and keeps what tools go by: punctuation,
 * length or order, section prefixes, file suffixes, system folders, and names such as _text.
 * A replacement is made from a counter, so it tells no more of what it stands for.
 */
#pragma once

#include "fixtures/language/scenario.h"

enum pseudonyms {
	PSEUDONYMS_KEEP_LENGTH,
	PSEUDONYMS_KEEP_ORDER, /* perf sorts its files by name */
	PSEUDONYMS_COUNT,
};

void scenario_anonymize(struct scenario *scenario, enum pseudonyms pseudonyms);
