/* The disagreements on a real recording, for people and for programs. */
#pragma once

#include "regress/scoring/differences.h"

/* With at most `most_cases` pairs of names for each group. */
void report_diff_text(const struct diff *diff, const char *label, size_t most_cases,
		      struct buffer *out);
void report_diff_json(const struct diff *diff, const char *label, struct buffer *out);
