/* The public interface. A recording is a reader, a resolver, and the sample that they are at. */
#include "core/inspect.h"
#include "core/resolve/explain/excuse.h"
#include "core/resolve/explain/explanation.h"
#include "core/resolve/rows.h"
#include "core/resolve/search/debug_image.h"
#include "core/resolve/stacks.h"

/* The first release's options end with `flags`. */
#define OLDEST_OPTIONS_SIZE (offsetof(struct symrig_options, flags) + sizeof(uint64_t))
#define KNOWN_FLAGS                                                                   \
	((uint64_t)(SYMRIG_NO_DEMANGLE | SYMRIG_NO_CALLCHAINS | SYMRIG_NO_UNWINDING | \
		    SYMRIG_INLINES | SYMRIG_SOURCE_LINES | SYMRIG_BRANCHES | SYMRIG_DEBUGINFOD))

struct symrig_recording {
	struct symrig_files *disk; /* NULL if the files are the caller's */
	struct recording *reader;
	struct resolver resolver;
	struct recent_frames recent;
	window_versions versions;
	struct stacks stacks;
	bool unwinds;

	const struct record *record; /* the current sample, or NULL */
	uint64_t samples_seen, frames_seen;
	struct symrig_sample sample;
	uint32_t levels_seen;		  /* of the frame after those */
	const struct sample_frame *asked; /* what `lookup` is of, or NULL */
	const struct lookup *lookup;
	struct lookup inlined;
};

const char *symrig_version(void)
{
	return PACKAGE_VERSION;
}

enum symrig_error_code symrig_error_code(const struct symrig_error *error)
{
	static const enum symrig_error_code codes[] = {
		[ERROR_NO_MEMORY] = SYMRIG_ERROR_NO_MEMORY,
		[ERROR_NOT_FOUND] = SYMRIG_ERROR_NOT_FOUND,
		[ERROR_SYSTEM] = SYMRIG_ERROR_SYSTEM,
		[ERROR_INVALID] = SYMRIG_ERROR_INVALID,
		[ERROR_TRUNCATED] = SYMRIG_ERROR_TRUNCATED,
		[ERROR_UNSUPPORTED] = SYMRIG_ERROR_UNSUPPORTED,
		[ERROR_LIMIT] = SYMRIG_ERROR_LIMIT,
	};

	return codes[error->kind];
}

const char *symrig_error_message(const struct symrig_error *error)
{
	return error->message;
}

void symrig_error_destroy(struct symrig_error *error)
{
	error_destroy_owned(&error);
}

const char *symrig_status_name(enum symrig_status status)
{
	static const char *const names[] = {
		[SYMRIG_VERIFIED] = "verified",
		[SYMRIG_UNVERIFIED] = "unverified",
		[SYMRIG_NO_MAP] = "no-map",
		[SYMRIG_NO_FILE] = "no-file",
		[SYMRIG_BUILD_ID_MISMATCH] = "build-id-mismatch",
		[SYMRIG_NO_SYMBOL] = "no-symbol",
		[SYMRIG_UNTRUSTED] = "untrusted",
		[SYMRIG_STALE] = "stale",
		[SYMRIG_BAD_FILE] = "bad-file",
		[SYMRIG_GUEST] = "guest",
	};

	return (size_t)status < ARRAY_SIZE(names) ? names[status] : "unknown";
}

const char *symrig_stack_end_name(enum symrig_stack_end end)
{
	static const char *const names[] = {
		[SYMRIG_STACK_NOT_UNWOUND] = "not-unwound", [SYMRIG_STACK_COMPLETE] = "complete",
		[SYMRIG_STACK_CUT_OFF] = "cut-off",	    [SYMRIG_STACK_NO_MAP] = "no-map",
		[SYMRIG_STACK_NO_FILE] = "no-file",	    [SYMRIG_STACK_NO_CFI] = "no-cfi",
		[SYMRIG_STACK_NO_REGISTER] = "no-register", [SYMRIG_STACK_DAMAGED] = "damaged",
		[SYMRIG_STACK_UNSUPPORTED] = "unsupported",
	};

	return (size_t)end < ARRAY_SIZE(names) ? names[end] : "unknown";
}

const char *symrig_role_name(enum symrig_role role)
{
	static const char *const names[] = {
		[SYMRIG_ROLE_IP] = "ip",     [SYMRIG_ROLE_CALLER] = "caller",
		[SYMRIG_ROLE_FROM] = "from", [SYMRIG_ROLE_TO] = "to",
		[SYMRIG_ROLE_DATA] = "data",
	};

	return (size_t)role < ARRAY_SIZE(names) ? names[role] : "unknown";
}

