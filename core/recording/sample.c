/* Samples, and their call chains. */
#include "core/recording/decode.h"

enum read_format {
	READ_TIMES = 1 << 0 | 1 << 1, /* enabled and running */
	READ_ID = 1 << 2,
	READ_GROUP = 1 << 3,
	READ_LOST = 1 << 4,
};

enum branch_format {
	BRANCH_CALL_STACK = 1 << 11,
	BRANCH_HARDWARE_INDEX = 1 << 17,
};

#define BRANCH_SIZE 24

/* A call chain entry this high is no address. It says whose addresses follow. */
enum context_marker {
	CONTEXT_HYPERVISOR = -32,
	CONTEXT_KERNEL = -128,
	CONTEXT_USER = -512,
	CONTEXT_GUEST = -2048,
	CONTEXT_GUEST_KERNEL = -2176,
	CONTEXT_GUEST_USER = -2560,
	CONTEXT_LOWEST = -4095,
};

static inline void skip_counter_values(struct cursor *body, uint64_t format)
{
	uint64_t count = format & READ_GROUP ? cursor_u64(body) : 1;

	cursor_take(body, size_of_fields(format & READ_TIMES));
	cursor_take_array(body, count, 8 + size_of_fields(format & (READ_ID | READ_LOST)));
}

/* Steps over `count` items, and notes where they are. */
static inline void take_array(struct cursor *body, uint64_t count, uint64_t item_size,
			      struct stored_array *array)
{
	array->bytes = cursor_take_array(body, count, item_size);
	array->size = array->bytes ? (size_t)(count * item_size) : 0;
}

static inline void take_branches(struct cursor *body, const struct event *event,
				 struct stored_array *branches)
{
	if (event->fields & SAMPLE_RAW)
		cursor_take(body, cursor_u32(body));
	uint64_t count = cursor_u64(body);

	if (event->branch_format & BRANCH_HARDWARE_INDEX)
		cursor_u64(body);
	take_array(body, count, BRANCH_SIZE, branches);
}

static inline uint64_t read_field(struct cursor *body, uint64_t is_present, uint64_t otherwise)
{
	return is_present ? cursor_u64(body) : otherwise;
}

struct symrig_error *decode_sample(const struct event *event, const struct raw_record *raw,
				   struct decoded_record *decoded)
{
	struct record *record = &decoded->record;
	struct cursor body = raw_record_body(raw);
	uint64_t fields = event->fields;

	record->kind = RECORD_SAMPLE;
	record->sample.event = &event->described;
	read_field(&body, fields & SAMPLE_IDENTIFIER, 0);
	decoded->ip = read_field(&body, fields & SAMPLE_IP, 0);
	if (fields & SAMPLE_TID) {
		record->pid = (int32_t)cursor_u32(&body);
		record->tid = (int32_t)cursor_u32(&body);
	}
	decoded->has_time = fields & SAMPLE_TIME;
	record->time = read_field(&body, fields & SAMPLE_TIME, 0);
	record->sample.has_data_address = fields & SAMPLE_ADDR;
	record->sample.data_address = read_field(&body, fields & SAMPLE_ADDR, 0);
	read_field(&body, fields & SAMPLE_ID, 0);
	read_field(&body, fields & SAMPLE_STREAM_ID, 0);
	read_field(&body, fields & SAMPLE_CPU, 0);
	record->sample.period = read_field(&body, fields & SAMPLE_PERIOD, event->period);
	if (fields & SAMPLE_READ)
		skip_counter_values(&body, event->read_format);
	uint64_t depth = read_field(&body, fields & SAMPLE_CALLCHAIN, 0);

	take_array(&body, depth, 8, &decoded->chain);
	decoded->branches.size = 0;
	decoded->big_endian = raw->big_endian;
	if (fields & SAMPLE_BRANCH_STACK && event->branch_format & BRANCH_CALL_STACK)
		take_branches(&body, event, &decoded->branches);
	if (body.overrun)
		return error_create(ERROR_INVALID, "the sample's fields don't fit its %u bytes",
				    raw->size);
	return NULL;
}

static enum cpu_mode mode_after(int64_t marker)
{
	switch (marker) {
	case CONTEXT_HYPERVISOR:
		return CPU_MODE_HYPERVISOR;
	case CONTEXT_KERNEL:
		return CPU_MODE_KERNEL;
	case CONTEXT_USER:
		return CPU_MODE_USER;
	case CONTEXT_GUEST:
	case CONTEXT_GUEST_KERNEL:
		return CPU_MODE_GUEST_KERNEL;
	case CONTEXT_GUEST_USER:
		return CPU_MODE_GUEST_USER;
	default:
		return CPU_MODE_UNKNOWN;
	}
}

/* `frames` holds the sampled ip, or nothing. Returns the new count. */
static size_t add_chain(const struct decoded_record *decoded, const struct event *event,
			struct sample_frame *frames, size_t count)
{
	struct cursor chain =
		cursor_over(decoded->chain.bytes, decoded->chain.size, decoded->big_endian);
	enum cpu_mode mode = decoded->record.mode;
	bool is_first = true;

	while (chain.left) {
		uint64_t ip = cursor_u64(&chain);

		if (ip >= (uint64_t)CONTEXT_LOWEST) {
			mode = mode_after((int64_t)ip);
			/* What follows is rubbish, or the cookie of a deferred user chain. */
			if (mode == CPU_MODE_UNKNOWN)
				break;
			continue;
		}
		bool is_return = count && frames[count - 1].mode == mode;

		if (is_first) {
			is_first = false;
			if (count && ip == frames[0].ip)
				continue;
			/* A precise event's chain starts where the late interrupt came. */
			is_return &= !event->is_precise;
		}
		frames[count++] = (struct sample_frame){ ip, mode, is_return };
	}
	return count;
}

/* With --call-graph lbr, the user stack is a list of the call instructions themselves. */
static size_t add_branch_stack(const struct decoded_record *decoded, struct sample_frame *frames,
			       size_t count)
{
	struct cursor branches =
		cursor_over(decoded->branches.bytes, decoded->branches.size, decoded->big_endian);

	for (size_t i = 0; i < count; i++)
		if (frames[i].mode == CPU_MODE_USER)
			count = i + 1;
	while (branches.left) {
		frames[count++] =
			(struct sample_frame){ cursor_u64(&branches), CPU_MODE_USER, false };
		cursor_take(&branches, BRANCH_SIZE - 8);
	}
	return count;
}

struct symrig_error *sample_frames(struct decoded_record *decoded, frame_list *frames)
{
	struct record_sample *sample = &decoded->record.sample;
	const struct event *event = (const struct event *)sample->event;

	TRY_ALLOC(vector_reserve(frames, 1 + (decoded->chain.size + decoded->branches.size) / 8));
	frames->items[0] = (struct sample_frame){ decoded->ip, decoded->record.mode, false };
	size_t count = add_chain(decoded, event, frames->items, event->fields & SAMPLE_IP ? 1 : 0);

	if (decoded->branches.size)
		count = add_branch_stack(decoded, frames->items, count);
	sample->frames = frames->items;
	sample->frame_count = MAX(count, 1);
	return NULL;
}
