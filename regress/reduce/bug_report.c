#include "regress/reduce/bug_report.h"

#include <inttypes.h>

#include "regress/commands/command.h"
#include "regress/process/interrupt.h"
#include "regress/reduce/fallback.h"
#include "regress/scoring/matching.h"

enum {
	CASES_TRIED = 3 /* of one disagreement, before its records are trimmed */
};

struct inquiry {
	const struct bug_report *report;
	const struct reduce_options *options;
	struct symptom symptom;
	struct retelling retelling;
};

static void inquiry_deinit(struct inquiry *inquiry)
{
	retelling_deinit(&inquiry->retelling);
	symptom_deinit(&inquiry->symptom);
}

static struct symrig_error *retell_symptom(struct inquiry *inquiry)
{
	return retell(&inquiry->report->files, &inquiry->symptom, inquiry->options,
		      &inquiry->retelling);
}

static void announce(const struct inquiry *inquiry, uint64_t sample)
{
	SCOPED(buffer_deinit) struct buffer ours = { 0 }, theirs = { 0 };
	const struct symptom *symptom = &inquiry->symptom;

	answer_print(&symptom->ours, &ours);
	answer_print(&symptom->theirs, &theirs);
	command_note("sample %" PRIu64 ", in %s: %s gives %s, and builtin %s", sample,
		     symptom->ours.dso ?: NO_NAME, subject_label(inquiry->options->subject),
		     symptom->kind == DISAGREE_MISSING ? "no answer" : buffer_text(&theirs),
		     buffer_text(&ours));
}

static struct symrig_error *follow_trouble(struct inquiry *inquiry)
{
	symptom_deinit(&inquiry->symptom);
	inquiry->symptom = (struct symptom){ 0 };
	TRY(symptom_observe(&inquiry->symptom, inquiry->options->subject, &inquiry->report->files));
	if (!inquiry->symptom.trouble)
		return error_create(ERROR_INVALID, "%s fails on %s only now and then",
				    subject_label(inquiry->options->subject),
				    inquiry->report->files.input);
	command_note("%s fails: %s", subject_label(inquiry->options->subject),
		     inquiry->symptom.trouble);
	return retell_symptom(inquiry);
}

static bool is_as_expected(const struct inquiry *inquiry)
{
	const struct symptom *symptom = &inquiry->symptom;
	const char *expected = symptom->expected;

	if (symptom->is_builtin_right || symptom->kind == DISAGREE_MISSING)
		return !symptom->disagrees;
	return names_agree(symptom->theirs.symbol ?: NO_NAME, expected) ||
	       names_agree(expected, symptom->theirs.symbol ?: NO_NAME);
}

static struct symrig_error *follow_sample(struct inquiry *inquiry)
{
	const struct bug_report *report = inquiry->report;
	const struct subject *subject = inquiry->options->subject;
	struct symptom *symptom = &inquiry->symptom;

	TRY(symptom_locate(symptom, &report->files, report->sample));
	symptom->expected = report->expected;
	TRY(symptom_observe(symptom, subject, &report->files));
	if (symptom->trouble && symptom->kind == DISAGREE_MISSING)
		return follow_trouble(inquiry);
	if (subject)
		announce(inquiry, report->sample);
	if (subject && is_as_expected(inquiry))
		return error_create(ERROR_INVALID,
				    "%s does not fail on that sample, so there is nothing to reduce"
				    "\n  if its answer is wrong, give the right one with --expect",
				    subject_label(subject));
	return retell_symptom(inquiry);
}

static struct symrig_error *follow_case(struct inquiry *inquiry, const struct diff_group *group,
					size_t index)
{
	const struct diff_case *example = group->cases.items[index];

	symptom_deinit(&inquiry->symptom);
	inquiry->symptom = (struct symptom){ true,
					     example->time,
					     example->ip,
					     .ours = example->ours,
					     .theirs = example->theirs,
					     .disagrees = true,
					     .kind = group->kind };
	announce(inquiry, example->sample);
	return retell_symptom(inquiry);
}

static struct symrig_error *follow_diff(struct inquiry *inquiry, struct diff *diff)
{
	const struct bug_report *report = inquiry->report;
	const char *label = subject_label(inquiry->options->subject);
	enum likeness_of_telling *likeness = &inquiry->retelling.likeness;

	TRY(diff_recording(inquiry->options->subject, &report->files, diff));
	if (diff->trouble)
		return follow_trouble(inquiry);
	vector_each(each, &diff->groups) {
		const struct diff_group *group = *each;
		size_t count = group->kind == DISAGREE_SURPLUS ? 0 : group->cases.count;

		for (size_t i = 0; i < MIN(count, CASES_TRIED) && !interrupted(); i++) {
			TRY(follow_case(inquiry, group, i));
			if (*likeness == TELLING_FAILS_ALIKE)
				return NULL;
			if (*likeness == TELLING_IS_EXCUSED)
				command_note("that is a matter of convention, and no failure");
		}
		if (count && *likeness == TELLING_DIFFERS)
			return NULL;
	}
	if (*likeness == TELLING_IS_EXCUSED)
		return NULL;
	return error_create(ERROR_INVALID,
			    "%s agrees with builtin on %" PRIu64 " of the %" PRIu64
			    " samples of %s, so there is nothing to reduce"
			    "\n  if both are wrong, say so with --sample N --expect SYMBOL",
			    label, diff->agreed + diff->hidden, diff->samples, report->files.input);
}

struct symrig_error *report_to_scenario(const struct bug_report *report,
					const struct reduce_options *options,
					struct scenario **scenario, uint32_t *line)
{
	SCOPED(diff_deinit) struct diff diff = { 0 };
	SCOPED(inquiry_deinit) struct inquiry inquiry = { .report = report, .options = options };
	struct retelling *retelling = &inquiry.retelling;

	if (report->sample != ANY_SAMPLE)
		TRY(follow_sample(&inquiry));
	else
		TRY(options->test ? retell_symptom(&inquiry) : follow_diff(&inquiry, &diff));
	if (retelling->likeness == TELLING_DIFFERS && options->test)
		return error_create(ERROR_INVALID,
				    "the test does not exit 0 on any scenario made from %s, so "
				    "there is nothing to reduce",
				    report->files.input);
	if (retelling->likeness == TELLING_DIFFERS)
		TRY(fall_back(report, &inquiry.symptom, options, retelling));
	if (retelling->likeness == TELLING_IS_EXCUSED)
		return error_create(ERROR_INVALID,
				    "%s differs from builtin only by a convention, such as the "
				    "extent of a sizeless symbol, so there is nothing to reduce",
				    subject_label(options->subject));
	*scenario = retelling->likeness == TELLING_FAILS_ALIKE ? TAKE(retelling->scenario) : NULL;
	*line = retelling->line;
	return NULL;
}
