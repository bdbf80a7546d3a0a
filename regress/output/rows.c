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
#define COPY_STEP 64

enum syntax {
	TSV,
	JSON,
};

/* Bytes that are ready to be printed. COPY_STEP more may be read after them. */
struct text {
	const char *bytes;
	size_t size;
};

/* What all rows of a sample share: before the depth, before the ip, and after the status. */
struct sample_texts {
	struct text head, middle, tail;
};

/* A column that mostly repeats the row above. */
struct last_name {
	const char *name;
	const struct text *text;
};

struct rows {
	struct format_options options;
	enum syntax syntax;
	struct table texts; /* by the address of the name */
	struct last_name comm, event, dso;
	VECTOR(const struct text *) statuses;
	struct arena arena;
	VECTOR(char) output;
	VECTOR(char) shared; /* holds the sample_texts */
};

/* Inlining gives each syntax its own copy, with the punctuation built in. */
#define PER_SYNTAX static inline __attribute__((always_inline))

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
	struct text *text =
		MUST(arena_alloc(&rows->arena, sizeof(*text) + escaped.size + COPY_STEP));

	*text = (struct text){ memcpy(text + 1, escaped.data, escaped.size), escaped.size };
	MUST(table_put(&rows->texts, (uintptr_t)name, text));
	return text;
}

static inline const struct text *text_of(struct rows *rows, const char *name)
{
	return table_get(&rows->texts, (uintptr_t)name) ?: prepare_text(rows, name);
}

static inline const struct text *repeated_text(struct rows *rows, struct last_name *last,
					       const char *name)
{
	if (last->name != name || !last->text)
		*last = (struct last_name){ name, text_of(rows, name) };
	return last->text;
}

static inline const struct text *status_text(struct rows *rows, enum symrig_status status)
{
	while (rows->statuses.count <= status)
		vector_add(&rows->statuses,
			   text_of(rows,
				   symrig_status_name((enum symrig_status)rows->statuses.count)));
	return rows->statuses.items[status];
}

/* A copy of a fixed size is a few instructions, where an exact one is a call and a bad guess. */
static inline char *put_text(char *out, const struct text *text)
{
	size_t size = text->size;

	if (size > COPY_STEP)
		return mempcpy(out, text->bytes, size);
	return (char *)memcpy(out, text->bytes, COPY_STEP) + size;
}

/* In JSON it is a string, since few readers keep 64 bits of a number. */
PER_SYNTAX char *put_address(char *out, enum syntax syntax, bool is_known, uint64_t value)
{
	if (!is_known)
		return PUT_EITHER(out, syntax, "-", "null");
	out = put_hex(PUT_EITHER(out, syntax, "", "\""), value);
	return PUT_EITHER(out, syntax, "", "\"");
}

PER_SYNTAX char *put_offset(char *out, enum syntax syntax, const struct symrig_frame *frame)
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

static struct text text_between(const char *start, const char *end)
{
	return (struct text){ start, (size_t)(end - start) };
}

PER_SYNTAX struct sample_texts prepare_sample(struct rows *rows, enum syntax syntax,
					      const struct symrig_sample *sample,
					      const struct symrig_frame *data)
{
	const struct text *comm = repeated_text(rows, &rows->comm, sample->comm);
	const struct text *event = repeated_text(rows, &rows->event, sample->event);
	const struct text *data_symbol =
		rows->options.data_addresses
			? text_of(rows, data ? data->symbol ?: UNKNOWN_NAME : NULL)
			: NULL;

	MUST(vector_reserve(&rows->shared, ROW_OVERHEAD + comm->size + event->size +
						   (data_symbol ? data_symbol->size : 0)));
	char *head = rows->shared.items, *out = PUT_EITHER(head, syntax, "", "{\"sample\":");
	char *middle = PUT_KEY(put_decimal(out, sample->number), syntax, "depth");

	out = put_decimal(PUT_KEY(middle, syntax, "time"), sample->time);
	out = put_signed(PUT_KEY(out, syntax, "pid"), sample->pid);
	out = put_signed(PUT_KEY(out, syntax, "tid"), sample->tid);
	char *tail = PUT_KEY(out, syntax, "ip");

	out = put_text(PUT_KEY(tail, syntax, "comm"), comm);
	out = put_text(PUT_KEY(out, syntax, "event"), event);
	out = put_decimal(PUT_KEY(out, syntax, "period"), sample->period);
	if (data_symbol)
		out = put_data(out, syntax, data, data_symbol);
	out = PUT_EITHER(out, syntax, "\n", "}\n");
	return (struct sample_texts){ text_between(head, middle), text_between(middle, tail),
				      text_between(tail, out) };
}

PER_SYNTAX void add_row(struct rows *rows, enum syntax syntax, const struct sample_texts *shared,
			size_t depth, const struct symrig_frame *frame)
{
	const struct text *dso = repeated_text(rows, &rows->dso, frame->dso ?: UNKNOWN_NAME);
	const struct text *symbol = text_of(rows, frame->symbol ?: UNKNOWN_NAME);
	const struct text *status = status_text(rows, frame->status);

	MUST(vector_reserve(&rows->output,
			    ROW_OVERHEAD + dso->size + symbol->size + shared->tail.size));
	char *out = put_text(rows->output.items + rows->output.count, &shared->head);

	out = put_text(put_decimal(out, depth), &shared->middle);
	out = put_address(out, syntax, true, frame->ip);
	out = put_text(PUT_KEY(out, syntax, "dso"), dso);
	out = put_text(PUT_KEY(out, syntax, "symbol"), symbol);
	out = put_offset(PUT_KEY(out, syntax, "offset"), syntax, frame);
	out = put_address(PUT_KEY(out, syntax, "addr"), syntax, frame->has_addr, frame->addr);
	out = put_text(PUT_KEY(out, syntax, "status"), status);
	rows->output.count = (size_t)(put_text(out, &shared->tail) - rows->output.items);
}

static void flush(struct rows *rows)
{
	if (rows->output.count)
		fwrite(rows->output.items, 1, rows->output.count, rows->options.stream);
	rows->output.count = 0;
}

PER_SYNTAX struct symrig_error *add_rows(struct rows *rows, enum syntax syntax,
					 struct symrig_recording *recording,
					 const struct symrig_sample *sample)
{
	const struct symrig_frame *frame = NULL;

	if (rows->options.data_addresses)
		TRY(symrig_recording_data(recording, &frame));
	struct sample_texts shared = prepare_sample(rows, syntax, sample, frame);

	for (size_t depth = 0; depth < sample->frame_count; depth++) {
		TRY(symrig_recording_frame(recording, depth, &frame));
		add_row(rows, syntax, &shared, depth, frame);
		if (rows->output.count >= FLUSH_SIZE)
			flush(rows);
	}
	return NULL;
}

static struct symrig_error *tsv_add(void *self, struct symrig_recording *recording,
				    const struct symrig_sample *sample)
{
	return add_rows(self, TSV, recording, sample);
}

static struct symrig_error *json_add(void *self, struct symrig_recording *recording,
				     const struct symrig_sample *sample)
{
	return add_rows(self, JSON, recording, sample);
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
	vector_deinit(&rows->statuses);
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
