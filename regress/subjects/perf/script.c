/*
 * perf script. With a call chain it prints the chain in place of the sampled ip, and some
 * versions make its addresses relative to the file. So the sampled ips come from a run that hides
 * chains, and callers and data addresses each from a run of their own.
 */
#include "base/tools/alloc.h"
#include "regress/subjects/output.h"
#include "regress/subjects/perf/views.h"

enum {
	NANOSECONDS = 1000000000,
	MOST_LINES_IN_NAME = 8
};

static char *skip_blanks(char *text)
{
	return text + strspn(text, " \t");
}

/* "12.000345:", in micro- or nanoseconds. */
static bool take_time(char **text, uint64_t *time, uint64_t *step)
{
	uint64_t seconds, fraction;

	*text = skip_blanks(*text);
	if (!take_decimal(text, &seconds) || **text != '.')
		return false;
	const char *digits = ++*text;

	if (!take_decimal(text, &fraction) || **text != ':' ||
	    (*text - digits != 6 && *text - digits != 9))
		return false;
	*step = *text - digits == 6 ? 1000 : 1;
	*time = seconds * NANOSECONDS + fraction * *step;
	++*text;
	return true;
}

/* Cuts "name+0x10 (dso)" after the name, and returns the dso. Both may hold such text too. */
static char *split_name(char *text, struct answer *answer)
{
	char *name_end = NULL, *dso = NULL;

	for (char *plus = text; (plus = strstr(plus, "+0x")); plus++) {
		char *end = plus + 1;
		uint64_t offset;

		if (take_hex(&end, &offset) && starts_with(end, " (")) {
			name_end = plus;
			dso = end + 2;
			answer->offset = offset;
		}
	}
	if (name_end)
		*name_end = '\0';
	return dso;
}

/* "ip name+0x10 (dso)" or "ip [unknown] (dso)". Changes the text only if it succeeds. */
static bool read_frame(char *text, uint64_t *ip, struct answer *answer, struct answers *answers)
{
	static const char unknown[] = "[unknown] (";

	text = skip_blanks(text);
	if (!take_hex(&text, ip) || (*text && *text != ' '))
		return false;
	/* perf names a data address for some events only. */
	if (!*skip_blanks(text))
		return true;
	text++;
	char *end = text + strlen(text) - 1;
	bool is_named = !starts_with(text, unknown);
	char *dso = *end != ')' ? NULL
		    : is_named	? split_name(text, answer)
				: text + strlen(unknown);

	if (!dso)
		return false;
	*end = '\0';
	answer->symbol = is_named ? answers_keep(answers, text) : NULL;
	answer->has_offset = is_named;
	answer->dso = text_is(dso, "[unknown]") ? NULL : answers_keep(answers, dso);
	return true;
}

/* perf prints names as they are, so one may go on in the next line. */
static bool read_long_frame(char *text, struct output_lines *lines, uint64_t *ip,
			    struct answer *answer, struct answers *answers)
{
	for (int i = 0; !read_frame(text, ip, answer, answers); i++) {
		char *end = text + strlen(text);

		if (i == MOST_LINES_IN_NAME || ends_with(text, ")") || !output_next_line(lines))
			return false;
		*end = '\n';
	}
	return true;
}

static bool read_chain(struct output_lines *lines, struct answered_sample *sample,
		       struct answers *answers, char **line)
{
	while ((*line = output_next_line(lines)) && **line) {
		struct answer caller = { 0 };
		uint64_t ip;

		if (!read_long_frame(*line, lines, &ip, &caller, answers))
			return false;
		answers_add_caller(answers, sample, &caller);
	}
	return true;
}

/* If it fails, `*line` is the line at fault. */
static bool read_sample(struct output_lines *lines, bool has_times, struct answers *answers,
			char **line)
{
	struct answered_sample sample = { 0 };
	char *rest = *line;

	if (has_times && !take_time(&rest, &sample.time, &answers->time_step))
		return false;
	if (*skip_blanks(rest) ? !read_long_frame(rest, lines, &sample.ip, &sample.sampled, answers)
			       : !read_chain(lines, &sample, answers, line))
		return false;
	vector_add(&answers->samples, sample);
	return true;
}

