/* symrig reduce: shrinks a failing scenario or a real recording to a minimal scenario. */
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/tools/alloc.h"
#include "base/tools/disk.h"
#include "regress/commands/progress.h"
#include "regress/commands/recording_options.h"
#include "regress/commands/selection.h"
#include "regress/commands/spool.h"
#include "regress/process/deadline.h"
#include "regress/process/interrupt.h"
#include "regress/reduce/bug_report.h"
#include "regress/reduce/present.h"

#define CONTROL_SUFFIX "-control"

struct request {
	struct bug_report report;
	struct reduce_options options;
	struct subject_options subject_options;
	const char *subject, *view, *output;
	uint64_t seconds, jobs;
	bool overwrites;
	enum exit_code code;
};

extern const struct command reduce_command;

static bool is_same_file(const char *path, const struct stat *status)
{
	struct stat other;

	return path && stat(path, &other) == 0 && other.st_dev == status->st_dev &&
	       other.st_ino == status->st_ino;
}

/* The output's path, with `suffix` in place of .scn. The caller frees it. */
static char *beside_output(const struct request *request, const char *suffix)
{
	const char *output = request->output ?: "reduced";
	size_t length = strlen(output) - (ends_with(output, ".scn") ? strlen(".scn") : 0);

	return must_printf("%.*s%s", (int)length, output, suffix);
}

static struct symrig_error *check_output(const struct request *request, const char *output,
					 const char *input)
{
	AUTO_FREE char *folder = must_printf("%.*s.", (int)(base_name(output) - output), output);
	const struct symrig_options *files = &request->report.files;
	struct stat old;

	if (stat(output, &old) != 0)
		return access(folder, W_OK) == 0 ? NULL : error_from_errno(errno, "%s", output);
	if (is_same_file(input, &old) || is_same_file(files->kallsyms, &old) ||
	    is_same_file(files->vmlinux, &old))
		return error_create(ERROR_INVALID, "%s is an input; name another file", output);
	if (S_ISDIR(old.st_mode))
		return error_create(ERROR_INVALID, "%s is a folder; name a file", output);
	if (old.st_size && !request->overwrites)
		return error_create(ERROR_INVALID, "%s exists; name another file, or add --force",
				    output);
	return NULL;
}

/* Before the work, which may be long. */
static struct symrig_error *check_outputs(const struct request *request, const char *input)
{
	AUTO_FREE char *control = beside_output(request, CONTROL_SUFFIX ".scn");

	TRY(request->output ? check_output(request, request->output, input) : NULL);
	return request->options.wants_control ? check_output(request, control, input) : NULL;
}

static struct symrig_error *explain_pass(const struct request *request, const char *input,
					 const struct judgement *judgement)
{
	if (request->options.test)
		return error_create(ERROR_INVALID,
				    "the test does not exit 0 on %s, so there is nothing to reduce",
				    input);
	if (judgement->verdict == VERDICT_SKIPPED)
		return error_create(ERROR_INVALID, "%s can't be run here: %s", input,
				    judgement->trouble);
	return error_create(ERROR_INVALID,
			    "%s does not fail on %s%s, so there is nothing to reduce",
			    subject_label(request->options.subject),
			    request->options.line ? "that sample of " : "", input);
}

static struct symrig_error *write_text(const struct request *request, const char *path,
				       const struct buffer *text)
{
	struct stat old;
	bool overwrites = request->overwrites || (path && stat(path, &old) == 0 && !old.st_size);

	TRY_ALLOC(!text->failed);
	if (path)
		return disk_write(path, text->data, text->size,
				  overwrites ? REPLACE_EXISTING : KEEP_EXISTING);
	fputs(text->data, stdout);
	fflush(stdout);
	return NULL;
}

static struct symrig_error *write_results(const struct request *request,
					  const struct reduction *reduction,
					  struct presentation presentation)
{
	SCOPED(buffer_deinit) struct buffer text = { 0 }, control = { 0 };
	AUTO_FREE char *name = beside_output(request, "");
	AUTO_FREE char *control_name = beside_output(request, CONTROL_SUFFIX);
	AUTO_FREE char *control_path = beside_output(request, CONTROL_SUFFIX ".scn");

	presentation.name = base_name(name);
	presentation.control = base_name(control_name);
	present_reduction(reduction, &presentation, &text);
	TRY(write_text(request, request->output, &text));
	if (!reduction->control) {
		if (request->options.wants_control)
			command_note("found no control: no one step makes the subject pass");
		return NULL;
	}
	present_control(reduction, &presentation, &control);
	return write_text(request, control_path, &control);
}

