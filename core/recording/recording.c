/* Opens a recording's files, reads them once, and then hands out their records. */
#include "core/recording/recording.h"

#include <stdio.h>

#include "core/recording/deferred.h"
#include "core/recording/file_header.h"
#include "core/recording/groups.h"
#include "core/recording/order.h"
#include "core/recording/stored.h"

/* A batch stays in the CPU's cache, and is long enough that threads seldom take turns. */
#define BATCH_FRAMES 16384
#define BATCH_BYTES (256 << 10)

struct recording {
	VECTOR(struct file *) files;
	VECTOR(struct record_area) areas;
	struct header header;
	struct metadata metadata;
	struct order *order;
	struct symrig_error *damage; /* the first; it is reported after the last record */
	struct deferred_chains deferred;
	struct groups groups;
	struct decoded_record *grouped; /* the record of which `groups` has more members */
	bool omits_callers, lists_branches;
	bool has_ended;

	/* For recording_next(). */
	struct record_batch batch;
	size_t taken;
	struct symrig_error *after_batch;
};

void recording_close(struct recording *recording)
{
	if (!recording)
		return;
	order_destroy(recording->order);
	vector_each(file, &recording->files)
		file_close(*file);
	vector_deinit(&recording->files);
	vector_deinit(&recording->areas);
	record_batch_deinit(&recording->batch);
	error_destroy(recording->after_batch);
	deferred_chains_deinit(&recording->deferred);
	groups_deinit(&recording->groups);
	metadata_deinit(&recording->metadata);
	error_destroy(recording->damage);
	free(recording);
}

/* Keeps the error for later, unless reading on is pointless. */
static struct symrig_error *defer(struct recording *recording, struct symrig_error *error)
{
	if (error && (error->kind == ERROR_NO_MEMORY || error->kind == ERROR_LIMIT))
		return error;
	if (recording->damage)
		error_destroy(error);
	else
		recording->damage = error;
	return NULL;
}

static struct symrig_error *note_record(struct recording *recording, struct stream *stream,
					const struct raw_record *raw)
{
	struct metadata *metadata = &recording->metadata;
	struct decoded_record decoded;

	TRY(decode_record(&metadata->events, raw, &decoded));
	if (decoded.record.kind == RECORD_MMAP && decoded.record.mode == CPU_MODE_KERNEL)
		TRY(metadata_add_kernel_mmap(metadata, &decoded.record));
	if (decoded.record.kind == RECORD_MMAP && decoded.record.mode == CPU_MODE_USER)
		TRY(replacements_add(&metadata->facts.replacements, &decoded.record));
	if (raw->type == TYPE_CALLCHAIN_DEFERRED)
		TRY(deferred_chains_add(&recording->deferred, raw));
	TRY(metadata_add_record(metadata, raw));
	TRY(order_add_record(recording->order, &decoded, &stream->place));
	if (decoded.record.kind == RECORD_SAMPLE)
		metadata->facts.sample_count += 1 + order_add_samples(recording->order, stream);
	return NULL;
}

static struct symrig_error *scan(struct recording *recording, const struct record_area *area,
				 bool is_unfinished)
{
	SCOPED(stream_deinit) struct stream stream;
	struct raw_record raw;

	stream_init(&stream, area);
	TRY_ALLOC(vector_append(&recording->areas, *area));
	TRY(order_add_area(recording->order, area));
	for (;;) {
		struct symrig_error *error = stream_next(&stream, &raw);

		if (stream.compression)
			recording->metadata.facts.compression = stream.compression;
		if (!error && raw.bytes) {
			if ((error = note_record(recording, &stream, &raw)))
				return error_at_place(error, stream.place);
			continue;
		}
		if (!is_unfinished || (error && error->kind != ERROR_TRUNCATED))
			return error;
		error_destroy(error);
		return error_at_place(error_create(ERROR_TRUNCATED,
						   "the recording is cut off: perf record never "
						   "finished it, so its data size is 0"),
				      stream.place);
	}
}

static struct symrig_error *keep_file(struct recording *recording, struct file *file)
{
	struct file_times *times = &recording->metadata.facts.times, own = file_info(file)->times;

	/* Some archives and file systems round down to one or two seconds. */
	if (own.written && own.written % SECOND == 0)
		own = (struct file_times){ .written = MIN(own.written, INT64_MAX - 2 * SECOND) +
						      2 * SECOND };
	if (!recording->files.count)
		times->created = own.created;
	times->written = MAX(times->written, own.written);
	if (vector_append(&recording->files, file))
		return NULL;
	file_close(file);
	return error_no_memory();
}

