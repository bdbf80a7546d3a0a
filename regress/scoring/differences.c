#include "regress/scoring/differences.h"

#include <inttypes.h>

#include "base/table.h"
#include "base/tools/alloc.h"
#include "regress/commands/progress.h"
#include "regress/commands/recording_options.h"
#include "regress/process/interrupt.h"
#include "regress/scoring/matching.h"
#include "regress/subjects/builtin.h"

struct comparison {
	struct diff *diff;
	struct matching matching;
	struct table groups, cases; /* by the text in `key` */
	struct buffer key;
	struct progress *progress;
};

const char *disagreement_name(enum disagreement kind)
{
	static const char *const names[DISAGREEMENT_COUNT] = { "wrong", "offset",  "lost",
							       "extra", "missing", "surplus" };

	return names[kind];
}

static void comparison_deinit(struct comparison *comparison)
{
	matching_deinit(&comparison->matching);
	table_deinit(&comparison->groups);
	table_deinit(&comparison->cases);
	buffer_deinit(&comparison->key);
}

static const char *keep(struct diff *diff, const char *text)
{
	return text ? MUST(arena_strdup(&diff->arena, text)) : NULL;
}

static void keep_answer(struct diff *diff, struct answer *answer)
{
	answer->symbol = keep(diff, answer->symbol);
	answer->dso = keep(diff, answer->dso);
}

/* The entry for the current key, zeroed if it is new. */
static void *find_or_add(struct comparison *comparison, struct table *table, size_t size)
{
	const char *key = MUST(comparison->key.data);
	void *entry = table_get_text(table, key);

	if (!entry) {
		entry = MUST(arena_alloc(&comparison->diff->arena, size));
		MUST(table_put_text(table, keep(comparison->diff, key), entry));
	}
	return entry;
}

static void count(struct comparison *comparison, enum disagreement kind, struct diff_case example)
{
	struct diff *diff = comparison->diff;
	const char *dso = example.ours.dso ?: "[unknown]";

	diff->counts[kind]++;
	buffer_truncate(&comparison->key, 0);
	buffer_printf(&comparison->key, "%d %s", kind, dso);
	struct diff_group *group = find_or_add(comparison, &comparison->groups, sizeof(*group));

	if (!group->count++) {
		group->dso = keep(diff, dso);
		group->kind = kind;
		vector_add(&diff->groups, group);
	}
	buffer_printf(&comparison->key, "\n%s\n%s", example.ours.symbol ?: "",
		      example.theirs.symbol ?: "");
	struct diff_case *same = find_or_add(comparison, &comparison->cases, sizeof(*same));

	if (!same->count) {
		*same = example;
		keep_answer(diff, &same->ours);
		keep_answer(diff, &same->theirs);
		vector_add(&group->cases, same);
	}
	same->count++;
}

static bool is_alias(const struct symrig_frame *frame, const char *said)
{
	const char *alias;

	for (size_t i = 0; (alias = symrig_frame_alias(frame, i)); i++)
		if (names_agree(alias, said))
			return true;
	return false;
}

bool diff_disagrees(const struct symrig_frame *frame, const struct answer *theirs,
		    enum disagreement *kind)
{
	if (!frame->symbol || !theirs->symbol) {
		*kind = frame->symbol ? DISAGREE_LOST : DISAGREE_EXTRA;
		return frame->symbol || theirs->symbol;
	}
	*kind = is_alias(frame, theirs->symbol) ? DISAGREE_OFFSET : DISAGREE_WRONG;
	return *kind == DISAGREE_WRONG || (theirs->has_offset && theirs->offset != frame->offset);
}

static void compare_sample(struct comparison *comparison, const struct symrig_sample *sample,
			   const struct symrig_frame *frame)
{
	const struct answered_sample *answered =
		matching_take(&comparison->matching, sample->time, frame->ip);
	enum disagreement kind = DISAGREE_MISSING;

	comparison->diff->samples++;
	if (!answered && frame->space == SYMRIG_SPACE_GUEST &&
	    comparison->matching.answers->is_perf)
		comparison->diff->hidden++;
	else if (answered && !diff_disagrees(frame, &answered->sampled, &kind))
		comparison->diff->agreed++;
	else
		count(comparison, kind,
		      (struct diff_case){ .sample = sample->number,
					  .time = sample->time,
					  .ip = frame->ip,
					  .ours = answer_of_frame(frame),
					  .theirs = answered ? answered->sampled
							     : (struct answer){ 0 },
					  .status = frame->status });
}

