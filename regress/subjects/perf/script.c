/*
 * perf script. With a call chain it prints the chain in place of the sampled ip, and some
 * versions make its addresses relative to the file. So the sampled ips come from a run that hides
 * chains, and callers, branches and data addresses each from a run of their own. A last run adds
 * inlined functions and source lines, since it does not show where one frame ends and the next
 * begins.
 */
#include "base/tools/alloc.h"
#include "regress/subjects/perf/branches.h"
#include "regress/subjects/perf/details.h"
#include "regress/subjects/perf/views.h"

enum {
	NANOSECONDS = 1000000000,
	MOST_LINES_IN_NAME = 8
};

/* The output of one run, which has the frames of one role. */
struct script_pass {
	struct output_lines lines;
	enum frame_role role;
	bool has_times, is_out_of_step;
	size_t sample_count;
	struct answers *answers;
	const struct reading *details; /* in the run that adds those */
};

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
static bool read_frame(char *text, struct answer *answer)
{
	static const char unknown[] = "[unknown] (";

	text = skip_blanks(text);
	if (!take_hex(&text, &answer->ip) || (*text && *text != ' '))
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
	answer->symbol = is_named ? text : NULL;
	answer->has_offset = is_named;
	answer->dso = text_is(dso, "[unknown]") ? NULL : dso;
	return true;
}

/* perf prints names as they are, so one may go on in the next line. */
static bool read_long_frame(char *text, struct output_lines *lines, struct answer *answer)
{
	for (int i = 0; !read_frame(text, answer); i++) {
		char *end = text + strlen(text);

		if (i == MOST_LINES_IN_NAME || ends_with(text, ")") || !output_next_line(lines))
			return false;
		*end = '\n';
	}
	return true;
}

/* Every run prints the samples in the same order. NULL once this one has not. */
static struct answered_sample *next_sample(struct script_pass *pass, uint64_t time, uint64_t ip)
{
	struct answers *answers = pass->answers;
	size_t i = pass->sample_count++;

	if (pass->role == FRAME_IP && !pass->details)
		vector_add(&answers->samples, (struct answered_sample){ .time = time, .ip = ip });
	pass->is_out_of_step |=
		i >= answers->samples.count || answers->samples.items[i].time != time;
	return pass->is_out_of_step ? NULL : &answers->samples.items[i];
}

/* If it fails, `*line` is the line at fault. */
static bool read_sample(struct script_pass *pass, char **line)
{
	struct answer frame = { .id.role = pass->role };
	uint64_t time = 0;
	char *rest = *line;

	if (pass->has_times && !take_time(&rest, &time, &pass->answers->time_step))
		return false;
	if (pass->role == FRAME_FROM)
		return branches_read(rest, next_sample(pass, time, 0), pass->answers);
	bool is_chain = !*skip_blanks(rest);

	if (!is_chain && !read_long_frame(rest, &pass->lines, &frame))
		return false;
	struct answered_sample *sample = next_sample(pass, time, frame.ip);

	if (pass->details) {
		details_read(&pass->lines, is_chain, pass->details, sample, pass->answers);
		return true;
	}
	if (sample && pass->role != FRAME_CALLER)
		answers_add_frame(pass->answers, sample, frame);
	for (size_t depth = 1; is_chain && (*line = output_next_line(&pass->lines)) && **line;
	     depth++) {
		frame = (struct answer){ .id = frame_at_depth(depth) };
		if (!read_long_frame(*line, &pass->lines, &frame))
			return false;
		if (sample && pass->role == FRAME_CALLER)
			answers_add_frame(pass->answers, sample, frame);
	}
	return true;
}

static size_t parse(struct script_pass *pass)
{
	for (char *line; (line = output_next_line(&pass->lines));) {
		size_t number = pass->lines.number;

		if (line[0] == '#' || (pass->has_times && !line[0]))
			continue;
		if (!read_sample(pass, &line)) {
			line[strcspn(line, "\n")] = '\0';
			answers_refuse_line(pass->answers, number, line, "a sample");
			break;
		}
	}
	return pass->sample_count;
}

size_t script_parse(struct buffer *output, enum frame_role role, bool has_times,
		    struct answers *answers)
{
	return parse(&(struct script_pass){ output_lines_of(output), role, has_times,
					    .answers = answers });
}

/* A bundle says so beforehand, and so its printed command is right too. */
static bool shows_times(const struct reading *reading)
{
	return !reading->lacks_times && !(reading->features & FEATURE_NO_TIMES);
}

