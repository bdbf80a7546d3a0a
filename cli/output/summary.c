/* For each event, the share of each status, and then the sampled functions by weight. */
#include <inttypes.h>

#include "base/table.h"
#include "base/tools/alloc.h"
#include "base/tools/escape.h"
#include "cli/output/format.h"

#define MAX_DSO_WIDTH 32

struct symbol_count {
	const char *event, *dso, *symbol;
	const char *file; /* "" without a source line */
	uint32_t line;
	enum symrig_status status;
	uint64_t samples, weight;
};

typedef VECTOR(struct symbol_count) tally_list;

struct summary {
	struct format_options options;
	struct table tallies; /* by a hash of their names' addresses */
	struct arena arena;
};

static void count_sample(struct summary *summary, const struct symbol_count *sample)
{
	uint64_t key = (uintptr_t)sample->symbol + 31 * (uint64_t)(uintptr_t)sample->dso +
		       1021 * (uint64_t)(uintptr_t)sample->event + sample->status +
		       ((uint64_t)(uintptr_t)sample->file + sample->line) * 0x9e3779b97f4a7c15;
	struct symbol_count *tally;

	/* A key that another tally holds sends this one to the next. */
	for (; (tally = table_get(&summary->tallies, key)); key++) {
		if (tally->symbol == sample->symbol && tally->dso == sample->dso &&
		    tally->event == sample->event && tally->status == sample->status &&
		    tally->file == sample->file && tally->line == sample->line) {
			tally->samples++;
			tally->weight += sample->weight;
			return;
		}
	}
	tally = MUST(arena_alloc(&summary->arena, sizeof(*tally)));
	*tally = *sample;
	MUST(table_put(&summary->tallies, key, tally));
}

static void summary_add(void *self, const row_list *rows)
{
	struct summary *summary = self;

	vector_each(row, rows) {
		if (!row->is_sample)
			continue;
		const struct frame_row *frame = &row[1].frame;

		count_sample(summary,
			     &(struct symbol_count){
				     .event = row->sample.event ?: UNKNOWN_NAME,
				     .dso = frame->dso ?: UNKNOWN_NAME,
				     .symbol = frame->symbol ?: UNKNOWN_NAME,
				     .file = frame->file ?: "",
				     .line = frame->line,
				     .status = row[1].status,
				     .samples = 1,
				     .weight = sample_weight(&summary->options, &row->sample),
			     });
	}
}

static int compare_texts(const char *a, const char *b)
{
	return a == b ? 0 : strcmp(a, b);
}

static int compare_names(const void *first, const void *second)
{
	const struct symbol_count *a = first, *b = second;

	return compare_texts(a->event, b->event)   ?:
	       compare_texts(a->dso, b->dso)	   ?:
	       compare_texts(a->symbol, b->symbol) ?: compare_texts(a->file, b->file) ?: COMPARE(a->line, b->line) ?:
						     COMPARE(a->status, b->status);
}

static int compare_weights(const void *first, const void *second)
{
	const struct symbol_count *a = first, *b = second;

	return compare_texts(a->event, b->event) ?: COMPARE(b->weight, a->weight) ?: compare_names(a, b);
}

/* Adds up the tallies whose names read the same, and puts each event's heaviest first. */
static void rank(const struct summary *summary, tally_list *ranked)
{
	SCOPED(table_deinit) struct table by_text = { 0 };

	MUST(vector_reserve(ranked, summary->tallies.count));
	table_each(entry, &summary->tallies) {
		const struct symbol_count *tally = entry->value;
		uint64_t key = hash_bytes(tally->symbol, strlen(tally->symbol)) +
			       hash_bytes(tally->dso, strlen(tally->dso)) +
			       ((uint64_t)tally->line << 16);
		struct symbol_count *twin;

		while ((twin = table_get(&by_text, key)) && compare_names(twin, tally) != 0)
			key++;
		if (twin) {
			twin->samples += tally->samples;
			twin->weight += tally->weight;
		} else {
			MUST(table_put(&by_text, key, vector_add(ranked, *tally)));
		}
	}
	vector_sort(ranked, compare_weights);
}

