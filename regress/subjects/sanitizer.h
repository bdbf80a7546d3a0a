/* The reports of ASan, UBSan and their kin, as a subject that was built with them prints them. */
#pragma once

#include "base/buffer.h"

#define REPORT_PREFIX "a sanitizer reports "

/*
 * Appends what tells the next report in `*errors` from others, as in "a sanitizer reports
 * heap-use-after-free in f, g, h", and moves past it. False if there is none.
 */
bool sanitizer_next_report(const char **errors, struct buffer *out);

/* Of a diagnostic, which may be NULL. */
static inline bool is_sanitizer_report(const char *diagnostic)
{
	return diagnostic && starts_with(diagnostic, REPORT_PREFIX);
}

/* A report has no frames if its symbolizer did not start, as in a container that perf has entered.
 */
static inline bool is_report_with_place(const char *diagnostic)
{
	return is_sanitizer_report(diagnostic) && strchr(diagnostic + strlen(REPORT_PREFIX), ' ');
}
