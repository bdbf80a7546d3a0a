#include "core/resolve/rows.h"

#include "core/resolve/kernel/kernel.h"
#include "core/resolve/kernel/trampoline.h"
#include "core/resolve/search/debug_image.h"
#include "core/resolve/store/names.h"

static struct flat_row row_of(const struct symrig_frame *frame)
{
	return (struct flat_row){ .frame = { frame->ip, frame->offset, frame->addr, frame->symbol,
					     frame->dso, frame->file, frame->index, frame->line },
				  .status = (uint8_t)frame->status,
				  .role = (uint8_t)frame->role,
				  .has_addr = frame->has_addr,
				  .is_inlined = frame->inline_level };
}

static void look_up_alone(struct row_queue *queue, const struct queued_frame *queued,
			  row_list *rows)
{
	const struct sample_row *own = &rows->items[queued->sample.row].sample;
	struct flat_row *row = &rows->items[queued->row];
	struct record sample = { RECORD_SAMPLE, queued->sample.mode, own->time, own->pid,
				 .tid = own->tid };
	struct sample_frame frame = { row->frame.ip, queued->mode, row->role, row->frame.index,
				      .is_return_address = queued->is_return_address };

	*row = row_of(&recent_frames_look_up(queue->recent, &sample, &frame)->frame);
}

/* False if the table alone does not decide, and the frame needs all the resolver's rules. */
static inline bool name_plainly(struct store *store, const struct queued_frame *queued,
				struct flat_row *row)
{
	const struct binding *binding = queued->binding;
	const struct symbol *symbol = queued->symbol;

	if (!symbol)
		return !binding->binary || debug_image_lacks_info(binding->debug);
	if (!symbol_has_tag(symbol, binding->tag) || binding->guessed_from ||
	    (!symbol->sized && binding->binary) ||
	    (queued->is_return_address && queued->address + 1 == symbol->end))
		return false;
	row->status = (uint8_t)binding->trust;
	row->frame.symbol = names_of_symbol(store, binding->symbols, symbol);
	row->frame.offset = queued->address - symbol->start + queued->is_return_address;
	return true;
}

static void name_queued(struct row_queue *queue, row_list *rows)
{
	struct queued_frame *end = queue->items + queue->count;
	struct store *store = &queue->recent->resolver->store;

	for (struct queued_frame *queued = queue->items; queued < end; queued++) {
		queued->symbol = symbol_table_find_probed(queued->binding->symbols, queued->address,
							  queued->probe);
		/* A prefetch of NULL is slow. */
		const char *wanted = (const void *)queued->symbol ?: (const void *)queued;

		__builtin_prefetch(wanted);
		__builtin_prefetch(wanted + sizeof(struct symbol) - 1);
	}
	for (const struct queued_frame *queued = queue->items; queued < end; queued++)
		if (!name_plainly(store, queued, &rows->items[queued->row]))
			look_up_alone(queue, queued, rows);
	queue->count = 0;
}

void row_queue_finish(struct row_queue *queue, row_list *rows)
{
	name_queued(queue, rows);
	vector_each(queued, &queue->waiting)
		look_up_alone(queue, queued, rows);
	vector_deinit(&queue->waiting);
}

void row_queue_expect(struct row_queue *queue, const struct record *record, row_list *rows)
{
	if (record->kind == RECORD_KSYMBOL ||
	    (record->kind == RECORD_MMAP && record->mode != CPU_MODE_USER))
		row_queue_finish(queue, rows);
	else
		name_queued(queue, rows);
}

/* The binding, if it has been made and places every address of the mapping in one table. */
static inline const struct binding *plain_binding(const struct timeline *timeline,
						  const struct mapping *mapping, uint64_t address)
{
	const struct binding *binding = mapping->state;

	if (!binding || mapping->kind == MAPPING_KSYMBOL || !binding->symbols ||
	    (binding->binary && binding->binary->elf_kind != ELF_PROGRAM))
		return NULL;
	switch (mapping->kind) {
	case MAPPING_USER:
		return binding->binary && !binding->foreign ? binding : NULL;
	case MAPPING_KERNEL:
		return trampoline_may_alias(address) ? NULL : binding;
	case MAPPING_MODULE:
		return binding->kernel == timeline_kernel(timeline) ? binding : NULL;
	default:
		return NULL;
	}
}

