#include "fuzz/support/mutator.h"

#include "base/buffer.h"
#include "base/tools/alloc.h"
#include "base/tools/random.h"
#include "core/recording/format.h"

#define PIPE_HEADER_SIZE 16
#define FILE_HEADER_SIZE 104
#define DATA_SIZE_OFFSET 48
#define LARGEST_BODY (UINT16_MAX - 7 - RECORD_HEADER_SIZE)
#define GROWTH 64
#define ELF_WINDOW 32

struct framing {
	const uint8_t *data;
	size_t size;
	bool big_endian, is_pipe;
	size_t start, end; /* of the records */
	size_t feature_count;
	VECTOR(struct raw_record) records;
};

struct mutation {
	const struct framing *input;
	struct random random;
	byte_mutator *mutate_bytes;
	struct buffer out;
};

static void framing_deinit(struct framing *framing)
{
	vector_deinit(&framing->records);
}

static void mutation_deinit(struct mutation *mutation)
{
	buffer_deinit(&mutation->out);
}

static bool read_file_header(struct framing *framing, struct cursor header)
{
	cursor_take(&header, 24); /* the events */
	uint64_t start = cursor_u64(&header), size = cursor_u64(&header);

	cursor_take(&header, 16); /* the event types */
	for (int word = 0; word < FEATURE_LIMIT / 64; word++)
		framing->feature_count += (size_t)__builtin_popcountll(cursor_u64(&header));
	framing->start = (size_t)start;
	framing->end = (size_t)(start + size);
	return start >= FILE_HEADER_SIZE && start <= framing->size && size <= framing->size - start;
}

static bool read_framing(struct framing *framing)
{
	if (framing->size < PIPE_HEADER_SIZE)
		return false;
	framing->big_endian = memcmp(framing->data, "2ELIFREP", 8) == 0;
	if (!framing->big_endian && memcmp(framing->data, "PERFILE2", 8) != 0)
		return false;

	struct cursor header =
		cursor_over(framing->data + 8, framing->size - 8, framing->big_endian);

	framing->is_pipe = cursor_u64(&header) == PIPE_HEADER_SIZE;
	framing->start = PIPE_HEADER_SIZE;
	framing->end = framing->size;
	if (!framing->is_pipe && !read_file_header(framing, header))
		return false;

	struct cursor records = cursor_over(framing->data + framing->start,
					    framing->end - framing->start, framing->big_endian);

	for (struct raw_record record; records.left && raw_record_take(&records, &record);)
		vector_add(&framing->records, record);
	return !records.overrun && framing->records.count;
}

static size_t pick(struct mutation *mutation, size_t count)
{
	return (size_t)random_below(&mutation->random, count);
}

static void store(void *at, uint64_t value, size_t size, bool big_endian)
{
	for (size_t i = 0; i < size; i++)
		((uint8_t *)at)[big_endian ? size - 1 - i : i] = (uint8_t)(value >> 8 * i);
}

static void put_number(struct mutation *mutation, uint64_t value, size_t size, bool big_endian)
{
	store(MUST(buffer_extend(&mutation->out, size)), value, size, big_endian);
}

static void put_header(struct mutation *mutation, uint32_t type, uint16_t misc, size_t body_size)
{
	bool big_endian = mutation->input->big_endian;

	put_number(mutation, type, 4, big_endian);
	put_number(mutation, misc, 2, big_endian);
	put_number(mutation, RECORD_HEADER_SIZE + body_size, 2, big_endian);
}

/* Each of these writes what takes the place of `record`. */

static void change_body(struct mutation *mutation, const struct raw_record *record)
{
	size_t size = MIN(raw_record_body(record).left, LARGEST_BODY);
	size_t room = size && pick(mutation, 2) ? size : MIN(size + GROWTH, LARGEST_BODY);
	AUTO_FREE uint8_t *body = must_calloc(room + 8, 1);

	memcpy(body, raw_record_body(record).at, size);
	size = (size_t)align_up(mutation->mutate_bytes(body, size, room), 8);
	put_header(mutation, record->type, record->misc, size);
	buffer_append(&mutation->out, body, size);
}

static void change_header(struct mutation *mutation, const struct raw_record *record)
{
	uint32_t type = record->type;
	uint16_t misc = record->misc;

	if (pick(mutation, 2))
		misc ^= (uint16_t)(1 << pick(mutation, 16));
	else
		type = (uint32_t)(pick(mutation, 2) * TYPE_HEADER_ATTR + pick(mutation, 24));
	put_header(mutation, type, misc, raw_record_body(record).left);
	buffer_append(&mutation->out, raw_record_body(record).at, raw_record_body(record).left);
}

static void replace_by_another(struct mutation *mutation, const struct raw_record *record)
{
	record = &mutation->input->records.items[pick(mutation, mutation->input->records.count)];
	buffer_append(&mutation->out, record->bytes, record->size);
}

static void insert_another(struct mutation *mutation, const struct raw_record *record)
{
	replace_by_another(mutation, record);
	buffer_append(&mutation->out, record->bytes, record->size);
}

static void drop(struct mutation *mutation, const struct raw_record *record)
{
	if (mutation->input->records.count == 1)
		change_header(mutation, record);
}

