#include "regress/reduce/symptom.h"

#include <inttypes.h>

#include "base/tools/alloc.h"
#include "regress/commands/recording_options.h"
#include "regress/reduce/trouble.h"
#include "regress/scoring/matching.h"
#include "regress/subjects/builtin.h"

void symptom_deinit(struct symptom *symptom)
{
	arena_deinit(&symptom->arena);
}

static struct symrig_error *open_quietly(const struct symrig_options *files,
					 struct symrig_recording **recording)
{
	struct symrig_options options = *files;

	options.warn = NULL;
	options.flags = SYMRIG_NO_DEMANGLE | SYMRIG_NO_CALLCHAINS;
	return symrig_recording_open(&options, recording);
}

struct symrig_error *symptom_locate(struct symptom *symptom, const struct symrig_options *files,
				    uint64_t number)
{
	OWNED(symrig_recording_close) struct symrig_recording *recording = NULL;
	const struct symrig_sample *sample;
	const struct symrig_frame *frame;

	TRY(open_quietly(files, &recording));
	do
		TRY(symrig_recording_next(recording, &sample));
	while (sample && sample->number != number);
	if (!sample)
		return error_create(ERROR_INVALID,
				    "%s has no sample %" PRIu64 ": it has %" PRIu64
				    ", numbered from 0",
				    files->input, number, symrig_recording_sample_count(recording));
	TRY(symrig_recording_frame(recording, 0, &frame));
	*symptom = (struct symptom){ .has_sample = true, .time = sample->time, .ip = frame->ip };
	return NULL;
}

static struct symrig_error *find_frame(const struct symptom *symptom,
				       struct symrig_recording *recording,
				       const struct symrig_frame **frame)
{
	for (;;) {
		const struct symrig_sample *sample;

		TRY(symrig_recording_next(recording, &sample));
		if (!sample)
			return error_create(ERROR_NOT_FOUND, "the sample is not in the recording");
		if (sample->time != symptom->time)
			continue;
		TRY(symrig_recording_frame(recording, 0, frame));
		if ((*frame)->ip == symptom->ip)
			return NULL;
	}
}

static const char *keep(struct symptom *symptom, const char *text)
{
	return text ? MUST(arena_strdup(&symptom->arena, text)) : NULL;
}

static struct answer keep_answer(struct symptom *symptom, struct answer answer)
{
	answer.symbol = keep(symptom, answer.symbol);
	answer.dso = keep(symptom, answer.dso);
	return answer;
}

static bool has_name(const struct symrig_frame *frame, const char *name)
{
	enum disagreement kind;

	return !diff_disagrees(
		frame, &(struct answer){ .symbol = text_is(name, NO_NAME) ? NULL : name }, &kind);
}

struct symrig_error *symptom_observe(struct symptom *symptom, const struct subject *subject,
				     const struct symrig_options *files)
{
	OWNED(symrig_recording_close) struct symrig_recording *recording = NULL;
	SCOPED(answers_deinit) struct answers answers = { 0 };
	const struct symrig_frame *frame = NULL;

	TRY(open_quietly(files, &recording));
	if (symptom->has_sample)
		TRY(find_frame(symptom, recording, &frame));
	if (subject)
		TRY(subject_read_recording(subject, files, &answers));
	symptom->outcome = answers.outcome;
	symptom->trouble = keep(symptom, answers.trouble);
	if (!frame)
		return NULL;
	SCOPED(matching_deinit) struct matching matching;

	matching_init(&matching, &answers);
	const struct answered_sample *answered =
		matching_take(&matching, symptom->time, symptom->ip);

	symptom->ours = keep_answer(symptom, answer_of_frame(frame));
	symptom->is_builtin_right = !symptom->expected || has_name(frame, symptom->expected);
	symptom->kind = DISAGREE_MISSING;
	symptom->disagrees = answered ? diff_disagrees(frame, &answered->sampled, &symptom->kind)
				      : !(answers.is_perf && frame->space == SYMRIG_SPACE_GUEST);
	if (answered)
		symptom->theirs = keep_answer(symptom, answered->sampled);
	return NULL;
}

static bool same_answer(const struct answer *a, const struct answer *b)
{
	return text_is(a->symbol ?: "", b->symbol ?: "") && (!a->symbol || a->offset == b->offset);
}

bool symptom_recurs(const struct symptom *symptom, const struct subject *subject,
		    const struct symrig_options *files)
{
	SCOPED(symptom_deinit)
	struct symptom again = { symptom->has_sample, symptom->time, .ip = symptom->ip };
	OWNED(error_destroy) struct symrig_error *error = symptom_observe(&again, subject, files);

	return !error && again.outcome == symptom->outcome &&
	       same_trouble(again.trouble, symptom->trouble) && again.kind == symptom->kind &&
	       same_answer(&again.ours, &symptom->ours) &&
	       same_answer(&again.theirs, &symptom->theirs);
}