/* Opens a file of a directory recording. */
static struct symrig_error *open_member(struct recording *recording, struct symrig_files *files,
					const char *name)
{
	SCOPED(buffer_deinit) struct buffer path = { 0 };
	struct file *file;

	buffer_printf(&path, "%s/%s", recording->metadata.facts.folder, name);
	TRY_ALLOC(!path.failed);
	TRY(file_open(files, NULL, path.data, &file));
	return keep_file(recording, file);
}

static struct symrig_error *set_folder(struct recording *recording, const char *path, size_t length)
{
	while (length > 1 && path[length - 1] == '/')
		length--;
	const char *folder = length ? arena_strndup(&recording->metadata.arena, path, length) : ".";

	TRY_ALLOC(folder);
	recording->metadata.facts.folder = folder;
	return NULL;
}

static struct symrig_error *open_main_file(struct recording *recording, struct symrig_files *files,
					   const char *path)
{
	struct file_info info = { .type = FILE_STREAM };
	struct file *file;

	if (!text_is(path, "-"))
		TRY(files_stat(files, NULL, path, &info));
	if (info.type == FILE_FOLDER) {
		TRY(set_folder(recording, path, strlen(path)));
		return error_prefix(open_member(recording, files, "data"),
				    "%s: a folder, but not a perf.data directory", path);
	}
	TRY(file_open_input(files, path, &file));
	return keep_file(recording, file);
}

static bool is_thread_file(const char *name)
{
	const char *number = starts_with(name, "data.") ? name + strlen("data.") : "";

	return *number && !number[strspn(number, "0123456789")];
}

static struct symrig_error *scan_thread_file(struct recording *recording,
					     struct symrig_files *files, size_t number)
{
	char name[32];

	snprintf(name, sizeof(name), "data.%zu", number);
	TRY(open_member(recording, files, name));
	struct record_area area = { *vector_last(&recording->files), 0, TO_END_OF_FILE,
				    recording->metadata.facts.big_endian };

	return scan(recording, &area, false);
}

/* `perf record --threads` numbers its files from 0, so a gap means that one was lost. */
static struct symrig_error *scan_thread_files(struct recording *recording,
					      struct symrig_files *files, bool are_required)
{
	SCOPED(file_names_deinit) struct file_names names = { 0 };
	const struct recording_facts *facts = &recording->metadata.facts;
	size_t count = 0;

	/* The user named DIR/data, which holds no samples itself. */
	if (!*facts->folder && are_required)
		TRY(set_folder(recording, facts->path,
			       (size_t)(base_name(facts->path) - facts->path)));
	if (!*facts->folder)
		return NULL;
	TRY(files_list(files, NULL, facts->folder, &names));
	vector_each(name, &names.names)
		count += is_thread_file(*name);
	for (size_t number = 0, found = 0; found < MAX(count, are_required); number++) {
		size_t before = recording->files.count;

		TRY(defer(recording, scan_thread_file(recording, files, number)));
		found += recording->files.count > before || number >= 2 * count;
	}
	return NULL;
}

/* How many samples a group's record stands for depends on those before it in time. */
static void count_group_samples(struct recording *recording)
{
	const struct record *record;
	bool has_groups = false;
	uint64_t count = 0;

	vector_each(event, &recording->metadata.events.list)
		has_groups |= event_reads_group(*event);
	if (!has_groups)
		return;
	do {
		/* The caller will come to the same error. */
		error_destroy(recording_next(recording, &record));
		count += record && record->kind == RECORD_SAMPLE;
	} while (record);
	recording->metadata.facts.sample_count = count;
	recording_rewind(recording);
}

struct symrig_error *recording_open(struct symrig_files *files, const char *path,
				    struct recording **out)
{
	OWNED(recording_close) struct recording *recording = calloc(1, sizeof(*recording));

	TRY_ALLOC(recording);
	struct metadata *metadata = &recording->metadata;
	struct header *header = &recording->header;

	metadata_init(metadata);
	TRY(order_create(&metadata->events, &recording->order));
	TRY(open_main_file(recording, files, path));
	metadata->facts.path = file_path(recording->files.items[0]);
	TRY(header_read(recording->files.items[0], metadata, header));
	TRY(defer(recording, scan(recording, &header->area, header->is_unfinished)));
	if (!metadata->events.list.count)
		return TAKE(recording->damage)
			       ?: error_create(
					  ERROR_TRUNCATED,
					  "%s: the recording is cut off, before its first event",
					  metadata->facts.path);
	TRY(defer(recording, header_read_features(header, metadata)));
	TRY(defer(recording, scan_thread_files(recording, files,
					       header_has_feature(header, FEATURE_DIR_FORMAT))));
	metadata->facts.file_count = recording->areas.count;
	TRY(metadata_finish(metadata));
	TRY(order_finish(recording->order));
	count_group_samples(recording);
	*out = TAKE(recording);
	return NULL;
}

