/* Samples, their call chains and their branches. */
#include "core/recording/decode.h"
#include "core/recording/off_cpu.h"
#include "core/recording/user_stack.h"

#define REGISTERS_64 2 /* PERF_SAMPLE_REGS_ABI_64 */

/* Inlining gives each byte order its own copy, which never has to ask which it is. */
#define PER_BYTE_ORDER static inline __attribute__((always_inline))

PER_BYTE_ORDER void skip_counter_values(struct cursor *body, uint64_t format)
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
	array->size = (size_t)(count * item_size);
}

/* Steps over the raw data and the branches. */
PER_BYTE_ORDER void take_late_fields(struct cursor *body, const struct event *event,
				     struct stored_array *raw_data, struct stored_array *branches)
{
	raw_data->size = 0;
	if (event->fields & SAMPLE_RAW)
		take_array(body, cursor_u32(body), 1, raw_data);
	if (!(event->fields & SAMPLE_BRANCH_STACK))
		return;
	uint64_t count = cursor_u64(body);

	if (event->has_branch_index)
		cursor_u64(body);
	take_array(body, count, BRANCH_SIZE, branches);
	if (event->has_branch_counters)
		cursor_take_array(body, count, 8);
}

static inline struct cursor field_at(const uint8_t *start, size_t offset, bool big_endian)
{
	return (struct cursor){ start + offset, 8, big_endian, false };
}

static inline uint64_t word_at(const uint8_t *start, size_t offset, bool big_endian)
{
	struct cursor field = field_at(start, offset, big_endian);

	return cursor_u64(&field);
}

/* `start` has `event->layout.size` bytes. */
PER_BYTE_ORDER void decode_fixed_fields(const struct event *event, const uint8_t *start,
					bool big_endian, struct decoded_record *decoded)
{
	const struct sample_layout *at = &event->layout;
	struct record *record = &decoded->record;
	uint64_t fields = event->fields;

	decoded->ip = fields & SAMPLE_IP ? word_at(start, at->ip, big_endian) : 0;
	if (fields & SAMPLE_TID) {
		struct cursor ids = field_at(start, at->tid, big_endian);

		record->pid = (int32_t)cursor_u32(&ids);
		record->tid = (int32_t)cursor_u32(&ids);
	}
	decoded->has_time = fields & SAMPLE_TIME;
	record->time = fields & SAMPLE_TIME ? word_at(start, at->time, big_endian) : 0;
	decoded->data_address =
		fields & SAMPLE_ADDR ? word_at(start, at->data_address, big_endian) : 0;
	record->sample.period =
		fields & SAMPLE_PERIOD ? word_at(start, at->period, big_endian) : event->period;
}

/* Steps over all fields up to the end of the chain. */
PER_BYTE_ORDER void take_chain(struct cursor *body, const struct event *event,
			       struct stored_array *chain)
{
	cursor_take(body, event->layout.size);
	if (__builtin_expect(event->fields & SAMPLE_READ, 0))
		skip_counter_values(body, event->read_format);
	if (event->fields & SAMPLE_CALLCHAIN)
		take_array(body, cursor_u64(body), 8, chain);
}

/* Finds the chain, the raw data and the branches. False if the fields don't fit the record. */
PER_BYTE_ORDER bool take_variable_fields(const struct event *event, const struct raw_record *raw,
					 bool big_endian, struct stored_array *chain,
					 struct stored_array *raw_data,
					 struct stored_array *branches)
{
	struct cursor body = raw_record_body(raw);

	body.big_endian = big_endian;
	chain->size = branches->size = 0;
	take_chain(&body, event, chain);
	if (__builtin_expect(event->has_late_fields, false))
		take_late_fields(&body, event, raw_data, branches);
	return !body.overrun;
}

PER_BYTE_ORDER bool decode_fields(const struct event *event, const struct raw_record *raw,
				  bool big_endian, struct decoded_record *decoded)
{
	if (!take_variable_fields(event, raw, big_endian, &decoded->chain, &decoded->raw_data,
				  &decoded->branches))
		return false;
	decode_fixed_fields(event, raw->bytes + RECORD_HEADER_SIZE, big_endian, decoded);
	decoded->big_endian = big_endian;
	return true;
}

