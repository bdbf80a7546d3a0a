/* One row per frame, as TSV or as JSON Lines. The two differ only in their punctuation. */
#include <jansson.h>

#include "base/table.h"
#include "base/tools/alloc.h"
#include "base/tools/escape.h"
#include "regress/output/digits.h"
#include "regress/output/format.h"

#define FLUSH_SIZE ((size_t)64 << 10)
/* More than all of a row's numbers and punctuation, and what is scribbled past them. */
#define ROW_OVERHEAD 1024

enum syntax {
	TSV,
	JSON,
};

/* A name, ready to be printed. */
struct text {
	size_t size;
	char bytes[];
};

struct rows {
	struct format_options options;
	enum syntax syntax;
	struct table texts; /* by the address of the name */
	struct arena arena;
	VECTOR(char) output;
	VECTOR(char) shared; /* holds the pieces that all rows of a sample have */
};

struct piece {
	const char *bytes;
	size_t size;
};

/* What comes before the depth, between the depth and the ip, and after the status. */
struct sample_pieces {
	struct piece head, middle, tail;
};

#define PUT_LITERAL(out, literal) ((char *)mempcpy(out, literal, sizeof(literal) - 1))
#define PUT_EITHER(out, syntax, tsv, json) \
	((syntax) == TSV ? PUT_LITERAL(out, tsv) : PUT_LITERAL(out, json))
#define PUT_KEY(out, syntax, key) PUT_EITHER(out, syntax, "\t", ",\"" key "\":")

static void escape_json(struct buffer *out, const char *name)
{
	SCOPED(buffer_deinit) struct buffer readable = { 0 };
	json_t *string = json_string(name);

	/* JSON has no way to say bytes that are not UTF-8. */
	if (!string) {
		escape_text(&readable, name);
		string = MUST(json_string(buffer_text(&readable)));
	}
	AUTO_FREE char *json = MUST(json_dumps(string, JSON_ENCODE_ANY | JSON_ENSURE_ASCII));

	json_decref(string);
	buffer_puts(out, json);
}

static const struct text *prepare_text(struct rows *rows, const char *name)
{
	SCOPED(buffer_deinit) struct buffer escaped = { 0 };

	if (!name || (!*name && rows->syntax == TSV))
		buffer_puts(&escaped, rows->syntax == TSV ? "-" : "null");
	else
		(rows->syntax == TSV ? escape_text : escape_json)(&escaped, name);
	MUST(!escaped.failed);
	struct text *text = MUST(arena_alloc(&rows->arena, sizeof(*text) + escaped.size));

	text->size = escaped.size;
	memcpy(text->bytes, escaped.data, escaped.size);
	MUST(table_put(&rows->texts, (uintptr_t)name, text));
	return text;
}

static inline const struct text *text_of(struct rows *rows, const char *name)
{
	return table_get(&rows->texts, (uintptr_t)name) ?: prepare_text(rows, name);
}

static inline char *put_text(char *out, const struct text *text)
{
	return mempcpy(out, text->bytes, text->size);
}

static inline char *put_piece(char *out, struct piece piece)
{
	return mempcpy(out, piece.bytes, piece.size);
}

/* In JSON it is a string, since few readers keep 64 bits of a number. */
static inline char *put_address(char *out, enum syntax syntax, bool is_known, uint64_t value)
{
	if (!is_known)
		return PUT_EITHER(out, syntax, "-", "null");
	out = put_hex(PUT_EITHER(out, syntax, "", "\""), value);
	return PUT_EITHER(out, syntax, "", "\"");
}

static inline char *put_offset(char *out, enum syntax syntax, const struct symrig_frame *frame)
{
	if (!frame || !frame->symbol)
		return PUT_EITHER(out, syntax, "-", "null");
	out = put_hex(PUT_EITHER(out, syntax, "0x", "\"0x"), frame->offset);
	return PUT_EITHER(out, syntax, "", "\"");
}

static char *put_data(char *out, enum syntax syntax, const struct symrig_frame *data,
		      const struct text *symbol)
{
	out = put_address(PUT_KEY(out, syntax, "data_addr"), syntax, data, data ? data->ip : 0);
	out = put_text(PUT_KEY(out, syntax, "data_symbol"), symbol);
	return put_offset(PUT_KEY(out, syntax, "data_offset"), syntax, data);
}

static struct piece piece_between(const char *start, const char *end)
{
	return (struct piece){ start, (size_t)(end - start) };
}

