#include "fuzz/support/rows.h"

static bool is_same(const char *a, const char *b)
{
	return a && b ? text_is(a, b) : a == b;
}

static bool agrees(const struct flat_row *row, const struct symrig_frame *frame)
{
	const struct frame_row *own = &row->frame;

	return frame && own->ip == frame->ip && row->status == frame->status &&
	       row->role == frame->role && own->index == frame->index &&
	       is_same(own->dso, frame->dso) && is_same(own->symbol, frame->symbol) &&
	       (!own->symbol || own->offset == frame->offset) && row->has_addr == frame->has_addr &&
	       (!row->has_addr || own->addr == frame->addr) && is_same(own->file, frame->file) &&
	       own->line == frame->line && row->is_inlined == !!frame->inline_level;
}

static bool next_agrees(struct symrig_recording *recording, const struct flat_row *row)
{
	const struct symrig_sample *sample = NULL;
	const struct symrig_frame *frame = NULL;

	if (row->is_sample) {
		error_destroy(symrig_recording_next(recording, &sample));
		return sample && sample->number == row->sample.number &&
		       is_same(sample->comm, row->sample.comm);
	}
	error_destroy(row->role == SYMRIG_ROLE_DATA
			      ? symrig_recording_data(recording, &frame)
			      : symrig_recording_next_frame(recording, &frame));
	return agrees(row, frame);
}

bool rows_agree_with_frames(const struct symrig_options *options)
{
	OWNED(symrig_recording_close) struct symrig_recording *in_rows = NULL, *in_frames = NULL;
	SCOPED(record_batch_deinit) struct record_batch batch = { 0 };
	SCOPED(namer_deinit) struct namer namer = { 0 };

	error_destroy(symrig_recording_open(options, &in_rows)
			      ?: symrig_recording_open(options, &in_frames));
	while (in_frames) {
		error_destroy(symrig_recording_read_batch(in_rows, &batch));
		OWNED(error_destroy)
		struct symrig_error *error =
			symrig_recording_name_batch(in_rows, &batch, true, &namer);

		vector_each(row, &namer.rows)
			if (!next_agrees(in_frames, row))
				return false;
		if (error || !batch.records.count)
			break;
	}
	return true;
}