struct symrig_error *decode_sample(const struct events *events, const struct raw_record *raw,
				   struct decoded_record *decoded)
{
	const struct event *event = events_match(events, raw);

	if (!event)
		return error_create(ERROR_INVALID,
				    "a sample belongs to none of the recording's %zu events",
				    events->list.count);
	if (!(raw->big_endian ? decode_fields(event, raw, true, decoded)
			      : decode_fields(event, raw, false, decoded)))
		return error_create(ERROR_INVALID, "the sample's fields don't fit its %u bytes",
				    raw->size);
	decoded->record.kind = RECORD_SAMPLE;
	decoded->record.sample.event = &event->described;
	return event->is_bpf_output && event->fields & SAMPLE_RAW ? off_cpu_unwrap(decoded) : NULL;
}

PER_BYTE_ORDER struct skimmed skim(const struct events *events, struct cursor records,
				   bool big_endian, uint64_t earliest)
{
	struct skimmed skimmed = { .last_time = earliest };
	struct stored_array chain, raw_data, branches;
	struct raw_record raw;

	records.big_endian = big_endian;
	while (raw_record_take(&records, &raw) && raw.type == TYPE_SAMPLE) {
		const struct event *event = events_match(events, &raw);

		if (!event || !(event->fields & SAMPLE_TIME) ||
		    !take_variable_fields(event, &raw, big_endian, &chain, &raw_data, &branches))
			break;
		uint64_t time =
			word_at(raw.bytes + RECORD_HEADER_SIZE, event->layout.time, big_endian);

		if (time < skimmed.last_time)
			break;
		skimmed = (struct skimmed){ skimmed.count + 1, skimmed.size + raw.size, time };
	}
	return skimmed;
}

struct skimmed skim_samples(const struct events *events, struct cursor records, uint64_t earliest)
{
	return records.big_endian ? skim(events, records, true, earliest)
				  : skim(events, records, false, earliest);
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

static struct sample_frame stack_frame(uint64_t ip, enum cpu_mode mode, size_t depth,
				       bool is_return)
{
	return (struct sample_frame){
		ip, mode, SYMRIG_ROLE_CALLER, (uint32_t)depth, is_return, SYMRIG_METHOD_RECORDED
	};
}

/* `mode` holds until the first marker. Returns the new count. */
static size_t add_chain(const struct decoded_record *decoded, struct stored_array chain,
			enum cpu_mode mode, struct sample_frame *frames, size_t count)
{
	const struct event *event = (const struct event *)decoded->record.sample.event;
	bool big_endian = decoded->big_endian, is_first = true;

	for (size_t offset = 0; offset < chain.size; offset += 8) {
		uint64_t ip = word_at(chain.bytes, offset, big_endian);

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
			if (count == 1 && ip == frames[0].ip)
				continue;
			/* A precise event's chain starts where the late interrupt came. */
			is_return &= !event->is_precise;
		}
		frames[count] = stack_frame(ip, mode, count, is_return);
		count++;
	}
	return count;
}

/* With --call-graph lbr, the user stack is a list of the call instructions themselves. */
static size_t add_branch_stack(const struct decoded_record *decoded, struct sample_frame *frames,
			       size_t count)
{
	for (size_t i = 0; i < count; i++)
		if (frames[i].mode == CPU_MODE_USER)
			count = i + 1;
	for (size_t offset = 0; offset < decoded->branches.size; offset += BRANCH_SIZE, count++)
		frames[count] =
			stack_frame(word_at(decoded->branches.bytes, offset, decoded->big_endian),
				    CPU_MODE_USER, count, false);
	return count;
}