static struct symrig_error *reduce_and_write(const struct request *request,
					     const struct scenario *input, enum authority authority)
{
	SCOPED(reduction_deinit) struct reduction reduction = { 0 };
	SCOPED(buffer_deinit) struct buffer failure = { 0 };

	TRY(reduce_scenario(input, &request->options, &reduction));
	if (!reduction.scenario)
		return explain_pass(request, input->path, &reduction.judgement);
	if (request->options.anonymizes && !reduction.is_anonymous)
		return error_create(ERROR_INVALID,
				    "%s, so nothing is written\n"
				    "  reduce it without --anonymize, and see which name matters",
				    reduction.is_minimal
					    ? "the failure goes away with other names"
					    : "stopped before the names were replaced");
	TRY(write_results(request, &reduction,
			  (struct presentation){ &request->options, authority, .input = input }));
	present_failure(&reduction, &request->options, &failure);
	command_note("reduced %zu statements to %zu in %zu runs%s\n  %s: %s",
		     input->statements.count, reduction.scenario->statements.count, reduction.runs,
		     reduction.is_minimal ? "" : ", and stopped early", request->output ?: "result",
		     buffer_text(&failure));
	return NULL;
}

static struct symrig_error *choose_sample(struct request *request, struct scenario *scenario)
{
	OWNED(fixture_destroy) struct fixture *fixture = NULL;
	const struct bug_report *report = &request->report;

	TRY(fixture_create(scenario, &fixture));
	if (report->sample >= fixture->truth.samples.count)
		return error_create(ERROR_INVALID,
				    "%s has no sample %" PRIu64 ": it has %zu, numbered from 0",
				    scenario->path, report->sample, fixture->truth.samples.count);
	request->options.line = fixture->truth.samples.items[report->sample].line;
	if (report->expected)
		sample_expect(scenario, request->options.line,
			      fixture->truth.samples.items[report->sample].frames,
			      report->expected);
	return NULL;
}

static struct symrig_error *reduce_text(struct request *request, const char *path)
{
	const struct symrig_options *files = &request->report.files;
	OWNED(scenario_destroy) struct scenario *scenario = NULL;

	TRY(check_outputs(request, path));
	TRY(scenario_load(path, &scenario));
	if (files->symfs || files->kallsyms || files->vmlinux || files->buildid_dir)
		return error_create(ERROR_INVALID,
				    "%s is a scenario, and brings its own files\n  --symfs, "
				    "--kallsyms, --vmlinux and --buildid-dir go with a recording",
				    path);
	if (request->report.depth)
		return error_create(ERROR_INVALID, "--depth goes with a recording, not a scenario");
	if (request->report.sample != ANY_SAMPLE)
		TRY(choose_sample(request, scenario));
	return reduce_and_write(request, scenario, AUTHORITY_SCENARIO);
}

static struct symrig_error *reduce_recording(struct request *request)
{
	OWNED(scenario_destroy) struct scenario *scenario = NULL;
	struct bug_report *report = &request->report;
	AUTO_FREE char *bundle = beside_output(request, ".bundle");

	if (request->subject_options.view != VIEW_SCRIPT)
		return error_create(ERROR_INVALID, "--view goes with a scenario, not a recording");
	TRY(check_outputs(request, report->files.input));
	report->bundle = bundle;
	TRY(report_to_scenario(report, &request->options, &scenario, &request->options.line));
	if (scenario)
		return reduce_and_write(request, scenario,
					report->expected ? AUTHORITY_USER : AUTHORITY_BUILTIN);
	request->code = EXIT_SUBJECT_FAILED;
	return NULL;
}

/* By what it is, whatever it is called. A scenario is text, and starts with no magic number. */
static bool is_recording(const char *path)
{
	FILE *file = fopen(path, "re");
	char start[16] = { 0 };
	size_t size = file ? fread(start, 1, sizeof(start) - 1, file) : 0;

	if (file)
		fclose(file);
	if (disk_is_folder(path) || starts_with(start, "PERF") || starts_with(start, "2ELIFREP"))
		return true;
	return !ends_with(path, ".scn") && (!size || memchr(start, '\0', size)) &&
	       (uint8_t)start[0] < 0xfe; /* UTF-16 */
}

static struct symrig_error *reduce(struct request *request, const word_list *words)
{
	OWNED(subject_destroy) struct subject *subject = NULL;
	SCOPED(selection_deinit) struct selection selection = { 0 };
	SCOPED(spool_deinit) struct spool spool = { 0 };

