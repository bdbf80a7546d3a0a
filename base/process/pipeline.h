/*
 * Takes a series of batches through a series of stages, on several threads. A thread carries its
 * batch through every stage, so the batch stays in one CPU's cache and the work is shared evenly.
 * A stage takes one batch at a time, in their order, and so needs no lock of its own.
 */
#pragma once

#include "base/macros.h"

enum {
	MOST_STAGES = 3
};

/* Returns false if this batch is to be the last. It still goes through the later stages. */
typedef bool pipeline_stage(void *context, size_t thread);

/* `stages` has MOST_STAGES. `threads` is at most that many, and each needs a batch of its own. */
void pipeline_run(pipeline_stage *const *stages, size_t threads, void *context);
