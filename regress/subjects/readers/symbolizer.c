/*
 * llvm-symbolizer, addr2line and eu-addr2line as subjects. They read no recording, so builtin
 * finds each frame's file and address, and the tool names that. The judge holds the address to the
 * truth too. All three can print in one form: the address, and then two lines for each function.
 */
#include <inttypes.h>

#include "base/tools/alloc.h"
#include "base/tools/disk.h"
#include "regress/subjects/builtin.h"
#include "regress/subjects/output.h"
#include "regress/subjects/readers/tool.h"

#define ADDRESSES "addresses"

struct address_query {
	uint64_t address;
	VECTOR(struct answer) functions; /* the tool's, from the innermost */
};

struct queried_file {
	const char *path; /* NULL if there is none to ask about */
	struct table by_address;
	VECTOR(struct address_query *) queries;
};

struct planned_frame {
	size_t sample;
	struct answer answer;		   /* builtin's, for its id and addresses */
	const struct address_query *query; /* or NULL */
};

struct questionnaire {
	const struct reading *reading;
	struct table by_binding;
	VECTOR(struct queried_file *) files;
	VECTOR(struct planned_frame) frames;
	struct answers *answers;
};

static void questionnaire_deinit(struct questionnaire *questions)
{
	vector_each(file, &questions->files) {
		vector_each(query, &(*file)->queries)
			vector_deinit(&(*query)->functions);
		vector_deinit(&(*file)->queries);
		table_deinit(&(*file)->by_address);
	}
	table_deinit(&questions->by_binding);
	vector_deinit(&questions->files);
	vector_deinit(&questions->frames);
}

static const char *taken(const struct symrig_source *const *source, enum symrig_source_kind kind)
{
	for (; source && *source; source++)
		if ((*source)->kind == kind && (*source)->outcome == SYMRIG_SOURCE_TAKEN)
			return (*source)->path;
	return NULL;
}

/* The debug file if there is one. A module has several sections at each address, so it has none. */
static const char *file_to_ask(const struct symrig_explanation *explanation, bool is_in_zip)
{
	const char *path = taken(explanation->dwarf_sources, SYMRIG_SOURCE_DEBUG_FILE)
				   ?: taken(explanation->sources, SYMRIG_SOURCE_DEBUG_FILE);
	const struct symrig_frame *frame = explanation->frame;

	if (frame->space != SYMRIG_SPACE_USER && !starts_with(frame->dso, "[kernel"))
		return NULL;
	return path || is_in_zip ? path : taken(explanation->sources, SYMRIG_SOURCE_ELF);
}

/* The path as the tool needs it, or NULL if that is no file of its own. */
static const char *reachable(const struct reading *reading, const char *path, struct arena *arena)
{
	if (!reading->bundle)
		return disk_exists(path) ? keep_text(arena, path) : NULL;
	vector_each(file, &reading->bundle->files)
		if (text_is((*file)->path, path + (*path == '/')) ||
		    text_is((*file)->staged_at ?: "", path))
			return (*file)->path;
	return NULL;
}

static struct symrig_error *find_file(struct questionnaire *questions,
				      struct symrig_recording *recording,
				      const struct symrig_frame *frame, struct queried_file **file)
{
	const uintptr_t binding[] = { (uintptr_t)frame->dso,
				      (uintptr_t)symrig_frame_origin(frame).id, frame->status };
	uint64_t key = hash_bytes(binding, sizeof(binding));
	struct arena *arena = &questions->answers->arena;
	bool is_in_zip = symrig_frame_origin(frame).is_in_zip;
	struct symrig_explanation *explanation;

	if ((*file = table_get(&questions->by_binding, key)))
		return NULL;
	TRY(symrig_recording_explain(recording, frame->index, &explanation));
	*file = MUST(arena_alloc(arena, sizeof(**file)));
	const char *path = file_to_ask(explanation, is_in_zip);

	(*file)->path = path ? reachable(questions->reading, path, arena) : NULL;
	symrig_explanation_destroy(explanation);
	vector_add(&questions->files, *file);
	MUST(table_put(&questions->by_binding, key, *file));
	return NULL;
}