/* `window` has only to say where the frame's own address lies. */
static inline void enqueue(struct row_queue *queue, const struct address_window *window,
			   const struct sample_frame *frame, row_list *rows)
{
	struct queued_frame *queued = &queue->items[queue->count++];
	struct flat_row *row = &rows->items[rows->count];

	row->status = SYMRIG_NO_SYMBOL;
	row->frame.dso = window->dso;
	row->frame.addr = frame->ip - window->shift;
	queued->binding = window->binding;
	queued->address = row->frame.addr - frame_looks_back(frame);
	queued->row = (uint32_t)rows->count;
	queued->is_return_address = frame_looks_back(frame);
	queued->mode = frame->mode;
	queued->sample = queue->sample;
	queued->probe = symbol_table_probe(window->symbols, queued->address);
	if (queue->count == MOST_QUEUED)
		name_queued(queue, rows);
}

/* The way of nearly all frames: into a bound file, the kernel, or nothing. False for the rest. */
static inline bool add_plainly(struct row_queue *queue, struct timeline *timeline,
			       const struct record *record, const struct sample_frame *frame,
			       row_list *rows)
{
	bool is_user = frame->mode == CPU_MODE_USER;
	uint64_t address = frame->ip - frame_looks_back(frame), placed;
	struct flat_row *row = &rows->items[rows->count];
	const struct address_window *window =
		is_user ? windows_find(&queue->windows, record->pid, address) : NULL;

	*row = (struct flat_row){ .frame = { .ip = frame->ip, .index = frame->index },
				  .status = SYMRIG_NO_MAP,
				  .role = (uint8_t)frame->role };
	if (window) {
		row->has_addr = true;
		enqueue(queue, window, frame, rows);
		return true;
	}
	const struct mapping *mapping = timeline_find(timeline, record, frame, address);

	if (!mapping)
		return is_user;
	const struct binding *binding = plain_binding(timeline, mapping, address);

	if (!binding || !binding_place(binding, address, &placed))
		return false;
	if (is_user)
		windows_add(&queue->windows, timeline, record->pid, address);
	row->has_addr = binding->binary;
	enqueue(queue,
		&(struct address_window){ .shift = address - placed,
					  .binding = binding,
					  .symbols = binding->symbols,
					  .dso = binding->dso },
		frame, rows);
	return true;
}

/* Comes after add_plainly(). False if there is no need. */
static bool put_off(struct row_queue *queue, const struct sample_frame *frame, const row_list *rows)
{
	return frame->mode == CPU_MODE_KERNEL && kernel_preload(&queue->recent->resolver->host) &&
	       vector_append(
		       &queue->waiting,
		       (struct queued_frame){ .sample = queue->sample,
					      .row = (uint32_t)rows->count,
					      .mode = frame->mode,
					      .is_return_address = frame->is_return_address });
}

/* Keeps the room that `rows` has for the frames after it. */
static void add_in_full(struct row_queue *queue, const struct record *record,
			const struct sample_frame *frame, row_list *rows)
{
	struct resolver *resolver = queue->recent->resolver;
	const struct lookup *lookup = recent_frames_look_up(queue->recent, record, frame);
	uint32_t level = lookup->frame.inline_count;

	if (level && !store_allocated(&resolver->store,
				      vector_reserve(rows, level + record->sample.list_size)))
		return;
	for (struct lookup inlined; level; level--) {
		resolver_look_inside(resolver, lookup, level, &inlined);
		rows->items[rows->count++] = row_of(&inlined.frame);
	}
	rows->items[rows->count++] = row_of(&lookup->frame);
}

void row_queue_add(struct row_queue *queue, const struct record *record, uint64_t number,
		   bool with_data, row_list *rows)
{
	struct resolver *resolver = queue->recent->resolver;
	struct timeline *timeline = resolver->host.timeline;
	const struct record_sample *sample = &record->sample;
	const struct sample_frame *end = sample->frames + sample->list_size;
	bool has_data = end[-1].role == SYMRIG_ROLE_DATA;

	if (!store_allocated(&resolver->store, vector_reserve(rows, 1 + sample->list_size)))
		return;
	queue->sample = (struct queued_sample){ (uint32_t)rows->count, record->mode };
	rows->items[rows->count++] = (struct flat_row){
		.sample = { number, record->time, sample->period, record->pid, record->tid,
			    timeline_comm(timeline, record->pid, record->tid),
			    sample->event->name },
		.is_sample = true,
		.has_data = has_data && with_data,
	};
	end -= has_data;
	if (has_data && with_data)
		add_in_full(queue, record, end, rows);
	for (const struct sample_frame *frame = sample->frames; frame < end; frame++) {
		if (!resolver->dwarf_flags && frame_is_plain(record, frame) &&
		    (add_plainly(queue, timeline, record, frame, rows) ||
		     put_off(queue, frame, rows)))
			rows->count++;
		else
			add_in_full(queue, record, frame, rows);
	}
}