static void print_share(FILE *stream, const struct symbol_count *tally, uint64_t total)
{
	fprintf(stream, "%6.2f%% %10" PRIu64 "  ",
		total ? 100 * (double)tally->weight / (double)total : 0, tally->samples);
}

static void print_statuses(FILE *stream, const tally_list *functions, uint64_t total)
{
	SCOPED(vector_deinit) tally_list statuses = { 0 };

	vector_each(function, functions) {
		while (statuses.count <= function->status)
			vector_add(&statuses,
				   (struct symbol_count){
					   "", "", "", "",
					   .status = (enum symrig_status)statuses.count });
		statuses.items[function->status].samples += function->samples;
		statuses.items[function->status].weight += function->weight;
	}
	vector_sort(&statuses, compare_weights);
	fprintf(stream, "\n%7s %10s  %s\n", "share", "samples", "status");
	vector_each(status, &statuses) {
		if (!status->samples)
			continue;
		print_share(stream, status, total);
		fprintf(stream, "%s\n", symrig_status_name(status->status));
	}
}

static const char *short_dso(const char *dso)
{
	return dso[0] == '/' && dso[1] != '/' ? base_name(dso) : dso;
}

static void print_functions(FILE *stream, const tally_list *functions, uint64_t total)
{
	SCOPED(buffer_deinit) struct buffer dso = { 0 };
	size_t dso_width = strlen("dso"), status_width = strlen("status");

	vector_each(function, functions) {
		dso_width = MAX(dso_width, strnlen(short_dso(function->dso), MAX_DSO_WIDTH));
		status_width = MAX(status_width, strlen(symrig_status_name(function->status)));
	}
	fprintf(stream, "\n%7s %10s  %-*s  %-*s  %s\n", "share", "samples", (int)status_width,
		"status", (int)dso_width, "dso", "symbol");
	vector_each(function, functions) {
		buffer_truncate(&dso, 0);
		escape_text(&dso, short_dso(function->dso));
		print_share(stream, function, total);
		fprintf(stream, "%-*s  %-*s  ", (int)status_width,
			symrig_status_name(function->status), (int)dso_width, buffer_text(&dso));
		print_escaped(stream, function->symbol);
		if (*function->file) {
			fputs(" (", stream);
			print_escaped(stream, function->file);
			fprintf(stream, ":%" PRIu32 ")", function->line);
		}
		fputc('\n', stream);
	}
}

/* Prints the event of the first tally, and returns how many tallies it has. */
static size_t print_event(FILE *stream, struct symbol_count *tallies, size_t count)
{
	tally_list functions = { .items = tallies };
	uint64_t samples = 0, weight = 0;

	while (functions.count < count && text_is(tallies[functions.count].event, tallies->event)) {
		samples += tallies[functions.count].samples;
		weight += tallies[functions.count++].weight;
	}
	print_escaped(stream, tallies->event);
	fprintf(stream, ": %" PRIu64 " sample%s, weight %" PRIu64 "\n", samples,
		samples == 1 ? "" : "s", weight);
	print_statuses(stream, &functions, weight);
	print_functions(stream, &functions, weight);
	return functions.count;
}

static void summary_finish(void *self)
{
	AUTO_FREE struct summary *summary = self;
	SCOPED(vector_deinit) tally_list tallies = { 0 };
	FILE *stream = summary->options.stream;

	rank(summary, &tallies);
	if (!tallies.count)
		fputs("no samples\n", stream);
	for (size_t done = 0; done < tallies.count;) {
		if (done)
			fputc('\n', stream);
		done += print_event(stream, tallies.items + done, tallies.count - done);
	}
	table_deinit(&summary->tallies);
	arena_deinit(&summary->arena);
}

static void *summary_create(const struct format_options *options)
{
	struct summary *summary = format_alloc(sizeof(*summary));

	summary->options = *options;
	return summary;
}

const struct output_format summary_format = {
	.name = "summary",
	.create = summary_create,
	.add = summary_add,
	.finish = summary_finish,
};