static struct symrig_error *plan_frame(struct questionnaire *questions,
				       struct symrig_recording *recording,
				       const struct symrig_frame *frame)
{
	struct arena *arena = &questions->answers->arena;
	struct planned_frame *planned = vector_add(
		&questions->frames,
		(struct planned_frame){ questions->answers->samples.count - 1,
					.answer = keep_answer(arena, answer_of_frame(frame)) });
	uint64_t address =
		frame->addr -
		symrig_recording_record(recording)->sample.frames[frame->index].is_return_address;
	struct queried_file *file;

	if (!frame->has_addr)
		return NULL;
	TRY(find_file(questions, recording, frame, &file));
	struct address_query *query = table_get(&file->by_address, address);

	if (file->path && !query) {
		query = MUST(arena_alloc(arena, sizeof(*query)));
		query->address = address;
		MUST(table_put(&file->by_address, address, query));
		vector_add(&file->queries, query);
	}
	planned->query = query;
	return NULL;
}

static struct symrig_error *plan(struct questionnaire *questions)
{
	OWNED(symrig_files_destroy) struct symrig_files *files = NULL;
	OWNED(symrig_recording_close) struct symrig_recording *recording = NULL;
	const struct reading *reading = questions->reading;
	const struct symrig_sample *sample;
	const struct symrig_frame *frame;

	TRY(builtin_open(
		reading,
		SYMRIG_NO_DEMANGLE | (reading->wants_lines ? SYMRIG_SOURCE_LINES : 0) |
			(has_role(reading->features, FRAME_CALLER) ? 0 : SYMRIG_NO_CALLCHAINS),
		&files, &recording));
	for (;;) {
		TRY(symrig_recording_next(recording, &sample));
		if (!sample)
			return NULL;
		questions->answers->time_step |= sample->time != 0;
		for (size_t depth = 0; depth < sample->frame_count; depth++) {
			TRY(symrig_recording_frame(recording, depth, &frame));
			if (!depth)
				vector_add(&questions->answers->samples,
					   (struct answered_sample){ .time = sample->time,
								     .ip = frame->ip });
			TRY(plan_frame(questions, recording, frame));
		}
	}
}

/* "a.c:12", maybe with a column or a discriminator after it. "??:0" and "a.c:?" have no line. */
static void read_place(char *text, struct answer *answer)
{
	for (char *colon = text; (colon = strchr(colon, ':')); colon++) {
		char *end = colon + 1;
		uint64_t line;

		if (!take_decimal(&end, &line) || !strchr(": ", *end) || line > UINT32_MAX)
			continue;
		*colon = '\0';
		answer->file = text;
		answer->line = (uint32_t)line;
		return;
	}
}

static bool is_address(char *line, uint64_t address)
{
	uint64_t said;

	return starts_with(line, "0x") && take_hex(&line, &said) && !*line && said == address;
}

static void read_output(struct buffer *output, const struct queried_file *file,
			struct answers *answers)
{
	struct output_lines lines = output_lines_of(output);
	size_t seen = 0;

	for (char *line; (line = output_next_line(&lines));) {
		if (seen < file->queries.count &&
		    is_address(line, file->queries.items[seen]->address)) {
			seen++;
			continue;
		}
		char *place = seen ? output_next_line(&lines) : NULL,
		     *call = strstr(line, " inlined at ");
		struct answer answer = { .symbol = text_is(line, "??") ? NULL : line };

		if (!place) {
			answers_refuse_line(answers, lines.number, line,
					    "an address or a function");
			return;
		}
		if (call)
			*call = '\0';
		read_place(place, &answer);
		vector_add(&file->queries.items[seen - 1]->functions,
			   keep_answer(&answers->arena, answer));
	}
}

static void add_arguments(const struct subject *subject, const struct reading *reading,
			  const char *path, struct words *words)
{
	words_add(words, subject->program, "-a", "-f", "-i", "-e", path);
	if (subject->driver == &llvm_symbolizer_driver)
		words_add(words, "--output-style=GNU",
			  reading->demangles ? "--demangle" : "--no-demangle");
	else if (reading->demangles)
		words_add(words, "-C");
}

