/* symrig resolve: names every frame of a recording. */
#include <inttypes.h>
#include <unistd.h>

#include "base/tools/progress.h"
#include "cli/commands/recording_options.h"
#include "cli/output/batches.h"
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

static struct symrig_error *add_samples(struct symrig_recording *recording, bool with_data,
					struct batches *batches, struct progress *progress)
{
	uint64_t total = symrig_recording_sample_count(recording);

	for (;;) {
		TRY(symrig_recording_read_rows(recording, with_data, &batches->filling));
		/* main() reports an error of the stream. */
		if (batches->filling.count < ROWS_AT_A_TIME || ferror(stdout))
			return NULL;
		progress_show(progress, "resolving: %" PRIu64 " of %" PRIu64 " samples",
			      batches->filling.items->sample.number, total);
		batches_pass(batches);
	}
}

static enum exit_code resolve(struct symrig_options options, const struct output_format *format,
			      const struct format_options *format_options)
{
	/* Exiting frees it sooner than closing would. */
	static struct symrig_recording *recording;
	struct progress progress;

	progress_init(&progress);
	/* Rows on the terminal are their own sign of progress. */
	progress.on_terminal &= !format->has_rows || !isatty(STDOUT_FILENO);
	options.context = &progress;
	struct symrig_error *error = symrig_recording_open(&options, &recording);

	if (error)
		return command_failed(error);
	void *output = format->create(format_options);
	struct batches batches;

	batches_init(&batches, format->add, output);
	error = add_samples(recording, format_options->data_addresses, &batches, &progress);
	progress_clear(&progress);
	batches_deinit(&batches);
	format->finish(output);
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