static struct symrig_error *compare_samples(struct comparison *comparison,
					    struct symrig_recording *recording)
{
	while (!interrupted()) {
		const struct symrig_sample *sample;
		const struct symrig_frame *frame;

		TRY(symrig_recording_next(recording, &sample));
		if (!sample)
			return NULL;
		TRY(symrig_recording_frame(recording, 0, &frame));
		compare_sample(comparison, sample, frame);
		if (sample->number % 4096 == 0)
			progress_show(comparison->progress,
				      "comparing: %" PRIu64 " of %" PRIu64 " samples",
				      sample->number, symrig_recording_sample_count(recording));
	}
	return error_create(ERROR_SYSTEM, "interrupted");
}

static int compare_cases(const void *left, const void *right)
{
	const struct diff_case *a = *(struct diff_case *const *)left;
	const struct diff_case *b = *(struct diff_case *const *)right;

	return COMPARE(b->count, a->count) ?: COMPARE(a->sample, b->sample) ?: COMPARE(a->ip, b->ip);
}

static int compare_groups(const void *left, const void *right)
{
	const struct diff_group *a = *(struct diff_group *const *)left;
	const struct diff_group *b = *(struct diff_group *const *)right;

	return COMPARE(b->count, a->count) ?: COMPARE(a->kind, b->kind) ?: strcmp(a->dso, b->dso);
}

static struct symrig_error *compare(struct symrig_recording *recording,
				    const struct answers *answers, struct progress *progress,
				    struct diff *diff)
{
	SCOPED(comparison_deinit)
	struct comparison comparison = { .diff = diff, .progress = progress };
	size_t cursor = 0;

	matching_init(&comparison.matching, answers);
	OWNED(error_destroy) struct symrig_error *error = compare_samples(&comparison, recording);

	if (error && (interrupted() || !diff->samples))
		return TAKE(error);
	diff->damage = keep(diff, error ? error->message : NULL);
	for (const struct answered_sample *left;
	     (left = matching_next_left(&comparison.matching, &cursor));)
		count(&comparison, DISAGREE_SURPLUS,
		      (struct diff_case){
			      .time = left->time, .ip = left->ip, .theirs = left->sampled });
	vector_sort(&diff->groups, compare_groups);
	vector_each(group, &diff->groups)
		vector_sort(&(*group)->cases, compare_cases);
	return NULL;
}

struct symrig_error *diff_recording(const struct subject *subject,
				    const struct symrig_options *files, struct diff *diff)
{
	OWNED(symrig_recording_close) struct symrig_recording *recording = NULL;
	SCOPED(answers_deinit) struct answers answers = { 0 };
	SCOPED(progress_clear) struct progress progress;
	struct symrig_options options = *files;

	progress_init(&progress);
	progress.started = 0; /* there is no chance to show it later, while the subject runs */
	options.context = options.context ?: &progress;
	options.flags = SYMRIG_NO_DEMANGLE | SYMRIG_NO_CALLCHAINS;
	TRY(symrig_recording_open(&options, &recording));
	progress_show(&progress, "waiting for %s", subject_label(subject));
	TRY(subject_read_recording(subject, files, &answers));
	diff->outcome = answers.outcome;
	diff->trouble = keep(diff, answers.trouble);
	if (answers.outcome != OUTCOME_ANSWERED && answers.outcome != OUTCOME_GAVE_UP)
		return NULL;
	return compare(recording, &answers, &progress, diff);
}

void diff_deinit(struct diff *diff)
{
	vector_each(group, &diff->groups)
		vector_deinit(&(*group)->cases);
	vector_deinit(&diff->groups);
	arena_deinit(&diff->arena);
}
