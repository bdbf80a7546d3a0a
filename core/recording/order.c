#include "core/recording/order.h"

/* Longer runs are cut, so that each can be loaded whole. */
#define MAX_RUN_SIZE (32 << 10)
/* Compressed runs come only in file order, so those that are passed on the way have to wait. */
#define MAX_WAITING_SIZE ((uint64_t)2 << 30)

struct run {
	uint64_t time; /* of its first record */
	uint64_t offset;
	uint8_t *bytes; /* while it is loaded */
	uint32_t size;
	uint32_t source;
	bool compressed;
	bool has_time;
};

struct ordered_input {
	struct record_area area;
	size_t first_run;
	struct stream replay; /* for the compressed runs */
	size_t replayed;      /* the first run that `replay` has not passed */
};

/* A run that the merge has reached. */
struct open_run {
	uint64_t time;
	struct run *run;
	const uint8_t *at;
	size_t left;
	bool big_endian;
	struct decoded_record next;
};

struct order {
	const struct events *events;
	VECTOR(struct ordered_input) sources;
	VECTOR(struct run) runs; /* in file order */
	uint64_t last_time;

	VECTOR(struct run *) schedule; /* by time */
	size_t opened;		       /* how many of `schedule` */
	VECTOR(struct open_run *) heap;
	bool top_is_delivered;
	uint64_t loaded_size;
};

struct symrig_error *order_create(const struct events *events, struct order **order)
{
	TRY_ALLOC(*order = calloc(1, sizeof(**order)));
	(*order)->events = events;
	return NULL;
}

void order_rewind(struct order *order)
{
	vector_each(open, &order->heap)
		free(*open);
	vector_each(run, &order->runs)
		free(TAKE(run->bytes));
	vector_each(source, &order->sources) {
		stream_deinit(&source->replay);
		stream_init(&source->replay, &source->area);
		source->replayed = source->first_run;
	}
	order->heap.count = order->opened = 0;
	order->top_is_delivered = false;
	order->loaded_size = 0;
}

void order_destroy(struct order *order)
{
	if (!order)
		return;
	order_rewind(order);
	vector_deinit(&order->heap);
	vector_deinit(&order->schedule);
	vector_deinit(&order->runs);
	vector_deinit(&order->sources);
	free(order);
}

struct symrig_error *order_add_area(struct order *order, const struct record_area *area)
{
	struct ordered_input source = { *area, order->runs.count, .replayed = order->runs.count };

	stream_init(&source.replay, area);
	TRY_ALLOC(vector_append(&order->sources, source));
	return NULL;
}

static bool extends(const struct order *order, const struct run *run,
		    const struct decoded_record *decoded, const struct record_place *place)
{
	/* Samples with stacks would otherwise make a run of every few. */
	size_t limit = MAX(MAX_RUN_SIZE, MIN(32 * decoded->record.size, 8 * MAX_RUN_SIZE));

	if (run->source != order->sources.count - 1 || run->size >= limit ||
	    run->compressed != place->compressed ||
	    place->offset != run->offset + (run->compressed ? 0 : run->size))
		return false;
	if (decoded->has_time)
		return run->has_time && decoded->record.time >= order->last_time;
	return !run->has_time || decoded->record.kind == RECORD_OTHER;
}

struct symrig_error *order_add_record(struct order *order, const struct decoded_record *decoded,
				      const struct record_place *place)
{
	if (!order->runs.count || !extends(order, vector_last(&order->runs), decoded, place)) {
		struct run run = {
			.time = decoded->record.time,
			.offset = place->offset,
			.source = (uint32_t)order->sources.count - 1,
			.compressed = place->compressed,
			.has_time = decoded->has_time,
		};

		TRY_ALLOC(vector_append(&order->runs, run));
	}
	vector_last(&order->runs)->size += (uint32_t)decoded->record.size;
	if (decoded->has_time)
		order->last_time = decoded->record.time;
	return NULL;
}

size_t order_add_samples(struct order *order, struct stream *stream)
{
	struct run *run = vector_last(&order->runs);

	if (!run->has_time || run->compressed || run->size >= MAX_RUN_SIZE)
		return 0;
	struct cursor records = stream_peek(stream);

	records.left = MIN(records.left, MAX_RUN_SIZE - run->size);
	struct skimmed skimmed = skim_samples(order->events, records, order->last_time);

	stream_skip(stream, skimmed.size);
	run->size += (uint32_t)skimmed.size;
	order->last_time = skimmed.last_time;
	return skimmed.count;
}

/*
 * A record with no time comes as late as it can while still preceding all that follows it in its
 * file. The first file of a directory counts as followed by all the others.
 */
static void place_untimed_runs(struct order *order)
{
	uint64_t earliest = UINT64_MAX, earliest_of_all = UINT64_MAX;

	for (size_t i = order->runs.count; i--;) {
		struct run *run = &order->runs.items[i];

		if (i + 1 < order->runs.count && run->source != run[1].source)
			earliest = run->source == 0 ? earliest_of_all : UINT64_MAX;
		if (!run->has_time)
			run->time = earliest;
		earliest = MIN(earliest, run->time);
		earliest_of_all = MIN(earliest_of_all, run->time);
	}
}

static int compare_runs(const void *first, const void *second)
{
	const struct run *a = *(struct run *const *)first, *b = *(struct run *const *)second;

	return COMPARE(a->time, b->time) ?: COMPARE(a, b);
}