const char *symrig_method_name(enum symrig_method method)
{
	static const char *const names[] = {
		[SYMRIG_METHOD_RECORDED] = "recorded",
		[SYMRIG_METHOD_REGISTERS] = "registers",
		[SYMRIG_METHOD_CFI] = "cfi",
		[SYMRIG_METHOD_SIGNAL_FRAME] = "signal-frame",
		[SYMRIG_METHOD_CODE] = "code",
		[SYMRIG_METHOD_FRAME_POINTER] = "frame-pointer",
	};

	return (size_t)method < ARRAY_SIZE(names) ? names[method] : "unknown";
}

static struct symrig_error *read_options(const struct symrig_options *given,
					 struct symrig_options *options)
{
	if (!given || given->size < OLDEST_OPTIONS_SIZE)
		return error_create(ERROR_INVALID,
				    "options: `size` must be sizeof(struct symrig_options)");
	for (size_t i = sizeof(*options); i < given->size; i++)
		if (((const uint8_t *)given)[i])
			return error_create(ERROR_UNSUPPORTED,
					    "options: a field is set that libsymrig %s lacks",
					    symrig_version());
	memcpy(options, given, MIN(given->size, sizeof(*options)));
	if (options->flags & ~KNOWN_FLAGS)
		return error_create(ERROR_UNSUPPORTED,
				    "options: a flag is set that libsymrig %s lacks",
				    symrig_version());
	return NULL;
}

struct symrig_error *symrig_recording_open(const struct symrig_options *options,
					   struct symrig_recording **recording)
{
	OWNED(symrig_recording_close) struct symrig_recording *opened = NULL;
	struct symrig_options known = { 0 };

	*recording = NULL;
	TRY(read_options(options, &known));
	TRY_ALLOC(opened = calloc(1, sizeof(*opened)));
	if (!known.files)
		TRY(files_create_disk(&opened->disk));
	struct symrig_files *files = known.files ?: opened->disk;

	TRY(recording_open(files, known.input ?: "perf.data", &opened->reader));
	TRY(resolver_init(&opened->resolver, files, recording_facts(opened->reader), &known));
	if (known.flags & SYMRIG_NO_CALLCHAINS)
		recording_omit_callers(opened->reader);
	if (known.flags & SYMRIG_BRANCHES)
		recording_list_branches(opened->reader);
	TRY_ALLOC(recent_frames_init(&opened->recent, &opened->resolver));
	opened->stacks.resolver = &opened->resolver;
	opened->unwinds = recording_facts(opened->reader)->has_user_stacks &&
			  !(known.flags & (SYMRIG_NO_CALLCHAINS | SYMRIG_NO_UNWINDING));
	*recording = TAKE(opened);
	return NULL;
}

void symrig_recording_close(struct symrig_recording *recording)
{
	if (!recording)
		return;
	stacks_deinit(&recording->stacks);
	recent_frames_deinit(&recording->recent);
	resolver_deinit(&recording->resolver);
	recording_close_owned(&recording->reader);
	symrig_files_destroy_owned(&recording->disk);
	free(recording);
}

uint64_t symrig_recording_sample_count(const struct symrig_recording *recording)
{
	return recording_facts(recording->reader)->sample_count;
}

/* Takes a record that is no sample. */
static struct symrig_error *apply(struct symrig_recording *recording, const struct record *record)
{
	TRY(resolver_apply(&recording->resolver, record));
	recent_frames_note(&recording->recent, record);
	windows_note(recording->versions, record);
	return NULL;
}

static const struct record *with_stack(struct symrig_recording *recording,
				       const struct record *sample)
{
	return recording->unwinds ? stacks_unwind(&recording->stacks, sample) : sample;
}

struct symrig_error *symrig_recording_read_batch(struct symrig_recording *recording,
						 struct record_batch *batch)
{
	return recording_read(recording->reader, batch);
}

struct symrig_error *symrig_recording_name_batch(struct symrig_recording *recording,
						 const struct record_batch *batch, bool with_data,
						 struct namer *namer)
{
	struct row_queue queue = { &recording->recent,
				   .windows = { namer->windows, recording->versions } };
	row_list *rows = &namer->rows;
	struct symrig_error *error = NULL;

