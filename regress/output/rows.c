/* One row per frame, as TSV or as JSON Lines. The two differ only in their punctuation. */
#include "base/tools/alloc.h"
#include "regress/output/digits.h"
#include "regress/output/format.h"
#include "regress/output/texts.h"

/* Rows wait for their names to reach the CPU's cache, and are then put into words together. */
#define QUEUE_SIZE 32
#define FLUSH_SIZE ((size_t)64 << 10)
/* More than all of a row's numbers and punctuation, and what is scribbled past them. */
#define ROW_OVERHEAD 1024

struct location {
	uint64_t address, offset;
	const char *symbol; /* or NULL */
};

struct row {
	size_t depth;
	struct location code;
	const char *dso;
	uint64_t addr;
	bool has_addr;
	enum symrig_status status;

	/* The rest is only set at depth 0. */
	uint64_t number, time, period;
	int32_t pid, tid;
	const char *comm, *event;
	struct location data;
	bool has_data;
};

/* A column that mostly repeats the row above. */
struct last_name {
	const char *name;
	const struct text *text;
};

struct rows {
	struct format_options options;
	struct row queue[QUEUE_SIZE];
	size_t queued;

	struct texts texts;
	struct last_name comm, event, dso, symbol, data_symbol;
	VECTOR(const struct text *) statuses;

	/* What all rows of a sample share: before the depth, before the ip, after the status. */
	struct text head, middle, tail;
	VECTOR(char) shared_bytes;
	VECTOR(char) output;
};

/* Inlining gives each syntax its own copy, with the punctuation built in. */
#define PER_SYNTAX static inline __attribute__((always_inline))

#define PUT_LITERAL(out, literal) ((char *)mempcpy(out, literal, sizeof(literal) - 1))
#define PUT_EITHER(out, syntax, tsv, json) \
	((syntax) == TSV ? PUT_LITERAL(out, tsv) : PUT_LITERAL(out, json))
#define PUT_KEY(out, syntax, key) PUT_EITHER(out, syntax, "\t", ",\"" key "\":")
#define PUT_QUOTE(out, syntax) PUT_EITHER(out, syntax, "", "\"")
#define PUT_NOTHING(out, syntax) PUT_EITHER(out, syntax, "-", "null")

static inline const struct text *text_of(struct rows *rows, struct last_name *last,
					 const char *name)
{
	if (last->name != name || !last->text)
		*last = (struct last_name){ name, texts_get(&rows->texts, name) };
	return last->text;
}

static inline const struct text *status_text(struct rows *rows, enum symrig_status status)
{
	while (rows->statuses.count <= status) {
		const char *name = symrig_status_name((enum symrig_status)rows->statuses.count);

		vector_add(&rows->statuses, texts_get(&rows->texts, name));
	}
	return rows->statuses.items[status];
}

/* In JSON it is a string, since few readers keep 64 bits of a number. */
PER_SYNTAX char *put_address(char *out, enum syntax syntax, bool is_known, uint64_t value)
{
	if (!is_known)
		return PUT_NOTHING(out, syntax);
	return PUT_QUOTE(put_hex(PUT_QUOTE(out, syntax), value), syntax);
}

PER_SYNTAX char *put_offset(char *out, enum syntax syntax, const struct location *location)
{
	if (!location->symbol)
		return PUT_NOTHING(out, syntax);
	return PUT_QUOTE(put_hex(PUT_EITHER(out, syntax, "0x", "\"0x"), location->offset), syntax);
}

static char *put_data(char *out, enum syntax syntax, const struct row *row,
		      const struct text *symbol)
{
	out = put_address(PUT_KEY(out, syntax, "data_addr"), syntax, row->has_data,
			  row->data.address);
	out = put_text(PUT_KEY(out, syntax, "data_symbol"), symbol);
	return put_offset(PUT_KEY(out, syntax, "data_offset"), syntax, &row->data);
}

PER_SYNTAX void begin_sample(struct rows *rows, enum syntax syntax, const struct row *row)
{
	const struct text *comm = text_of(rows, &rows->comm, row->comm);
	const struct text *event = text_of(rows, &rows->event, row->event);
	const struct text *data = text_of(rows, &rows->data_symbol,
					  row->has_data ? row->data.symbol ?: UNKNOWN_NAME : NULL);

	MUST(vector_reserve(&rows->shared_bytes,
			    ROW_OVERHEAD + comm->size + event->size + data->size));
	char *head = rows->shared_bytes.items, *out = PUT_EITHER(head, syntax, "", "{\"sample\":");
	char *middle = PUT_KEY(put_decimal(out, row->number), syntax, "depth");

	out = put_decimal(PUT_KEY(middle, syntax, "time"), row->time);
	out = put_signed(PUT_KEY(out, syntax, "pid"), row->pid);
	out = put_signed(PUT_KEY(out, syntax, "tid"), row->tid);
	char *tail = PUT_KEY(out, syntax, "ip");

	out = put_text(PUT_KEY(tail, syntax, "comm"), comm);
	out = put_text(PUT_KEY(out, syntax, "event"), event);
	out = put_decimal(PUT_KEY(out, syntax, "period"), row->period);
	if (rows->options.data_addresses)
		out = put_data(out, syntax, row, data);
	out = PUT_EITHER(out, syntax, "\n", "}\n");
	rows->head = (struct text){ head, (size_t)(middle - head) };
	rows->middle = (struct text){ middle, (size_t)(tail - middle) };
	rows->tail = (struct text){ tail, (size_t)(out - tail) };
}

