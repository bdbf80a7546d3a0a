/* Undoes `perf record -z`: the payloads of a file's compressed records are one zstd stream. */
#pragma once

#include "base/error.h"
#include "core/recording/window.h"

/* A zeroed one is ready. */
struct inflater {
	struct ZSTD_DCtx_s *context;
	struct cursor input;
	bool has_more; /* output is to be had without more input */
	uint64_t total_input;
};

void inflater_deinit(struct inflater *inflater);
/* The record's bytes must stay as they are while `has_more` is set. */
MUST_USE struct symrig_error *inflater_feed(struct inflater *inflater,
					    const struct raw_record *compressed);
/* Adds up to WINDOW_STEP bytes to the window. */
MUST_USE struct symrig_error *inflater_run(struct inflater *inflater, struct window *output);