size_t script_parse_details(struct buffer *output, const struct reading *reading,
			    struct answers *answers)
{
	return parse(&(struct script_pass){ output_lines_of(output), reading->role,
					    shows_times(reading), .answers = answers,
					    .details = reading });
}

/* perf gives inlined functions only in a call chain. */
static bool shows_details(const struct reading *reading)
{
	if (has_role(reading->features, FRAME_CALLER))
		return reading->role == FRAME_CALLER &&
		       (reading->wants_inlines || reading->wants_lines);
	return reading->role == FRAME_IP && reading->wants_lines;
}

static void script_plan(struct call *call, const struct subject *subject,
			const struct reading *reading)
{
	unsigned int abilities = subject->abilities;
	enum frame_role role = reading->role;
	bool has_times = shows_times(reading);
	bool has_lines = shows_details(reading) && reading->wants_lines;

	call_init(call, subject, reading, VIEW_SCRIPT);
	/* Its letter changed after 4.0. */
	words_add(&call->arguments, "--fields");
	if (role == FRAME_FROM || role == FRAME_TO)
		words_printf(&call->arguments, "%sip,sym,symoff,dso,brstacksym",
			     has_times ? "time," : "");
	else
		words_printf(&call->arguments, "%s%s,sym,symoff,dso%s", has_times ? "time," : "",
			     role == FRAME_DATA ? "addr" : "ip", has_lines ? ",srcline" : "");
	if (has_lines && abilities & CAN_FULL_SOURCE_PATH)
		words_add(&call->arguments, "--full-source-path");
	if (has_times && abilities & CAN_NS)
		words_add(&call->arguments, "--ns");
	if (!reading->bundle && abilities & CAN_FORCE)
		words_add(&call->arguments, "--force");
	/* In a pipe, a branch or user stack also makes perf add the ip to a data address. */
	if (role > FRAME_CALLER ||
	    (role == FRAME_IP && (!reading->bundle || has_role(reading->features, FRAME_CALLER))))
		words_add(&call->arguments, "--hide-call-graph");
	if (role == FRAME_CALLER && abilities & CAN_INLINE)
		words_add(&call->arguments, reading->wants_inlines ? "--inline" : "--no-inline");
	if (role == FRAME_CALLER && abilities & CAN_MAX_STACK)
		words_add(&call->arguments, "--max-stack", "8192");
}

/* If perf finds that the samples have no times, it notes that in `reading` and runs again. */
static struct symrig_error *run_pass(const struct subject *subject, struct reading *reading,
				     struct answers *answers)
{
	SCOPED(call_deinit) struct call call = { 0 };
	SCOPED(child_result_deinit) struct child_result result = { 0 };

	script_plan(&call, subject, reading);
	TRY(call_run(&call, subject, reading, &result, answers));
	if (answers->outcome != OUTCOME_ANSWERED)
		return NULL;
	if (shows_times(reading) &&
	    strstr(buffer_text(&result.errors), "do not have TIME attribute")) {
		reading->lacks_times = true;
		return run_pass(subject, reading, answers);
	}
	size_t count = shows_details(reading)
			       ? script_parse_details(&result.output, reading, answers)
			       : script_parse(&result.output, reading->role, shows_times(reading),
					      answers);

	call_conclude(&result, count, answers);
	answers->tells_branches |= reading->role == FRAME_FROM;
	answers->tells_callers |=
		reading->role == FRAME_CALLER && answers->outcome == OUTCOME_ANSWERED;
	return NULL;
}

static struct symrig_error *script_read(const struct subject *subject,
					const struct reading *reading, struct answers *answers)
{
	struct reading pass = *reading;

	pass.wants_inlines = pass.wants_lines = false;
	/* One run shows both ends of the branches. */
	for (pass.role = 0; pass.role < FRAME_ROLE_COUNT; pass.role++)
		if (answers->outcome == OUTCOME_ANSWERED && has_role(pass.features, pass.role) &&
		    pass.role != FRAME_TO)
			TRY(run_pass(subject, &pass, answers));
	pass.wants_inlines = reading->wants_inlines && subject->abilities & CAN_INLINE;
	pass.wants_lines = reading->wants_lines;
	pass.role = has_role(pass.features, FRAME_CALLER) ? FRAME_CALLER : FRAME_IP;
	if (answers->outcome == OUTCOME_ANSWERED && shows_details(&pass))
		TRY(run_pass(subject, &pass, answers));
	return NULL;
}

const struct perf_view script_view = { script_plan, script_read };
