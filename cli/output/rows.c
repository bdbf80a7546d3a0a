/* One row per frame, as TSV or as JSON Lines. The two differ only in their punctuation. */
#include "base/tools/alloc.h"
#include "cli/output/digits.h"
#include "cli/output/format.h"
#include "cli/output/texts.h"

#define PREFETCH_DISTANCE 16
#define FLUSH_SIZE ((size_t)64 << 10)
/* More than all of a row's numbers and punctuation, and what is scribbled past them. */
#define ROW_OVERHEAD 1024
#define LONGEST_ESCAPE 6 /* of one byte */

struct printer {
	struct format_options options;
	struct texts texts;
	VECTOR(struct text) statuses;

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

static inline struct text status_text(struct printer *printer, enum symrig_status status)
{
	while (printer->statuses.count <= status) {
		const char *name = symrig_status_name((enum symrig_status)printer->statuses.count);

		vector_add(&printer->statuses, texts_get(&printer->texts, name));
	}
	return printer->statuses.items[status];
}

/* Whether a row has a value is hard to guess, so this writes both, and `end` is of the value. */
PER_SYNTAX char *keep_if(char *out, enum syntax syntax, bool is_known, char *end)
{
	char spare[sizeof("null")];
	char *nothing_end = PUT_NOTHING(is_known ? spare : out, syntax);

	return is_known ? end : nothing_end;
}

/* In JSON it is a string, since few readers keep 64 bits of a number. */
PER_SYNTAX char *put_address(char *out, enum syntax syntax, bool is_known, uint64_t value)
{
	return keep_if(out, syntax, is_known,
		       PUT_QUOTE(put_hex(PUT_QUOTE(out, syntax), value), syntax));
}

PER_SYNTAX char *put_offset(char *out, enum syntax syntax, const struct frame_row *frame)
{
	char *digits = PUT_EITHER(out, syntax, "0x", "\"0x");

	return keep_if(out, syntax, frame->symbol,
		       PUT_QUOTE(put_hex(digits, frame->offset), syntax));
}

/* There are too many symbols to keep a text for each, and nearly all need none. */
PER_SYNTAX char *put_symbol(char *out, enum syntax syntax, struct texts *texts, const char *name,
			    size_t length)
{
	char *end = put_if_plain(PUT_QUOTE(out, syntax), name, length);

	return end ? PUT_QUOTE(end, syntax) : put_text(out, texts_get(texts, name));
}

/* `data` is NULL if the sample has none. */
static char *put_data(char *out, enum syntax syntax, const struct frame_row *data,
		      struct text symbol)
{
	out = put_address(PUT_KEY(out, syntax, "data_addr"), syntax, data, data ? data->ip : 0);
	out = put_text(PUT_KEY(out, syntax, "data_symbol"), symbol);
	out = PUT_KEY(out, syntax, "data_offset");
	return data ? put_offset(out, syntax, data) : PUT_NOTHING(out, syntax);
}

PER_SYNTAX void begin_sample(struct printer *printer, enum syntax syntax,
			     const struct sample_row *row, const struct frame_row *place)
{
	struct text comm = texts_get(&printer->texts, row->comm);
	struct text event = texts_get(&printer->texts, row->event);
	struct text data = texts_get(&printer->texts, place ? place->symbol ?: UNKNOWN_NAME : NULL);

	MUST(vector_reserve(&printer->shared_bytes,
			    ROW_OVERHEAD + comm.size + event.size + data.size));
	char *head = printer->shared_bytes.items,
	     *out = PUT_EITHER(head, syntax, "", "{\"sample\":");
	char *middle = PUT_KEY(put_decimal(out, row->number), syntax, "depth");

	out = put_decimal(PUT_KEY(middle, syntax, "time"), row->time);
	out = put_signed(PUT_KEY(out, syntax, "pid"), row->pid);
	out = put_signed(PUT_KEY(out, syntax, "tid"), row->tid);
	char *tail = PUT_KEY(out, syntax, "ip");

	out = put_text(PUT_KEY(tail, syntax, "comm"), comm);
	out = put_text(PUT_KEY(out, syntax, "event"), event);
	out = put_decimal(PUT_KEY(out, syntax, "period"), row->period);
	if (printer->options.data_addresses)
		out = put_data(out, syntax, place, data);
	printer->head = (struct text){ head, (size_t)(middle - head) };
	printer->middle = (struct text){ middle, (size_t)(tail - middle) };
	printer->tail = (struct text){ tail, (size_t)(out - tail) };
}

PER_SYNTAX char *put_source(char *out, enum syntax syntax, const struct frame_row *row,
			    struct text file)
{
	out = PUT_KEY(put_text(PUT_KEY(out, syntax, "file"), file), syntax, "line");
	return row->file ? put_decimal(out, row->line) : PUT_NOTHING(out, syntax);
}

PER_SYNTAX void put_row(struct printer *printer, enum syntax syntax, const struct flat_row *item)
{
	const struct frame_row *row = &item->frame;
	struct text dso = texts_get(&printer->texts, row->dso ?: UNKNOWN_NAME);
	struct text status = status_text(printer, item->status);
	const char *name = row->symbol ?: UNKNOWN_NAME;
	size_t length = strlen(name);
	bool has_lines = printer->options.source_lines;
	struct text file = has_lines ? texts_get(&printer->texts, row->file) : (struct text){ 0 };

	MUST(vector_reserve(&printer->output, ROW_OVERHEAD + dso.size + LONGEST_ESCAPE * length +
						      file.size + printer->tail.size));
	char *out = put_text(printer->output.items + printer->output.count, printer->head);

	out = put_text(put_decimal(out, row->index), printer->middle);
	out = put_address(out, syntax, true, row->ip);
	out = put_text(PUT_KEY(out, syntax, "dso"), dso);
	out = put_symbol(PUT_KEY(out, syntax, "symbol"), syntax, &printer->texts, name, length);
	out = put_offset(PUT_KEY(out, syntax, "offset"), syntax, row);
	out = put_address(PUT_KEY(out, syntax, "addr"), syntax, item->has_addr, row->addr);
	out = put_text(PUT_KEY(out, syntax, "status"), status);
	out = put_text(out, printer->tail);
	if (printer->options.inlines) {
		out = PUT_KEY(out, syntax, "inlined");
		*out++ = item->is_inlined ? '1' : '0';
	}
	if (has_lines)
		out = put_source(out, syntax, row, file);
	if (printer->options.branches) {
		out = PUT_QUOTE(PUT_KEY(out, syntax, "role"), syntax);
		out = PUT_QUOTE(stpcpy(out, symrig_role_name(item->role)), syntax);
	}
	out = PUT_EITHER(out, syntax, "\n", "}\n");
	printer->output.count = (size_t)(out - printer->output.items);
}

/* Most names end within the next cache line. A prefetch of a bad address is slow every time. */
static inline void prefetch_name(const struct flat_row *row)
{
	const void *const choices[] = { row, row->frame.symbol };
	const char *name = choices[!row->is_sample & !!row->frame.symbol];

	__builtin_prefetch(name);
	__builtin_prefetch((const void *)((uintptr_t)name + 32));
}

static void flush(struct printer *printer)
{
	if (printer->output.count)
		fwrite(printer->output.items, 1, printer->output.count, printer->options.stream);
	printer->output.count = 0;
}

PER_SYNTAX void print_rows(struct printer *printer, enum syntax syntax, const row_list *rows)
{
	for (size_t i = 0; i < rows->count; i++) {
		const struct flat_row *row = &rows->items[i];

		if (i + PREFETCH_DISTANCE < rows->count)
			prefetch_name(row + PREFETCH_DISTANCE);
		if (!row->is_sample) {
			put_row(printer, syntax, row);
			continue;
		}
		if (printer->output.count >= FLUSH_SIZE)
			flush(printer);
		begin_sample(printer, syntax, &row->sample, row->has_data ? &row[1].frame : NULL);
		i += row->has_data;
	}
}

static void tsv_add(void *printer, const row_list *rows)
{
	print_rows(printer, TSV, rows);
}

static void json_add(void *printer, const row_list *rows)
{
	print_rows(printer, JSON, rows);
}

static struct printer *rows_create(const struct format_options *options, enum syntax syntax)
{
	struct printer *printer = format_alloc(sizeof(*printer));

	*printer = (struct printer){ .options = *options, .texts.syntax = syntax };
	return printer;
}

static void rows_finish(void *self)
{
	AUTO_FREE struct printer *printer = self;

	flush(printer);
	texts_deinit(&printer->texts);
	vector_deinit(&printer->statuses);
	vector_deinit(&printer->shared_bytes);
	vector_deinit(&printer->output);
}

static void *tsv_create(const struct format_options *options)
{
	fprintf(options->stream,
		"sample\tdepth\ttime\tpid\ttid\tip\tdso\tsymbol\toffset\taddr\tstatus"
		"\tcomm\tevent\tperiod%s%s%s%s\n",
		options->data_addresses ? "\tdata_addr\tdata_symbol\tdata_offset" : "",
		options->inlines ? "\tinlined" : "", options->source_lines ? "\tfile\tline" : "",
		options->branches ? "\trole" : "");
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
	.add = tsv_add,
	.finish = rows_finish,
};

const struct output_format json_format = {
	.name = "json",
	.has_rows = true,
	.needs_callers = true,
	.create = json_create,
	.add = json_add,
	.finish = rows_finish,
};