static struct sample_pieces make_pieces(struct rows *rows, const struct symrig_sample *sample,
					const struct symrig_frame *data)
{
	const struct text *comm = text_of(rows, sample->comm),
			  *event = text_of(rows, sample->event);
	const struct text *data_symbol = text_of(rows, data ? data->symbol ?: UNKNOWN_NAME : NULL);
	enum syntax syntax = rows->syntax;

	MUST(vector_reserve(&rows->shared,
			    ROW_OVERHEAD + comm->size + event->size + data_symbol->size));
	char *head = rows->shared.items, *out = PUT_EITHER(head, syntax, "", "{\"sample\":");
	char *middle = PUT_KEY(put_decimal(out, sample->number), syntax, "depth");

	out = put_decimal(PUT_KEY(middle, syntax, "time"), sample->time);
	out = put_signed(PUT_KEY(out, syntax, "pid"), sample->pid);
	out = put_signed(PUT_KEY(out, syntax, "tid"), sample->tid);
	char *tail = PUT_KEY(out, syntax, "ip");

	out = put_text(PUT_KEY(tail, syntax, "comm"), comm);
	out = put_text(PUT_KEY(out, syntax, "event"), event);
	out = put_decimal(PUT_KEY(out, syntax, "period"), sample->period);
	if (rows->options.data_addresses)
		out = put_data(out, syntax, data, data_symbol);
	out = PUT_EITHER(out, syntax, "\n", "}\n");
	return (struct sample_pieces){ piece_between(head, middle), piece_between(middle, tail),
				       piece_between(tail, out) };
}

static void add_row(struct rows *rows, const struct sample_pieces *pieces, size_t depth,
		    const struct symrig_frame *frame)
{
	const struct text *dso = text_of(rows, frame->dso ?: UNKNOWN_NAME);
	const struct text *symbol = text_of(rows, frame->symbol ?: UNKNOWN_NAME);
	const struct text *status = text_of(rows, symrig_status_name(frame->status));
	enum syntax syntax = rows->syntax;

	MUST(vector_reserve(&rows->output,
			    ROW_OVERHEAD + dso->size + symbol->size + pieces->tail.size));
	char *out = put_piece(rows->output.items + rows->output.count, pieces->head);

	out = put_piece(put_decimal(out, depth), pieces->middle);
	out = put_address(out, syntax, true, frame->ip);
	out = put_text(PUT_KEY(out, syntax, "dso"), dso);
	out = put_text(PUT_KEY(out, syntax, "symbol"), symbol);
	out = put_offset(PUT_KEY(out, syntax, "offset"), syntax, frame);
	out = put_address(PUT_KEY(out, syntax, "addr"), syntax, frame->has_addr, frame->addr);
	out = put_text(PUT_KEY(out, syntax, "status"), status);
	rows->output.count = (size_t)(put_piece(out, pieces->tail) - rows->output.items);
}

static void flush(struct rows *rows)
{
	if (rows->output.count)
		fwrite(rows->output.items, 1, rows->output.count, rows->options.stream);
	rows->output.count = 0;
}

static struct symrig_error *rows_add(void *self, struct symrig_recording *recording,
				     const struct symrig_sample *sample)
{
	struct rows *rows = self;
	const struct symrig_frame *frame = NULL;

	if (rows->options.data_addresses)
		TRY(symrig_recording_data(recording, &frame));
	struct sample_pieces pieces = make_pieces(rows, sample, frame);

	for (size_t depth = 0; depth < sample->frame_count; depth++) {
		TRY(symrig_recording_frame(recording, depth, &frame));
		add_row(rows, &pieces, depth, frame);
		if (rows->output.count >= FLUSH_SIZE)
			flush(rows);
	}
	return NULL;
}

static struct rows *rows_create(const struct format_options *options, enum syntax syntax)
{
	struct rows *rows = must_calloc(1, sizeof(*rows));

	rows->options = *options;
	rows->syntax = syntax;
	return rows;
}

static void rows_finish(void *self)
{
	struct rows *rows = self;

	flush(rows);
	table_deinit(&rows->texts);
	arena_deinit(&rows->arena);
	vector_deinit(&rows->output);
	vector_deinit(&rows->shared);
	free(rows);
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

const struct output_format tsv_format = { "tsv", true, tsv_create, rows_add, rows_finish };
const struct output_format json_format = { "json", true, json_create, rows_add, rows_finish };