void script_parse(struct buffer *output, bool has_times, struct answers *answers)
{
	struct output_lines lines = output_lines_of(output);

	for (char *line; (line = output_next_line(&lines));) {
		size_t number = lines.number;

		if (line[0] == '#' || (has_times && !line[0]))
			continue;
		if (!read_sample(&lines, has_times, answers, &line)) {
			line[strcspn(line, "\n")] = '\0';
			answers_refuse_line(answers, number, line, "a sample");
			return;
		}
	}
}

static void plan_pass(struct call *call, const struct subject *subject,
		      const struct reading *reading, enum place place, bool has_times)
{
	unsigned int abilities = subject->abilities;

	call_init(call, subject, reading, VIEW_SCRIPT);
	/* Its letter changed after 4.0. */
	words_add(&call->arguments, "--fields");
	words_printf(&call->arguments, "%s%s,sym,symoff,dso", has_times ? "time," : "",
		     place == PLACE_DATA ? "addr" : "ip");
	if (has_times && abilities & CAN_NS)
		words_add(&call->arguments, "--ns");
	if (!reading->bundle && abilities & CAN_FORCE)
		words_add(&call->arguments, "--force");
	/* In a pipe, a branch or user stack also makes perf add the ip to a data address. */
	if (place == PLACE_DATA || (place == PLACE_SAMPLED &&
				    (!reading->bundle || reading->features & FEATURE_CALLCHAINS)))
		words_add(&call->arguments, "--hide-call-graph");
	if (place == PLACE_CALLER && abilities & CAN_INLINE)
		words_add(&call->arguments, "--no-inline");
	if (place == PLACE_CALLER && abilities & CAN_MAX_STACK)
		words_add(&call->arguments, "--max-stack", "8192");
}

static void script_plan(struct call *call, const struct subject *subject,
			const struct reading *reading, enum place place)
{
	plan_pass(call, subject, reading, place, true);
}

/* Clears `*has_times`, and leaves `answers` alone, if perf finds that the samples have none. */
static struct symrig_error *run_pass(const struct subject *subject, const struct reading *reading,
				     enum place place, bool *has_times, struct answers *answers)
{
	SCOPED(call_deinit) struct call call = { 0 };
	SCOPED(child_result_deinit) struct child_result result = { 0 };

	plan_pass(&call, subject, reading, place, *has_times);
	TRY(call_run(&call, subject, reading, &result, answers));
	if (answers->outcome != OUTCOME_ANSWERED)
		return NULL;
	if (*has_times && strstr(buffer_text(&result.errors), "do not have TIME attribute")) {
		*has_times = false;
		return NULL;
	}
	script_parse(&result.output, *has_times, answers);
	call_conclude(&result, answers->samples.count, answers);
	return NULL;
}

/* Adds what a further run says to the samples at hand. perf prints them in the same order. */
static struct symrig_error *add_pass(const struct subject *subject, const struct reading *reading,
				     enum place place, bool has_times, struct answers *answers)
{
	SCOPED(vector_deinit) __typeof__(answers->samples) further = { 0 };
	__auto_type first = answers->samples;

	answers->samples = further;
	struct symrig_error *error = run_pass(subject, reading, place, &has_times, answers);

	further = answers->samples;
	answers->samples = first;
	for (size_t i = 0; i < MIN(first.count, further.count); i++) {
		struct answered_sample *sample = &first.items[i], *more = &further.items[i];

		if (sample->time != more->time)
			break;
		if (place == PLACE_DATA) {
			answers_set_data(answers, sample, &more->sampled);
		} else {
			sample->first_caller = more->first_caller;
			sample->caller_count = more->caller_count;
		}
	}
	return error;
}

static struct symrig_error *script_read(const struct subject *subject,
					const struct reading *reading, struct answers *answers)
{
	bool has_times = true;

	TRY(run_pass(subject, reading, PLACE_SAMPLED, &has_times, answers));
	if (!has_times)
		TRY(run_pass(subject, reading, PLACE_SAMPLED, &has_times, answers));
	if (answers->outcome == OUTCOME_ANSWERED && reading->features & FEATURE_CALLCHAINS)
		TRY(add_pass(subject, reading, PLACE_CALLER, has_times, answers));
	if (answers->outcome == OUTCOME_ANSWERED && reading->features & FEATURE_DATA_ADDRESSES)
		TRY(add_pass(subject, reading, PLACE_DATA, has_times, answers));
	return NULL;
}

const struct perf_view script_view = { script_plan, script_read };