	rows->count = 0;
	vector_each(record, &batch->records) {
		if (record->kind == RECORD_SAMPLE) {
			row_queue_add(&queue, with_stack(recording, record),
				      recording->samples_seen++, with_data, rows);
			continue;
		}
		row_queue_expect(&queue, record, rows);
		if ((error = apply(recording, record)))
			break;
	}
	row_queue_finish(&queue, rows);
	namer->windows = queue.windows.items;
	if (!recording->resolver.store.out_of_memory)
		return error;
	rows->count = 0;
	return error ?: error_no_memory();
}

static struct symrig_error *next_sample(struct symrig_recording *recording,
					const struct record **record)
{
	for (;;) {
		TRY(recording_next(recording->reader, record));
		if (!*record)
			return NULL;
		if ((*record)->kind == RECORD_SAMPLE)
			break;
		TRY(apply(recording, *record));
	}
	*record = with_stack(recording, *record);
	TRY_ALLOC(!recording->unwinds || !recording->resolver.store.out_of_memory);
	return NULL;
}

struct symrig_error *symrig_recording_next(struct symrig_recording *recording,
					   const struct symrig_sample **sample)
{
	const struct record *record;

	*sample = NULL;
	recording->record = NULL;
	TRY(next_sample(recording, &record));
	if (!record)
		return NULL;
	recording->record = record;
	recording->asked = NULL;
	recording->frames_seen = recording->levels_seen = 0;
	recording->sample = (struct symrig_sample){
		.number = recording->samples_seen++,
		.time = record->time,
		.period = record->sample.period,
		.pid = record->pid,
		.tid = record->tid,
		.comm = timeline_comm(recording->resolver.host.timeline, record->pid, record->tid),
		.event = record->sample.event->name,
		.frame_count = record->sample.frame_count,
		.stack_end = recording->stacks.unwinding.end,
		.branch_count = record->sample.branch_count,
	};
	*sample = &recording->sample;
	return NULL;
}

static struct symrig_error *no_sample(void)
{
	return error_create(ERROR_INVALID, "there is no current sample");
}

static struct symrig_error *look_up(struct symrig_recording *recording,
				    const struct sample_frame *asked,
				    const struct symrig_frame **frame)
{
	if (asked != recording->asked)
		recording->lookup =
			recent_frames_look_up(&recording->recent, recording->record, asked);
	recording->asked = asked;
	TRY_ALLOC(!recording->resolver.store.out_of_memory);
	*frame = &recording->lookup->frame;
	return NULL;
}

/* Goes from the frame that was looked up last to one of its levels. */
static struct symrig_error *look_inside(struct symrig_recording *recording, uint32_t level,
					const struct symrig_frame **frame)
{
	if (!level)
		return NULL;
	*frame = NULL;
	if (level > recording->lookup->frame.inline_count)
		return error_create(
			ERROR_INVALID, "the frame has no inline level %ju: the last is %ju",
			(uintmax_t)level, (uintmax_t)recording->lookup->frame.inline_count);
	resolver_look_inside(&recording->resolver, recording->lookup, level, &recording->inlined);
	TRY_ALLOC(!recording->resolver.store.out_of_memory);
	*frame = &recording->inlined.frame;
	return NULL;
}

struct symrig_error *symrig_recording_frame(struct symrig_recording *recording, size_t depth,
					    const struct symrig_frame **frame)
{
	*frame = NULL;
	if (!recording->record)
		return no_sample();
	if (depth >= recording->sample.frame_count + 2 * recording->sample.branch_count)
		return error_create(
			ERROR_INVALID, "sample %ju has no frame at depth %zu: the last is %zu",
			(uintmax_t)recording->sample.number, depth,
			recording->sample.frame_count + 2 * recording->sample.branch_count - 1);
	return look_up(recording, &recording->record->sample.frames[depth], frame);
}

struct symrig_error *symrig_recording_inlined(struct symrig_recording *recording, size_t depth,
					      uint32_t level, const struct symrig_frame **frame)
{
	TRY(symrig_recording_frame(recording, depth, frame));
	return look_inside(recording, level, frame);
}

struct symrig_error *symrig_recording_data(struct symrig_recording *recording,
					   const struct symrig_frame **frame)
{
	*frame = NULL;
	if (!recording->record)
		return no_sample();
	const struct record_sample *sample = &recording->record->sample;
	const struct sample_frame *last = &sample->frames[sample->list_size - 1];

	return last->role == SYMRIG_ROLE_DATA ? look_up(recording, last, frame) : NULL;
}

