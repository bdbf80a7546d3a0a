#include "regress/subjects/launch.h"

#include <ctype.h>

#include "base/tools/alloc.h"
#include "base/tools/deadline.h"
#include "regress/subjects/sanitizer.h"

enum {
	CANNOT_EXECUTE = 126, /* these two from a shell or the dynamic loader */
	NOT_FOUND = 127,
	LONGEST_COMPLAINT = 300,
	HANG_FACTOR = 3, /* times the slowest run that ended */
};

size_t launch_output_limit(const struct reading *reading)
{
	uint64_t limit = reading->bundle ? (16 << 20) + 64 * (uint64_t)reading->bundle->total_size
					 : (uint64_t)4 << 30;

	return (size_t)MIN(limit, SIZE_MAX / 4);
}

/* The end of standard error, on one line. */
static void print_complaint(const struct child_result *result, struct buffer *out)
{
	const char *text = buffer_text(&result->errors), *end = text + result->errors.size;

	if (end - text > LONGEST_COMPLAINT) {
		text = end - LONGEST_COMPLAINT;
		buffer_puts(out, ": ...");
	}
	for (; text < end; text++) {
		if (isspace((uint8_t)*text) || !*text)
			continue;
		if (!out->size)
			buffer_puts(out, ": ");
		else if (isspace((uint8_t)text[-1]))
			buffer_putc(out, ' ');
		buffer_putc(out, *text);
	}
}

static void keep_messages(const struct child_result *result, struct answers *answers)
{
	SCOPED(buffer_deinit) struct buffer complaint = { 0 };

	print_complaint(result, &complaint);
	if (complaint.size)
		answers->messages =
			keep_text(&answers->arena, buffer_text(&complaint) + strlen(": "));
}

void launch_fail(const struct child_result *result, enum outcome outcome, struct answers *answers)
{
	SCOPED(buffer_deinit) struct buffer ending = { 0 }, complaint = { 0 };

	if (answers->outcome != OUTCOME_ANSWERED)
		return;
	answers->status = result->end == CHILD_CRASHED ? -result->code : result->code;
	status_print(answers->status, &ending);
	print_complaint(result, &complaint);
	answers_fail(answers, outcome, "%s%s", buffer_text(&ending), buffer_text(&complaint));
}

static struct symrig_error *weigh_exit(const struct reading *reading,
				       const struct child_result *result, struct answers *answers)
{
	SCOPED(buffer_deinit) struct buffer complaint = { 0 };
	const char *errors = buffer_text(&result->errors);
	bool sandbox_failed = result->code && starts_with(errors, "bwrap: ");

	if (sandbox_failed && reading->bundle && reading->bundle->is_staged &&
	    !starts_with(errors, "bwrap: exec")) {
		launch_fail(result, OUTCOME_NOT_STAGED, answers);
	} else if (sandbox_failed || result->code == CANNOT_EXECUTE || result->code == NOT_FOUND) {
		print_complaint(result, &complaint);
		return error_create(ERROR_NOT_FOUND, "does not start%s", buffer_text(&complaint));
	} else if (strlen(buffer_text(&result->output)) != result->output.size) {
		answers_fail(answers, OUTCOME_GARBLED, "its output is not text");
	}
	return NULL;
}

static bool is_known_report(const struct subject *subject, const char *report)
{
	if (subject->harness.known_reports)
		vector_each(known, subject->harness.known_reports)
			if (text_is(*known, report))
				return true;
	return false;
}

/* UBSan goes on after a report, so one that is known need not hide the answers. */
static void weigh_reports(const struct subject *subject, const struct child_result *result,
			  struct answers *answers)
{
	SCOPED(buffer_deinit) struct buffer report = { 0 };

	for (const char *rest = buffer_text(&result->errors); sanitizer_next_report(&rest, &report);
	     buffer_truncate(&report, 0)) {
		if (!starts_with(report.data, REPORT_PREFIX "undefined") ||
		    !is_known_report(subject, report.data)) {
			answers->status = result->end == CHILD_CRASHED ? -result->code : 0;
			answers_fail(answers, OUTCOME_CRASHED, "%s", report.data);
			return;
		}
	}
}

static struct symrig_error *run_at_pace(struct child *child, struct pace *pace,
					struct child_result *result)
{
	double started = seconds_now();

	if (pace && pace->has_hung && pace->slowest > 0)
		child->timeout = MIN(child->timeout, HANG_FACTOR * pace->slowest);
	TRY(child_run(child, result));
	double seconds = seconds_now() - started;

	if (pace && result->end == CHILD_TIMED_OUT)
		pace->has_hung = true;
	else if (pace && seconds > pace->slowest)
		pace->slowest = seconds;
	return NULL;
}

struct symrig_error *launch(const struct subject *subject, const struct reading *reading,
			    struct child *child, struct child_result *result,
			    struct answers *answers)
{
	SCOPED(overlay_deinit) struct overlay overlay = { 0 };
	struct words wrapped = { 0 };
	double timeout =
		(double)(subject->options.timeout
				 ?: (reading->bundle ? BUNDLE_TIMEOUT : RECORDING_TIMEOUT));

	if (subject->harness.setting)
		words_add(&child->settings, subject->harness.setting);
	if (reading->bundle &&
	    (!subject->harness.spares_sandbox || sandbox_matters(reading->bundle))) {
		const char *clash = sandbox_clash(reading->bundle, subject->program)
					    ?: sandbox_clash(reading->bundle, reading->folder);

		if (clash) {
			answers_fail(answers, OUTCOME_NOT_STAGED,
				     "its file %s would hide the subject or TMPDIR", clash);
			return NULL;
		}
		TRY(sandbox_wrap(&subject->sandbox, reading->bundle, reading->folder, &overlay,
				 &wrapped));
	}
	words_extend(&wrapped, &child->arguments);
	words_deinit(&child->arguments);
	child->arguments = wrapped;
	child->output_limit = launch_output_limit(reading);
	child->timeout = timeout;
	child->servers = subject->harness.servers;
	TRY(run_at_pace(child, subject->harness.pace, result));
	keep_messages(result, answers);
	if (reading->input)
		weigh_reports(subject, result, answers);

	switch (result->end) {
	case CHILD_CRASHED:
		launch_fail(result, OUTCOME_CRASHED, answers);
		break;
	case CHILD_TIMED_OUT:
		answers_fail(answers, OUTCOME_TIMED_OUT, "still running after %.0f s", timeout);
		break;
	case CHILD_FLOODED:
		answers_fail(answers, OUTCOME_GARBLED, "stopped after more than %zu MiB of output",
			     child->output_limit >> 20);
		break;
	case CHILD_EXITED:
		return weigh_exit(reading, result, answers);
	}
	return NULL;
}