PER_SYNTAX void put_row(struct rows *rows, enum syntax syntax, const struct row *row)
{
	const struct text *dso = text_of(rows, &rows->dso, row->dso ?: UNKNOWN_NAME);
	const struct text *status = status_text(rows, row->status);
	const char *name = row->code.symbol ?: UNKNOWN_NAME;
	size_t length = strlen(name);
	/* There are too many symbols to keep a text for each, and nearly all need none. */
	const struct text *symbol =
		is_plain(name, length) ? NULL : text_of(rows, &rows->symbol, name);

	if (row->depth == 0)
		begin_sample(rows, syntax, row);
	MUST(vector_reserve(&rows->output, ROW_OVERHEAD + dso->size +
						   (symbol ? symbol->size : length) +
						   rows->tail.size));
	char *out = put_text(rows->output.items + rows->output.count, &rows->head);

	out = put_text(put_decimal(out, row->depth), &rows->middle);
	out = put_address(out, syntax, true, row->code.address);
	out = put_text(PUT_KEY(out, syntax, "dso"), dso);
	out = PUT_KEY(out, syntax, "symbol");
	if (symbol)
		out = put_text(out, symbol);
	else
		out = PUT_QUOTE(mempcpy(PUT_QUOTE(out, syntax), name, length), syntax);
	out = put_offset(PUT_KEY(out, syntax, "offset"), syntax, &row->code);
	out = put_address(PUT_KEY(out, syntax, "addr"), syntax, row->has_addr, row->addr);
	out = put_text(PUT_KEY(out, syntax, "status"), status);
	rows->output.count = (size_t)(put_text(out, &rows->tail) - rows->output.items);
}

static void drain(struct rows *rows, size_t flush_size)
{
	for (const struct row *row = rows->queue; row < rows->queue + rows->queued; row++)
		if (rows->texts.syntax == TSV)
			put_row(rows, TSV, row);
		else
			put_row(rows, JSON, row);
	rows->queued = 0;
	if (rows->output.count >= flush_size) {
		fwrite(rows->output.items, 1, rows->output.count, rows->options.stream);
		rows->output.count = 0;
	}
}

/* Most names end within the next cache line. A prefetch of a bad address does no harm. */
static inline void prefetch_name(const char *name)
{
	__builtin_prefetch(name);
	__builtin_prefetch((const void *)((uintptr_t)name + 32));
}

static struct location location_of(const struct symrig_frame *frame)
{
	return (struct location){ frame->ip, frame->offset, frame->symbol };
}

static struct symrig_error *note_sample(struct rows *rows, struct symrig_recording *recording,
					const struct symrig_sample *sample, struct row *row)
{
	const struct symrig_frame *data = NULL;

	if (rows->options.data_addresses)
		TRY(symrig_recording_data(recording, &data));
	row->has_data = data;
	row->data = data ? location_of(data) : (struct location){ 0 };
	row->number = sample->number;
	row->time = sample->time;
	row->period = sample->period;
	row->pid = sample->pid;
	row->tid = sample->tid;
	row->comm = sample->comm;
	row->event = sample->event;
	return NULL;
}

static struct symrig_error *rows_add(void *self, struct symrig_recording *recording,
				     const struct symrig_sample *sample)
{
	struct rows *rows = self;

	TRY(note_sample(rows, recording, sample, &rows->queue[rows->queued]));
	for (size_t depth = 0; depth < sample->frame_count; depth++) {
		struct row *row = &rows->queue[rows->queued];
		const struct symrig_frame *frame;

		TRY(symrig_recording_frame(recording, depth, &frame));
		prefetch_name(frame->symbol);
		row->depth = depth;
		row->code = location_of(frame);
		row->dso = frame->dso;
		row->addr = frame->addr;
		row->has_addr = frame->has_addr;
		row->status = frame->status;
		if (++rows->queued == QUEUE_SIZE)
			drain(rows, FLUSH_SIZE);
	}
	return NULL;
}

static struct rows *rows_create(const struct format_options *options, enum syntax syntax)
{
	struct rows *rows = must_calloc(1, sizeof(*rows));

	rows->options = *options;
	rows->texts.syntax = syntax;
	return rows;
}

static void rows_finish(void *self)
{
	AUTO_FREE struct rows *rows = self;

	drain(rows, 1);
	texts_deinit(&rows->texts);
	vector_deinit(&rows->statuses);
	vector_deinit(&rows->shared_bytes);
	vector_deinit(&rows->output);
}

static void *tsv_create(const struct format_options *options)
{
	fprintf(options->stream,
		"sample\tdepth\ttime\tpid\ttid\tip\tdso\tsymbol\toffset\taddr\tstatus\tcomm\tevent"
		"\t"
		"period%s\n",
		options->data_addresses ? "\tdata_addr\tdata_symbol\tdata_offset" : "");
	return rows_create(options, TSV);
}

static void *json_create(const struct format_options *options)
{
	return rows_create(options, JSON);
}

const struct output_format tsv_format = {
	.name = "tsv",
	.has_rows = true,
	.needs_callers = true,
	.create = tsv_create,
	.add = rows_add,
	.finish = rows_finish,
};

const struct output_format json_format = {
	.name = "json",
	.has_rows = true,
	.needs_callers = true,
	.create = json_create,
	.add = rows_add,
	.finish = rows_finish,
};