static struct symrig_error *ask_about(const struct subject *subject, const struct reading *reading,
				      const struct queried_file *file, struct answers *answers)
{
	AUTO_FREE char *input = must_printf("%s/" ADDRESSES, reading->folder);
	SCOPED(child_deinit) struct child child = { .input = input };
	SCOPED(child_result_deinit) struct child_result result = { 0 };
	SCOPED(buffer_deinit) struct buffer addresses = { 0 };

	vector_each(query, &file->queries)
		buffer_printf(&addresses, "0x%" PRIx64 "\n", (*query)->address);
	TRY(disk_write(input, buffer_text(&addresses), addresses.size, REPLACE_EXISTING));
	add_arguments(subject, reading, file->path, &child.arguments);
	TRY(tool_launch(subject, reading, &child, &result, answers));
	if (answers->outcome != OUTCOME_ANSWERED)
		return NULL;
	read_output(&result.output, file, answers);
	/* eu-addr2line also exits with 1 if its last address has no line. */
	if (result.code && !(*vector_last(&file->queries))->functions.count)
		launch_fail(&result, OUTCOME_GAVE_UP, answers);
	return NULL;
}

static void add_frame(const struct planned_frame *planned, struct answers *answers)
{
	struct answered_sample *sample = &answers->samples.items[planned->sample];
	const struct address_query *query = planned->query;
	const struct answer *place = &planned->answer;

	if (!query || !query->functions.count) {
		answers_add_frame(
			answers, sample,
			(struct answer){ place->id, .ip = place->ip, .was_not_asked = !query });
		return;
	}
	vector_each(function, &query->functions) {
		function->ip = place->ip;
		function->dso = place->dso;
		function->addr = place->addr;
		function->has_addr = true;
	}
	tool_add_frame(answers, sample, place->id, query->functions.items, query->functions.count);
}

static struct symrig_error *symbolizer_read(const struct subject *subject,
					    const struct reading *reading, struct answers *answers)
{
	SCOPED(questionnaire_deinit)
	struct questionnaire questions = { reading, .answers = answers };
	bool has_asked = false;

	/* What comes before any damage still counts. */
	error_destroy(plan(&questions));
	vector_each(file, &questions.files) {
		if ((*file)->queries.count && answers->outcome == OUTCOME_ANSWERED)
			TRY(ask_about(subject, reading, *file, answers));
		has_asked |= (*file)->queries.count > 0;
	}
	vector_each(planned, &questions.frames)
		add_frame(planned, answers);
	if (!has_asked)
		answers_fail(answers, OUTCOME_INAPPLICABLE,
			     "no frame lies in a file that it could be asked about");
	return NULL;
}

static void symbolizer_print(const struct subject *subject, const struct reading *reading,
			     struct buffer *out)
{
	SCOPED(answers_deinit) struct answers answers = { 0 };
	SCOPED(questionnaire_deinit)
	struct questionnaire questions = { reading, .answers = &answers };
	const char *separator = "";

	error_destroy(plan(&questions));
	vector_each(file, &questions.files) {
		SCOPED(words_deinit) struct words words = { 0 };

		if (!(*file)->queries.count)
			continue;
		add_arguments(subject, reading, (*file)->path, &words);
		vector_each(query, &(*file)->queries)
			words_printf(&words, "0x%" PRIx64, (*query)->address);
		buffer_puts(out, separator);
		words_quote(&words, out);
		separator = "; ";
	}
}

#define SYMBOLIZER(name)                                                              \
	{                                                                             \
		{ name, .prefers_dwarf_names = true,                                  \
		  .lacks = SKILL_JIT | SKILL_JITDUMP | SKILL_OFFSETS | SKILL_DATA |   \
			   SKILL_BRANCHES | SKILL_GUESTS | SKILL_PLT },               \
			tool_init, symbolizer_read, .print_command = symbolizer_print \
	}

const struct driver llvm_symbolizer_driver = SYMBOLIZER("llvm-symbolizer");
const struct driver addr2line_driver = SYMBOLIZER("addr2line");
const struct driver eu_addr2line_driver = SYMBOLIZER("eu-addr2line");
