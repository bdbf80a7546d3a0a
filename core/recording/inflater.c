#include "core/recording/inflater.h"

#ifdef HAVE_ZSTD
#include <zstd.h>
#endif

struct symrig_error *inflater_feed(struct inflater *inflater, const struct raw_record *compressed)
{
	struct cursor body = raw_record_body(compressed);
	/* COMPRESSED2 is padded, so it says how much of it counts. */
	uint64_t size = compressed->type == TYPE_COMPRESSED2 ? cursor_u64(&body) : body.left;

	inflater->input = cursor_split(&body, size);
	if (body.overrun)
		return error_create(ERROR_INVALID, "the compressed data doesn't fit its record");
	inflater->total_input += size;
	inflater->has_more = size > 0;
	return NULL;
}

#ifdef HAVE_ZSTD

void inflater_deinit(struct inflater *inflater)
{
	ZSTD_freeDCtx(inflater->context);
}

struct symrig_error *inflater_run(struct inflater *inflater, struct window *output)
{
	ZSTD_inBuffer in = { inflater->input.at, inflater->input.left, 0 };
	ZSTD_outBuffer out = { window_extend(output, WINDOW_STEP), WINDOW_STEP, 0 };

	TRY_ALLOC(out.dst);
	if (!inflater->context)
		TRY_ALLOC(inflater->context = ZSTD_createDCtx());
	size_t result = ZSTD_decompressStream(inflater->context, &out, &in);

	window_shrink(output, out.size - out.pos);
	if (ZSTD_isError(result))
		return error_create(ERROR_INVALID, "cannot decompress: %s",
				    ZSTD_getErrorName(result));
	cursor_take(&inflater->input, in.pos);
	inflater->has_more = inflater->input.left || out.pos == out.size;
	return NULL;
}

#else

void inflater_deinit(struct inflater *inflater)
{
	(void)inflater;
}

struct symrig_error *inflater_run(struct inflater *inflater, struct window *output)
{
	(void)inflater;
	(void)output;
	return error_create(ERROR_UNSUPPORTED,
			    "the recording is compressed, and this build lacks zstd (libzstd-dev)");
}

#endif