	if (request->subject)
		TRY(subject_create(request->subject, &request->subject_options, &subject));
	request->options.subject = subject;
	TRY(spool_init(&spool, &request->report.files));
	const char *input = request->report.files.input;

	if (disk_exists(input) || !words->count)
		return is_recording(input) ? reduce_recording(request)
					   : reduce_text(request, input);
	TRY(selection_init(&selection, words));
	if (selection.chosen.entries.count > 1)
		return error_create(ERROR_INVALID, "'%s' means %zu scenarios, and reduce takes one",
				    input, selection.chosen.entries.count);
	return reduce_text(request, selection.chosen.entries.items->path);
}

/* What is wrong with the command line, or NULL. */
static const char *complete(struct request *request, const word_list *words)
{
	struct bug_report *report = &request->report;

	if (words->count + (report->files.input != NULL) > 1)
		return "give one input: a scenario or a recording";
	report->files.input = words->count ? words->items[0] : report->files.input ?: "perf.data";
	if (!request->subject == !request->options.test)
		return "give either --subject S or --test COMMAND";
	if (request->options.test && !*request->options.test)
		return "--test needs a command";
	if (report->expected && (report->sample == ANY_SAMPLE || !*report->expected))
		return "--expect needs a name, and --sample N to say which sample has it";
	if (request->view && !view_by_name(request->view, &request->subject_options.view))
		return "--view is script, report or annotate";
	if (report->depth && report->sample == ANY_SAMPLE)
		return "--depth needs --sample N";
	if (request->output && text_is(request->output, "-"))
		request->output = NULL;
	if (request->options.wants_control && !request->output)
		return "--control needs -o FILE";
	request->options.threads = (size_t)request->jobs;
	request->options.deadline = request->seconds ? seconds_now() + (double)request->seconds : 0;
	return NULL;
}

static enum exit_code run(int argc, char **argv)
{
	SCOPED(vector_deinit) word_list words = { 0 };
	struct request request = { .report = { recording_options_default(), .sample = ANY_SAMPLE },
				   .options = { .shows_progress = true, .uses_witness = true } };
	const struct command_option options[] = {
		{ "subject", 's', "[LABEL=]S", "builtin, a perf binary or cmd:COMMAND",
		  .text = &request.subject },
		{ "test", 0, "COMMAND", "in place of a subject: it exits 0 while the failure shows",
		  .text = &request.options.test },
		{ "output", 'o', "FILE", "for the scenario (default: standard output)",
		  .text = &request.output },
		{ "force", 'f', NULL, "replace the output if it exists",
		  .flag = &request.overwrites },
		{ "control", 0, NULL, "also write OUT-control.scn: one step away, and it passes",
		  .flag = &request.options.wants_control },
		{ "anonymize", 0, NULL, "replace all names, paths and build-ids",
		  .flag = &request.options.anonymizes },
		{ "sample", 0, "N", "the sample to keep failing, as resolve numbers them",
		  .number = &request.report.sample },
		{ "depth", 0, "N", "in a recording: that frame of its call chain (default: 0)",
		  .number = &request.report.depth },
		{ "expect", 0, "SYMBOL", "its right name, or " NO_NAME " (default: builtin's)",
		  .text = &request.report.expected },
		RECORDING_OPTIONS(&request.report.files),
		{ "time", 0, "SECONDS", "stop then, and keep the best so far",
		  .number = &request.seconds },
		{ "jobs", 'j', "N", "candidates at a time (default: one per processor)",
		  .number = &request.jobs },
		{ "view", 0, "VIEW", "for a scenario: perf's script (default), report or annotate",
		  .text = &request.view },
		{ "timeout", 0, "SECONDS", "for each run of the subject",
		  .number = &request.subject_options.timeout },
		{ 0 },
	};

	request.report.files.input = NULL;
	if (!command_parse(&reduce_command, options, argc, argv, &words, &request.code))
		return request.code;
	const char *mistake = complete(&request, &words);

	if (mistake)
		return command_misused(&reduce_command, "%s", mistake);
	request.code = EXIT_ALL_GOOD;
	interrupt_catch();
	struct symrig_error *error = reduce(&request, &words);

	if (error)
		request.code = command_failed(error);
	interrupt_deliver();
	return request.code;
}

const struct command reduce_command = {
	.name = "reduce",
	.arguments = "NAME|FILE --subject S [-o OUT.scn] [OPTION]...",
	.summary = "Shrinks a failing scenario or a real recording to a minimal scenario.",
	.run = run,
};
