/* The three subcommands through which perf is scored. */
#pragma once

#include "regress/subjects/perf/call.h"

struct perf_view {
	/* Initializes the call that shows people that place of each sample. */
	void (*plan)(struct call *call, const struct subject *subject,
		     const struct reading *reading, enum place place);
	struct symrig_error *(*read)(const struct subject *subject, const struct reading *reading,
				     struct answers *answers);
};

extern const struct perf_view script_view, report_view, annotate_view;

/* The parsers cut `output` up. What perf would not print is OUTCOME_GARBLED. */

/*
 * Of `perf script --fields [time,]ip,sym,symoff,dso`, or with addr for ip. A sample that has a
 * call chain gets only callers, the first of which is the sampled ip as a rule.
 */
void script_parse(struct buffer *output, bool has_times, struct answers *answers);
/* Of `perf report --stdio --show-nr-samples --sort sym`. */
void report_parse(struct buffer *output, struct answers *answers);
