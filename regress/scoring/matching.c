#include "regress/scoring/matching.h"

#include "base/tools/alloc.h"
#include "core/inspect.h"
#include "regress/scoring/spelling.h"

struct keyed_sample {
	uint64_t time, ip;
	size_t index; /* in answers.samples */
	bool is_taken;
};

static struct keyed_sample key_of(const struct answers *answers, uint64_t time, uint64_t ip)
{
	return (struct keyed_sample){ .time = answers->time_step ? time / answers->time_step : 0,
				      .ip = answers->has_no_ips ? 0 : ip };
}

static int compare_keys(const struct keyed_sample *a, const struct keyed_sample *b)
{
	return COMPARE(a->time, b->time) ?: COMPARE(a->ip, b->ip);
}

static int compare_candidates(const void *left, const void *right)
{
	const struct keyed_sample *a = left, *b = right;

	return compare_keys(a, b) ?: COMPARE(a->index, b->index);
}

void matching_init(struct matching *matching, const struct answers *answers,
		   bool chains_may_be_short)
{
	size_t count = answers->samples.count;

	*matching = (struct matching){ answers, .chains_may_be_short = chains_may_be_short };
	matching->candidates = must_calloc(count + 1, sizeof(struct keyed_sample));
	for (size_t i = 0; i < count; i++) {
		const struct answered_sample *sample = &answers->samples.items[i];

		matching->candidates[i] = key_of(answers, sample->time, sample->ip);
		matching->candidates[i].index = i;
	}
	qsort(matching->candidates, count, sizeof(struct keyed_sample), compare_candidates);
}

void matching_deinit(struct matching *matching)
{
	free(matching->candidates);
	vector_deinit(&matching->frames);
}

static int compare_frames(const void *id, const void *answer)
{
	return frame_compare(*(const struct frame_id *)id, ((const struct answer *)answer)->id);
}

const struct answer *matching_frame(const struct matching *matching, struct frame_id id)
{
	if (!matching->frames.count)
		return NULL;
	return bsearch(&id, matching->frames.items, matching->frames.count, sizeof(struct answer),
		       compare_frames);
}

/* In its page, an address is the same whether it is relative to the file or not. */
bool same_in_page(uint64_t a, uint64_t b)
{
	return (a - b) % 0x1000 == 0;
}

/* The driver can't do this, since it takes the true length of the chain to tell. */
static void drop_repeated_ip(struct matching *matching, size_t caller_count)
{
	const struct answer *first = matching_frame(matching, frame_at_depth(1));
	struct answer *sampled = matching->frames.items;
	bool is_same = first && same_answer(first, sampled) &&
		       (first->symbol || same_in_page(first->ip, sampled->ip));

	/* perf may learn a name only between the two. */
	if (!first || !(matching_frame(matching, frame_at_depth(caller_count + 1)) ||
			(matching->chains_may_be_short && (is_same || first->ip == sampled->ip))))
		return;
	size_t own = (size_t)(first - sampled);

	/* Only the chain has inlined functions, and those of its first entry go before the ip. */
	if (is_same) {
		sampled[own].dso = sampled->dso;
		sampled[own].ip = sampled->ip;
		vector_remove(&matching->frames, 0);
	}
	for (; !is_same && own; own--)
		vector_remove(&matching->frames, 1);
	vector_each(frame, &matching->frames)
		if (frame->id.role == FRAME_CALLER && !--frame->id.index)
			frame->id.role = FRAME_IP;
}

