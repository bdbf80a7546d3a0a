/* One line per distinct stack, for flame graphs: "comm;caller;callee weight". */
#include <inttypes.h>

#include "base/table.h"
#include "base/tools/alloc.h"
#include "base/tools/escape.h"
#include "cli/output/format.h"

struct stack {
	uint64_t weight;
	char text[]; /* with the event's name as its root */
};

struct folded {
	struct format_options options;
	struct table words, file_words; /* by the address of the name */
	struct table stacks;		/* by text */
	struct arena arena;
	struct buffer line;
	const char *first_event;
	bool has_several_events;
};

/* A frame's text: a name, or "[file]" for a frame without one. */
static const char *word_of(struct folded *folded, const char *name, bool is_file)
{
	struct table *words = is_file ? &folded->file_words : &folded->words;
	char *word = table_get(words, (uintptr_t)name);

	if (word)
		return word;
	SCOPED(buffer_deinit) struct buffer escaped = { 0 };
	bool is_path = is_file && name[0] != '[';

	escape_text(&escaped, is_path ? base_name(name) : *name ? name : UNKNOWN_NAME);
	word = arena_printf(&folded->arena, is_path ? "[%s]" : "%s", buffer_text(&escaped));
	for (char *separator = word; (separator = strchr(separator, ';'));)
		*separator = ':';
	MUST(table_put(words, (uintptr_t)name, word));
	return word;
}

static void add_word(struct folded *folded, const char *name, bool is_file)
{
	if (folded->line.size)
		buffer_putc(&folded->line, ';');
	buffer_puts(&folded->line, word_of(folded, name ?: UNKNOWN_NAME, is_file));
}

static void add_frame(struct folded *folded, const struct frame_row *frame)
{
	add_word(folded, frame->symbol ?: frame->dso, !frame->symbol);
	if (frame->file)
		buffer_printf(&folded->line, " (%s:%" PRIu32 ")",
			      word_of(folded, frame->file, false), frame->line);
}

static struct stack *stack_of(struct folded *folded, const struct buffer *line)
{
	struct stack *stack = table_get_text(&folded->stacks, line->data);

	if (!stack) {
		stack = MUST(arena_alloc(&folded->arena, sizeof(*stack) + line->size + 1));
		memcpy(stack->text, line->data, line->size);
		MUST(table_put_text(&folded->stacks, stack->text, stack));
	}
	return stack;
}

/* Its frames are the rows from there to `last`. */
static void add_sample(struct folded *folded, const struct flat_row *row,
		       const struct flat_row *last)
{
	const struct sample_row *sample = &row->sample;

	if (!folded->stacks.count)
		folded->first_event = sample->event;
	folded->has_several_events |= sample->event != folded->first_event;
	buffer_truncate(&folded->line, 0);
	add_word(folded, sample->event, false);
	add_word(folded, sample->comm, false);
	for (; last > row; last--)
		add_frame(folded, &last->frame);
	MUST(!folded->line.failed);
	stack_of(folded, &folded->line)->weight += sample_weight(&folded->options, sample);
}

static void folded_add(void *self, const row_list *rows)
{
	for (size_t first = 0, next = 1; first < rows->count; first = next++) {
		while (next < rows->count && !rows->items[next].is_sample)
			next++;
		add_sample(self, &rows->items[first], &rows->items[next - 1]);
	}
}

static int compare_stacks(const void *a, const void *b)
{
	return strcmp((*(struct stack *const *)a)->text, (*(struct stack *const *)b)->text);
}

static void folded_finish(void *self)
{
	AUTO_FREE struct folded *folded = self;
	SCOPED(vector_deinit) VECTOR(struct stack *) stacks = { 0 };

	table_each(entry, &folded->stacks)
		vector_add(&stacks, entry->value);
	vector_sort(&stacks, compare_stacks);
	vector_each(stack, &stacks) {
		const char *text = (*stack)->text;

		fprintf(folded->options.stream, "%s %" PRIu64 "\n",
			folded->has_several_events ? text : text + strcspn(text, ";") + 1,
			(*stack)->weight);
	}
	table_deinit(&folded->words);
	table_deinit(&folded->file_words);
	table_deinit(&folded->stacks);
	arena_deinit(&folded->arena);
	buffer_deinit(&folded->line);
}

static void *folded_create(const struct format_options *options)
{
	struct folded *folded = format_alloc(sizeof(*folded));

	folded->options = *options;
	return folded;
}

const struct output_format folded_format = {
	.name = "folded",
	.needs_callers = true,
	.create = folded_create,
	.add = folded_add,
	.finish = folded_finish,
};