const struct recording_facts *recording_facts(const struct recording *recording)
{
	return &recording->metadata.facts;
}

void recording_omit_callers(struct recording *recording)
{
	recording->omits_callers = true;
}

void recording_list_branches(struct recording *recording)
{
	recording->lists_branches = recording->metadata.facts.has_branches;
}

static struct symrig_error *add_frames(struct recording *recording, struct decoded_record *decoded,
				       frame_list *frames)
{
	const struct stored_array *deferred =
		recording->deferred.by_cookie.count
			? deferred_chains_find(&recording->deferred, decoded)
			: NULL;

	TRY(sample_frames(decoded, deferred, !recording->omits_callers, frames));
	if (recording->lists_branches)
		TRY(sample_add_branches(decoded, frames));
	frames->count += decoded->record.sample.list_size;
	return NULL;
}

static struct symrig_error *add_sample(struct recording *recording, struct decoded_record *decoded,
				       struct record_batch *batch)
{
	bool is_group = event_reads_group((const struct event *)decoded->record.sample.event);
	struct groups *groups = &recording->groups;

	if (is_group && !recording->grouped)
		TRY(groups_split(groups, &recording->metadata.events, decoded));
	TRY(add_frames(recording, decoded, &batch->frames));
	TRY_ALLOC(vector_reserve(&batch->records, 1));
	struct record *record = &batch->records.items[batch->records.count++];

	memcpy(record, &decoded->record, offsetof(struct record, sample) + sizeof(record->sample));
	if (is_group) {
		groups_next(groups, &record->sample);
		recording->grouped = groups->taken < groups->members.count ? decoded : NULL;
	}
	return NULL;
}

static struct symrig_error *fill(struct recording *recording, struct record_batch *batch)
{
	const struct symrig_error *damage = recording->damage;
	struct decoded_record *decoded;

	recording->has_ended = true;
	for (size_t size = 0; size < BATCH_BYTES && batch->frames.count < BATCH_FRAMES;
	     size += decoded->record.size) {
		if (!(decoded = recording->grouped))
			TRY(order_next(recording->order, &batch->spent, &decoded));
		if (!decoded)
			return damage ? error_create(damage->kind, "%s", damage->message) : NULL;
		if (decoded->record.kind == RECORD_SAMPLE)
			TRY(add_sample(recording, decoded, batch));
		else
			TRY_ALLOC(vector_append(&batch->records, decoded->record));
	}
	recording->has_ended = false;
	return NULL;
}

struct symrig_error *recording_read(struct recording *recording, struct record_batch *batch)
{
	record_batch_clear(batch);
	struct symrig_error *error = recording->has_ended ? NULL : fill(recording, batch);
	const struct sample_frame *frames = batch->frames.items;

	/* Until now the frames could move. */
	vector_each(record, &batch->records) {
		if (record->kind != RECORD_SAMPLE)
			continue;
		record->sample.frames = frames;
		frames += record->sample.list_size;
	}
	return error;
}

struct symrig_error *recording_next(struct recording *recording, const struct record **record)
{
	struct record_batch *batch = &recording->batch;

	if (recording->taken == batch->records.count && !recording->after_batch) {
		recording->after_batch = recording_read(recording, batch);
		recording->taken = 0;
	}
	*record = recording->taken < batch->records.count
			  ? &batch->records.items[recording->taken++]
			  : NULL;
	return *record ? NULL : TAKE(recording->after_batch);
}

void recording_rewind(struct recording *recording)
{
	order_rewind(recording->order);
	groups_deinit(&recording->groups);
	record_batch_clear(&recording->batch);
	error_destroy(TAKE(recording->after_batch));
	recording->taken = 0;
	recording->grouped = NULL;
	recording->has_ended = false;
}

void recording_walk(const struct recording *recording, stored_visitor *visit, void *context)
{
	size_t entries = 0;

	for (size_t i = 0; i < recording->areas.count; i++)
		stored_walk(&recording->metadata, &recording->areas.items[i], i, &entries, visit,
			    context);
}

const char *recording_file_path(const struct recording *recording, size_t file)
{
	return file_path(recording->areas.items[file].file);
}

struct symrig_error *recording_refill(const struct recording *recording,
				      const struct buffer *records, struct buffer *out)
{
	return header_wrap(&recording->header, records, out);
}
