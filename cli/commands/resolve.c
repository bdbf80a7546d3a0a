/* symrig resolve: names every frame of a recording. */
#include <inttypes.h>
#include <unistd.h>

#include "base/process/parallel.h"
#include "base/process/pipeline.h"
#include "base/tools/progress.h"
#include "cli/commands/recording_options.h"
#include "cli/output/format.h"

extern const struct command resolve_command;

static const struct output_format *find_format(const char *name)
{
	static const struct output_format *const formats[] = { &tsv_format, &json_format,
							       &folded_format, &summary_format };

	for (size_t i = 0; i < ARRAY_SIZE(formats); i++)
		if (text_is(name, formats[i]->name))
			return formats[i];
	return NULL;
}

/* With fewer, a second thread costs more than it saves. */
#define FEWEST_SHARED_SAMPLES 2000

struct resolution {
	struct symrig_recording *recording;
	const struct output_format *format;
	void *output;
	bool with_data;
	struct progress progress;
	struct symrig_error *reading_error, *naming_error;
	struct {
		_Alignas(2 * CACHE_LINE) struct record_batch records;
		struct namer namer;
	} batches[MOST_STAGES];
};

static bool read_batch(void *context, size_t thread)
{
	struct resolution *work = context;
	struct record_batch *records = &work->batches[thread].records;

	work->reading_error = symrig_recording_read_batch(work->recording, records);
	return records->records.count && !work->reading_error;
}

static bool name_batch(void *context, size_t thread)
{
	struct resolution *work = context;
	struct namer *namer = &work->batches[thread].namer;
	const row_list *rows = &namer->rows;

	work->naming_error = symrig_recording_name_batch(
		work->recording, &work->batches[thread].records, work->with_data, namer);
	if (rows->count)
		progress_show(&work->progress, "resolving: %" PRIu64 " of %" PRIu64 " samples",
			      rows->items->sample.number,
			      symrig_recording_sample_count(work->recording));
	return !work->naming_error;
}

/* main() reports an error of the stream. */
static bool print_batch(void *context, size_t thread)
{
	struct resolution *work = context;

	work->format->add(work->output, &work->batches[thread].namer.rows);
	return !ferror(stdout);
}

static size_t thread_count(const struct symrig_recording *recording)
{
	return symrig_recording_sample_count(recording) < FEWEST_SHARED_SAMPLES
		       ? 1
		       : MIN(parallel_processors(), MOST_STAGES);
}

static enum exit_code resolve(struct symrig_options options, const struct output_format *format,
			      const struct format_options *format_options)
{
	static pipeline_stage *const stages[] = { read_batch, name_batch, print_batch };
	/* Exiting frees it sooner than closing would. */
	static struct resolution work;

	work.format = format;
	work.with_data = format_options->data_addresses;
	progress_init(&work.progress);
	/* Rows on the terminal are their own sign of progress. */
	work.progress.on_terminal &= !format->has_rows || !isatty(STDOUT_FILENO);
	options.context = &work.progress;
	struct symrig_error *error = symrig_recording_open(&options, &work.recording);

	if (error)
		return command_failed(error);
	work.output = format->create(format_options);
	pipeline_run(stages, thread_count(work.recording), &work);
	progress_clear(&work.progress);
	format->finish(work.output);
	error = work.naming_error ?: work.reading_error;
	return error ? command_failed(error) : EXIT_ALL_GOOD;
}

static enum exit_code run_resolve(int argc, char **argv)
{
	struct symrig_options recording = recording_options_default();
	struct format_options output = { .stream = stdout };
	const char *format_name = "tsv";
	bool no_callchains = false, no_demangle = false, debuginfod = false;
	const struct command_option options[] = {
		RECORDING_OPTIONS(&recording),
		{ "format", 0, "FORMAT", "tsv (default), json, folded or summary",
		  .text = &format_name },
		{ "no-callchains", 0, NULL, "name only the sampled ip", .flag = &no_callchains },
		{ "no-demangle", 0, NULL, "print C++ and Rust names as they are stored",
		  .flag = &no_demangle },
		DWARF_OPTIONS(&output.inlines, &output.source_lines),
		DEBUGINFOD_OPTION(&debuginfod),
		{ "branches", 0, NULL,
		  "tsv, json: also name both ends of each branch of perf record -b",
		  .flag = &output.branches },
		{ "data-addresses", 0, NULL, "tsv, json: also name what perf record -d sampled",
		  .flag = &output.data_addresses },
		{ "count-samples", 0, NULL, "folded, summary: a sample weighs 1, not its period",
		  .flag = &output.count_samples },
		{ 0 },
	};
	enum exit_code code;

	if (!command_parse(&resolve_command, options, argc, argv, NULL, &code))
		return code;
	const struct output_format *format = find_format(format_name);

	if (!format)
		return command_misused(&resolve_command,
				       "unknown format '%s': choose tsv, json, folded or summary",
				       format_name);
	const char *misfit = format->has_rows  ? output.count_samples ? "--count-samples" : NULL
			     : output.branches ? "--branches"
			     : output.data_addresses ? "--data-addresses"
						     : NULL;

	if (misfit)
		return command_misused(&resolve_command, "%s does not go with --format %s", misfit,
				       format->name);
	recording.flags = (no_callchains || !format->needs_callers ? SYMRIG_NO_CALLCHAINS : 0U) |
			  (no_demangle ? SYMRIG_NO_DEMANGLE : 0U) |
			  (output.branches ? SYMRIG_BRANCHES : 0U) |
			  (debuginfod ? SYMRIG_DEBUGINFOD : 0U) |
			  dwarf_flags(output.inlines, output.source_lines);
	return resolve(recording, format, &output);
}

const struct command resolve_command = {
	.name = "resolve",
	.arguments = "[-i FILE] [OPTION]...",
	.summary = "Names every frame of a recording.",
	.run = run_resolve,
};