struct symrig_error *sample_frames(struct decoded_record *decoded,
				   const struct stored_array *deferred, bool with_callers,
				   frame_list *frames)
{
	struct record_sample *sample = &decoded->record.sample;
	const struct event *event = (const struct event *)sample->event;
	size_t count = event->fields & SAMPLE_IP ? 1 : 0;
	size_t size =
		decoded->chain.size + (deferred ? deferred->size : 0) + decoded->branches.size;

	TRY_ALLOC(vector_reserve(frames, 2 + size / 8));
	struct sample_frame *list = frames->items + frames->count;

	list[0] = stack_frame(decoded->ip, decoded->record.mode, 0, false);
	if (with_callers || !count) {
		count = add_chain(decoded, decoded->chain, decoded->record.mode, list, count);
		if (deferred)
			count = add_chain(decoded, *deferred, CPU_MODE_USER, list, count);
		if (decoded->branches.size && event->has_branch_call_stack)
			count = add_branch_stack(decoded, list, count);
	}
	list[0].role = SYMRIG_ROLE_IP;
	sample->branch_count = 0;
	sample->list_size = sample->frame_count = with_callers && count ? count : 1;
	if (event->fields & SAMPLE_ADDR) {
		/* The kernel also touches the memory of the process. */
		enum cpu_mode mode = list->mode == CPU_MODE_KERNEL ? CPU_MODE_USER : list->mode;

		list[sample->list_size++] = (struct sample_frame){ decoded->data_address, mode,
								   .role = SYMRIG_ROLE_DATA };
	}
	return NULL;
}

/* A branch may cross into the kernel, and nothing but its addresses says so. */
static enum cpu_mode mode_of_branch_end(enum cpu_mode sampled, uint64_t ip)
{
	bool is_high = ip >> 63;

	if (sampled == CPU_MODE_GUEST_KERNEL || sampled == CPU_MODE_GUEST_USER)
		return is_high ? CPU_MODE_GUEST_KERNEL : CPU_MODE_GUEST_USER;
	return is_high ? CPU_MODE_KERNEL : CPU_MODE_USER;
}

struct symrig_error *sample_add_branches(struct decoded_record *decoded, frame_list *frames)
{
	struct record_sample *sample = &decoded->record.sample;
	size_t count = decoded->branches.size / BRANCH_SIZE;

	TRY_ALLOC(vector_reserve(frames, sample->list_size + 2 * count));
	struct sample_frame *ends = frames->items + frames->count + sample->frame_count;

	memmove(ends + 2 * count, ends, (sample->list_size - sample->frame_count) * sizeof(*ends));
	for (size_t i = 0; i < 2 * count; i++) {
		uint64_t ip = word_at(decoded->branches.bytes, i / 2 * BRANCH_SIZE + i % 2 * 8,
				      decoded->big_endian);

		ends[i] =
			(struct sample_frame){ .ip = ip,
					       .mode = mode_of_branch_end(decoded->record.mode, ip),
					       .role = i % 2 ? SYMRIG_ROLE_TO : SYMRIG_ROLE_FROM,
					       .index = (uint32_t)(i / 2 + 1) };
	}
	sample->branch_count = count;
	sample->list_size += 2 * count;
	return NULL;
}

enum user_stack_state user_stack_of(const struct record *sample, bool big_endian,
				    struct user_stack *stack)
{
	const struct event *event = (const struct event *)sample->sample.event;
	struct cursor body = cursor_over(sample->bytes, sample->size, big_endian);
	struct stored_array passed;

	if (!(event->fields & SAMPLE_REGS_USER) || !(event->fields & SAMPLE_STACK_USER))
		return USER_STACK_ABSENT;
	cursor_take(&body, RECORD_HEADER_SIZE);
	take_chain(&body, event, &passed);
	take_late_fields(&body, event, &passed, &passed);
	uint64_t abi = cursor_u64(&body);

	if (!abi && !body.overrun)
		return USER_STACK_ABSENT;
	stack->is_64 = abi == REGISTERS_64;
	stack->register_mask = event->user_registers;
	stack->registers = cursor_split(&body, size_of_fields(event->user_registers));
	stack->bytes = cursor_split(&body, cursor_u64(&body));
	stack->room = (uint32_t)stack->bytes.left;
	uint64_t filled = stack->room ? cursor_u64(&body) : 0;

	if (body.overrun || abi > REGISTERS_64 || filled > stack->room)
		return USER_STACK_DAMAGED;
	stack->bytes.left = (size_t)filled;
	return USER_STACK_PRESENT;
}
