/* Judges answers that come sample by sample: perf script's, builtin's and a cmd: subject's. */
#include "regress/scoring/matching.h"
#include "regress/scoring/trial.h"

static bool is_faulty(const struct true_frame *frame, const struct answer *answer,
		      enum fault *fault)
{
	if (!answer) {
		*fault = FAULT_NO_ANSWER;
		return true;
	}
	if (!answer->symbol) {
		*fault = FAULT_NO_NAME;
		return frame->expectation == EXPECT_NAME;
	}
	bool has_name = frame_has_name(frame, answer->symbol);

	if (frame->expectation == EXPECT_ANY) {
		*fault = FAULT_VERIFIED;
		return answer->is_verified && !frame->may_be_verified;
	}
	if (frame->expectation == EXPECT_NONE)
		*fault = FAULT_UNDUE_NAME;
	else if (!has_name)
		*fault = FAULT_OTHER_NAME;
	else if (answer->has_offset && frame->has_offset && answer->offset != frame->offset)
		*fault = FAULT_OFFSET;
	else if (answer->has_addr && frame->has_addr && answer->addr != frame->addr)
		*fault = FAULT_ADDR;
	else if (answer->is_verified && !frame->may_be_verified)
		*fault = FAULT_VERIFIED;
	else
		return false;
	return true;
}

static void judge_frame(const struct trial *trial, const struct true_sample *sample,
			const struct true_frame *frame, const struct answer *answer)
{
	enum fault fault;

	if (is_faulty(frame, answer, &fault))
		trial_find(trial, fault, sample, frame, answer);
}

static void judge_callers(const struct trial *trial, const struct true_sample *sample,
			  const struct answered_sample *answered)
{
	size_t due = sample->frame_count - 1, given = answered->caller_count;
	size_t first = answered->first_caller;

	/* perf drops a chain that enters a guest. */
	for (size_t depth = 0; depth <= due && !given; depth++)
		if (trial_may_hide(trial, &sample->frames[depth]))
			return;
	if (trial->answers->is_perf && given > due) {
		first++;
		given--;
	}
	for (size_t i = 0; i < MAX(due, given); i++) {
		const struct answer *answer =
			i < given ? &trial->answers->callers.items[first + i] : NULL;

		if (i < due) {
			judge_frame(trial, sample, &sample->frames[i + 1], answer);
			continue;
		}
		struct finding *surplus = trial_find(trial, FAULT_SURPLUS, sample, NULL, answer);

		surplus->place = PLACE_CALLER;
		surplus->depth = i + 1;
	}
}

static void judge_sample(const struct trial *trial, const struct true_sample *sample,
			 const struct answered_sample *answered)
{
	if (!answered) {
		if (!trial_may_hide(trial, sample->frames))
			judge_frame(trial, sample, sample->frames, NULL);
		return;
	}
	judge_frame(trial, sample, sample->frames, &answered->sampled);
	judge_callers(trial, sample, answered);
	if (sample->data)
		judge_frame(trial, sample, sample->data, answered->data ?: &(struct answer){ 0 });
}

void judge_samples(const struct trial *trial)
{
	SCOPED(matching_deinit) struct matching matching;
	size_t cursor = 0;

	matching_init(&matching, trial->answers);
	vector_each(sample, &trial->truth->samples)
		judge_sample(trial, sample,
			     matching_take(&matching, sample->time, sample->frames[0].ip));
	for (const struct answered_sample *left; (left = matching_next_left(&matching, &cursor));)
		trial_find(trial, FAULT_SURPLUS, NULL, NULL, &left->sampled)->ip = left->ip;
}