struct symrig_error *symrig_recording_next_frame(struct symrig_recording *recording,
						 const struct symrig_frame **frame)
{
	const struct record *record = recording->record;

	*frame = NULL;
	if (!record || recording->frames_seen == record->sample.list_size)
		return NULL;
	TRY(look_up(recording, &record->sample.frames[recording->frames_seen], frame));
	uint32_t level = recording->lookup->frame.inline_count - recording->levels_seen++;

	if (!level) {
		recording->frames_seen++;
		recording->levels_seen = 0;
	}
	return look_inside(recording, level, frame);
}

const char *symrig_frame_alias(const struct symrig_frame *frame, size_t index)
{
	/* Every frame that the library hands out is the first member of a lookup. */
	const struct lookup *lookup = (const struct lookup *)frame;

	if (index == 0 || !lookup->table)
		return index == 0 ? frame->raw_symbol : NULL;
	struct symbol_run aliases = symbol_table_aliases(lookup->table, lookup->symbol);

	if (index >= aliases.count)
		return NULL;
	/* The frame's own symbol went first, so those that precede it come one later. */
	return aliases.items[index - (aliases.items + index <= lookup->symbol)].name;
}

struct symrig_error *symrig_recording_explain(struct symrig_recording *recording, size_t depth,
					      struct symrig_explanation **explanation)
{
	const struct symrig_frame *frame;
	struct stack_report report = { &recording->stacks.unwinding,
				       .stack = &recording->stacks.stack };

	*explanation = NULL;
	if (recording->record && report.unwinding->end != SYMRIG_STACK_NOT_UNWOUND) {
		TRY(symrig_recording_frame(recording, recording->sample.frame_count - 1, &frame));
		report.last = recording->lookup->frame;
	}
	TRY(symrig_recording_frame(recording, depth, &frame));
	return explanation_create(&recording->resolver.store, recording->lookup, &report,
				  explanation);
}

struct sampled_stack symrig_recording_stack_reads(struct symrig_recording *recording)
{
	struct stacks *stacks = &recording->stacks;

	if (!recording->record || !stacks->unwinding.frames.count)
		return (struct sampled_stack){ 0 };
	stacks_note_reads(stacks);
	return (struct sampled_stack){ &stacks->stack, stacks->unwinding.reads.items,
				       stacks->unwinding.reads.count };
}

const struct recording *symrig_recording_reader(const struct symrig_recording *recording)
{
	return recording->reader;
}

const struct record *symrig_recording_record(const struct symrig_recording *recording)
{
	return recording->record;
}

const char *symrig_recording_next_source(const struct symrig_recording *recording, size_t *cursor)
{
	const struct table *sources = &recording->resolver.store.sources;

	while (*cursor < sources->capacity) {
		const struct source *source = sources->entries[(*cursor)++].value;

		if (source && source->file)
			return source->path;
	}
	return NULL;
}

struct frame_origin symrig_frame_origin(const struct symrig_frame *frame)
{
	const struct lookup *lookup = (const struct lookup *)frame;
	const struct mapping *mapping = lookup->mapping;

	return (struct frame_origin){
		.path = mapping && mapping->kind != MAPPING_KSYMBOL ? mapping->path : NULL,
		.id = lookup->binding ? lookup->binding->id : NULL,
		.mapped_by = mapping ? mapping->pid : 0,
		.file_offset = mapping ? mapping_file_offset(mapping, frame->ip) : 0,
		.address = lookup->placed ? lookup->address : 0,
		.is_in_zip = lookup->binding && lookup->binding->binary &&
			     lookup->binding->binary->member,
		.is_guessed = lookup->binding && lookup->binding->doubt &&
			      lookup->address >= lookup->binding->guessed_from,
	};
}

struct frame_source symrig_frame_source(const struct symrig_frame *frame)
{
	const struct lookup *lookup = (const struct lookup *)frame;
	const struct debug_image *image = lookup->binding ? lookup->binding->debug : NULL;

	if (!image || !(lookup->levels || lookup->is_named_by_dwarf))
		return (struct frame_source){ 0 };
	return (struct frame_source){ image->info, image->info_file->path,
				      lookup->address + image->info_shift };
}

const char *symrig_frame_excuse(const struct symrig_frame *frame, const char *name)
{
	return lookup_excuse((const struct lookup *)frame, name);
}