bool matching_take(struct matching *matching, uint64_t time, uint64_t ip, size_t caller_count)
{
	const struct keyed_sample key = key_of(matching->answers, time, ip);
	size_t low = 0, count = matching->answers->samples.count;

	/* Among equal keys the taken ones come first, so they count as smaller. */
	for (size_t high = count; low < high;) {
		size_t middle = low + (high - low) / 2;
		int order = compare_keys(&matching->candidates[middle], &key);

		if (order < 0 || (order == 0 && matching->candidates[middle].is_taken))
			low = middle + 1;
		else
			high = middle;
	}
	struct keyed_sample *found = &matching->candidates[low];

	matching->frames.count = 0;
	if (low == count || compare_keys(found, &key) != 0)
		return false;
	const struct answered_sample *sample = &matching->answers->samples.items[found->index];

	found->is_taken = true;
	for (size_t i = 0; i < sample->frame_count; i++)
		vector_add(&matching->frames,
			   matching->answers->frames.items[sample->first_frame + i]);
	vector_each(frame, &matching->frames)
		frame->has_offset &= !(matching->answers->traits.lacks & SKILL_OFFSETS);
	if (matching->answers->traits.may_repeat_ip)
		drop_repeated_ip(matching, caller_count);
	return true;
}

const struct answer *matching_respell(struct matching *matching, const struct symrig_frame *frame)
{
	const struct answer *answer = matching_frame(
		matching, (struct frame_id){ (enum frame_role)frame->role, .index = frame->index });
	const struct traits *traits = &matching->answers->traits;
	const char *alias;

	if (!answer || !answer->symbol ||
	    !(traits->prefers_dwarf_names || traits->drops_underscore))
		return answer;
	for (size_t i = 0; (alias = symrig_frame_alias(frame, i)); i++)
		if (is_own_spelling(traits, alias, answer->symbol))
			matching->frames.items[answer - matching->frames.items].symbol = alias;
	return answer;
}

size_t matching_levels(const struct matching *matching, const struct answer *frame)
{
	size_t levels = 0;

	for (; frame > matching->frames.items && frame[-1].id.inline_level; frame--)
		levels++;
	return levels;
}

bool matching_ends_at(const struct matching *matching, const struct answer *caller)
{
	for (; caller <= vector_last(&matching->frames) && caller->id.role == FRAME_CALLER;
	     caller++)
		if (caller->symbol || (caller->dso && !text_is(caller->dso, "[stack]") &&
				       !text_is(caller->dso, "[heap]")))
			return false;
	return true;
}

const struct answered_sample *matching_next_left(const struct matching *matching, size_t *cursor)
{
	while (*cursor < matching->answers->samples.count) {
		const struct keyed_sample *candidate = &matching->candidates[(*cursor)++];

		if (!candidate->is_taken)
			return &matching->answers->samples.items[candidate->index];
	}
	return NULL;
}

bool same_answer(const struct answer *a, const struct answer *b)
{
	return text_is(a->symbol ?: "", b->symbol ?: "") && (!a->symbol || a->offset == b->offset);
}

bool is_offset_of(const struct answer *answer, uint64_t offset, bool is_return_address)
{
	return !answer->has_offset || answer->offset == offset ||
	       (is_return_address && answer->offset + 1 == offset);
}

bool is_at_file_offset(const struct answer *answer, const char *path, uint64_t file_offset,
		       bool is_return_address)
{
	return text_is(base_name(answer->dso ?: ""), base_name(path)) &&
	       (answer->file_offset == file_offset ||
		answer->file_offset + is_return_address == file_offset);
}

bool is_same_place(const char *file, uint32_t line, const struct answer *answer)
{
	return line == answer->line &&
	       (!file || !answer->file || is_same_source(file, answer->file));
}

bool is_own_spelling(const struct traits *traits, const char *symbol, const char *said)
{
	for (int skipped = 0; skipped <= (traits->drops_underscore && *symbol == '_'); skipped++)
		if ((skipped && is_same_name(symbol + 1, said)) ||
		    (traits->prefers_dwarf_names && is_dwarf_name(symbol + skipped, said)))
			return true;
	return false;
}

bool names_agree(const char *name, const char *said)
{
	SCOPED(buffer_deinit) struct buffer readable = { 0 };

	if (is_same_name(name, said))
		return true;
	return demangle(name, &readable) && is_long_form(name, buffer_text(&readable), said);
}