/* A zstd frame with one stored block, so later mutations still reach the bytes inside. */
static void put_zstd_frame(struct mutation *mutation, const uint8_t *bytes, size_t size)
{
	static const uint8_t frame[] = { 0x28, 0xb5, 0x2f, 0xfd, 0, 0x38 };
	const size_t block_header_size = 3, frame_size = sizeof(frame) + block_header_size + size;

	if (pick(mutation, 2)) {
		put_header(mutation, TYPE_COMPRESSED, 0, frame_size);
	} else {
		put_header(mutation, TYPE_COMPRESSED2, 0, 8 + frame_size);
		put_number(mutation, frame_size, 8, mutation->input->big_endian);
	}
	buffer_append(&mutation->out, frame, sizeof(frame));
	put_number(mutation, size << 3 | 1, block_header_size, false);
	buffer_append(&mutation->out, bytes, size);
}

/* The record comes to straddle two compressed ones. */
static void compress(struct mutation *mutation, const struct raw_record *record)
{
	size_t cut = record->size > INT16_MAX ? record->size / 2u : pick(mutation, record->size);

	put_zstd_frame(mutation, record->bytes, cut);
	put_zstd_frame(mutation, record->bytes + cut, record->size - cut);
}

/* Makes the header and the table of sections agree with the new size of the data. */
static void move_sections(struct mutation *mutation)
{
	const struct framing *input = mutation->input;
	size_t growth = mutation->out.size - input->size, end = input->end + growth;
	struct cursor table =
		cursor_over(input->data + input->end, input->size - input->end, input->big_endian);

	store(mutation->out.data + DATA_SIZE_OFFSET, end - input->start, 8, input->big_endian);
	for (size_t i = 0; i < input->feature_count && table.left >= 16; i++) {
		uint64_t offset = cursor_u64(&table) + mutation->out.size - input->size;

		store(mutation->out.data + end + 16 * i, offset, 8, input->big_endian);
		cursor_u64(&table);
	}
}

static void mutate_a_record(struct mutation *mutation)
{
	static void (*const changes[])(struct mutation *, const struct raw_record *) = {
		change_body,	change_body,	    change_body, change_body, change_header,
		insert_another, replace_by_another, drop,	 drop,	      compress,
	};
	const struct framing *input = mutation->input;
	const struct raw_record *record =
		&input->records.items[pick(mutation, input->records.count)];
	size_t before = (size_t)(record->bytes - input->data), after = before + record->size;

	buffer_append(&mutation->out, input->data, before);
	changes[pick(mutation, ARRAY_SIZE(changes))](mutation, record);
	buffer_append(&mutation->out, input->data + after, input->size - after);
	if (mutation->out.failed)
		die_of_no_memory();
	if (!input->is_pipe)
		move_sections(mutation);
}

/* The events before the data, or the sections after their table. Nothing moves. */
static void mutate_metadata(struct mutation *mutation)
{
	const struct framing *input = mutation->input;
	size_t start = FILE_HEADER_SIZE, end = input->start;

	if (pick(mutation, 2)) {
		start = input->end + 16 * input->feature_count;
		end = input->size;
	}
	memcpy(MUST(buffer_extend(&mutation->out, input->size)), input->data, input->size);
	if (start < end)
		mutation->mutate_bytes((uint8_t *)mutation->out.data + start, end - start,
				       end - start);
}

size_t mutate_framed(uint8_t *data, size_t size, size_t max_size, uint64_t seed,
		     byte_mutator *mutate_bytes)
{
	SCOPED(framing_deinit) struct framing input = { .data = data, .size = size };
	SCOPED(mutation_deinit)
	struct mutation mutation = { &input, { seed }, mutate_bytes, { 0 } };

	if (!read_framing(&input))
		return 0;
	if (!input.is_pipe && pick(&mutation, 4) == 0)
		mutate_metadata(&mutation);
	else
		mutate_a_record(&mutation);
	if (mutation.out.size > max_size)
		return 0;
	memcpy(data, mutation.out.data, mutation.out.size);
	return mutation.out.size;
}

size_t mutate_perf_data(uint8_t *data, size_t size, size_t max_size, uint64_t seed,
			byte_mutator *mutate_bytes)
{
	size_t framed = seed % 8 ? mutate_framed(data, size, max_size, seed, mutate_bytes) : 0;

	return framed ?: mutate_bytes(data, size, max_size);
}

size_t mutate_elf(uint8_t *data, size_t size, size_t max_size, uint64_t seed,
		  byte_mutator *mutate_bytes)
{
	struct random random = { seed };
	size_t start = 0;

	if (size <= ELF_WINDOW || size > max_size || random_below(&random, 8) == 0)
		return mutate_bytes(data, size, max_size);
	/* Much of a file is padding, which is one byte over and over. */
	for (int tries = 0; tries < 8; tries++) {
		start = (size_t)random_below(&random, size - ELF_WINDOW + 1);
		if (memcmp(data + start, data + start + 1, ELF_WINDOW - 1) != 0)
			break;
	}
	mutate_bytes(data + start, ELF_WINDOW, ELF_WINDOW);
	return size;
}