struct symrig_error *order_finish(struct order *order)
{
	place_untimed_runs(order);
	vector_each(run, &order->runs)
		TRY_ALLOC(vector_append(&order->schedule, run));
	vector_sort(&order->schedule, compare_runs);
	return NULL;
}

static struct symrig_error *changed_meanwhile(const struct ordered_input *source)
{
	return error_create(ERROR_INVALID, "%s: changed while it was being read",
			    file_path(source->area.file));
}

static struct symrig_error *allocate_run(struct order *order, struct run *run)
{
	order->loaded_size += run->size;
	TRY_ALLOC(run->bytes = malloc(run->size));
	return NULL;
}

static struct symrig_error *replay_run(struct order *order, struct ordered_input *source,
				       struct run *run)
{
	if (order->loaded_size > MAX_WAITING_SIZE)
		return error_create(ERROR_LIMIT,
				    "%s: putting the compressed records in order takes over 2 GiB",
				    file_path(source->area.file));
	TRY(allocate_run(order, run));
	for (uint32_t filled = 0; filled < run->size;) {
		struct raw_record raw;

		TRY(stream_next(&source->replay, &raw));
		if (raw.bytes && !source->replay.place.compressed)
			continue;
		if (!raw.bytes || raw.size > run->size - filled)
			return changed_meanwhile(source);
		memcpy(run->bytes + filled, raw.bytes, raw.size);
		filled += raw.size;
	}
	return NULL;
}

static struct symrig_error *load_run(struct order *order, struct run *run)
{
	struct ordered_input *source = &order->sources.items[run->source];
	size_t got;

	if (!run->compressed) {
		TRY(allocate_run(order, run));
		TRY(file_read(source->area.file, run->offset, run->bytes, run->size, &got));
		return got == run->size ? NULL : changed_meanwhile(source);
	}
	while (!run->bytes) {
		struct run *next = &order->runs.items[source->replayed++];

		if (next->compressed)
			TRY(replay_run(order, source, next));
	}
	return NULL;
}

/* Decodes the next record of a run that has one. */
static inline struct symrig_error *step(struct order *order, struct open_run *open)
{
	struct record_place *place = &open->next.record.place;
	struct cursor rest = { open->at, open->left, open->big_endian, false };
	struct raw_record raw;

	if (!place->compressed)
		place->offset = open->run->offset + open->run->size - rest.left;
	if (!raw_record_take(&rest, &raw))
		return changed_meanwhile(&order->sources.items[open->run->source]);
	open->at = rest.at;
	open->left = rest.left;
	struct symrig_error *error = decode_record(order->events, &raw, &open->next);

	if (error)
		return error_at_place(error, *place);
	if (open->next.has_time)
		open->time = open->next.record.time;
	return NULL;
}

static bool precedes(uint64_t time, const struct run *run, const struct open_run *other)
{
	return time < other->time || (time == other->time && run < other->run);
}

static void sift_down(struct order *order)
{
	struct open_run **heap = order->heap.items, *moving = heap[0];
	size_t at = 0;

	for (size_t child; (child = 2 * at + 1) < order->heap.count; at = child) {
		if (child + 1 < order->heap.count &&
		    precedes(heap[child + 1]->time, heap[child + 1]->run, heap[child]))
			child++;
		if (precedes(moving->time, moving->run, heap[child]))
			break;
		heap[at] = heap[child];
	}
	heap[at] = moving;
}

static void sift_up(struct order *order)
{
	size_t at = order->heap.count - 1;
	struct open_run **heap = order->heap.items, *moving = heap[at];

	for (; at && precedes(moving->time, moving->run, heap[(at - 1) / 2]); at = (at - 1) / 2)
		heap[at] = heap[(at - 1) / 2];
	heap[at] = moving;
}

static struct symrig_error *open_run(struct order *order, struct run *run)
{
	const struct record_area *area = &order->sources.items[run->source].area;
	AUTO_FREE struct open_run *open = NULL;

	TRY(load_run(order, run));
	TRY_ALLOC(open = calloc(1, sizeof(*open)));
	open->time = run->time;
	open->run = run;
	open->at = run->bytes;
	open->left = run->size;
	open->big_endian = area->big_endian;
	open->next.record.place =
		(struct record_place){ file_path(area->file), run->offset, run->compressed };
	TRY(step(order, open));
	TRY_ALLOC(vector_reserve(&order->heap, 1));
	order->heap.items[order->heap.count++] = TAKE(open);
	sift_up(order);
	return NULL;
}

static struct symrig_error *advance_top(struct order *order, block_list *spent)
{
	struct open_run *top = order->heap.items[0];

	if (top->left) {
		TRY(step(order, top));
	} else {
		TRY_ALLOC(vector_append(spent, top->run->bytes));
		top->run->bytes = NULL;
		order->heap.items[0] = order->heap.items[--order->heap.count];
		order->loaded_size -= top->run->size;
		free(top);
	}
	if (order->heap.count)
		sift_down(order);
	return NULL;
}

struct symrig_error *order_next(struct order *order, block_list *spent,
				struct decoded_record **decoded)
{
	if (order->top_is_delivered)
		TRY(advance_top(order, spent));
	for (; order->opened < order->schedule.count; order->opened++) {
		struct run *run = order->schedule.items[order->opened];

		if (order->heap.count && !precedes(run->time, run, order->heap.items[0]))
			break;
		TRY(open_run(order, run));
	}
	order->top_is_delivered = order->heap.count > 0;
	*decoded = order->heap.count ? &order->heap.items[0]->next : NULL;
	return NULL;
}
