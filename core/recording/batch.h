/* Consecutive records of a recording, which one thread may use while another reads on. */
#pragma once

#include "base/vector.h"
#include "core/recording/record.h"

typedef VECTOR(struct sample_frame) frame_list;
typedef VECTOR(uint8_t *) block_list;

/* A zeroed one is empty. Its records last until it, or a later batch, is emptied. */
struct record_batch {
	VECTOR(struct record) records;
	frame_list frames; /* of all its samples */
	block_list spent;  /* stored records that no later batch points into */
};

static inline void record_batch_clear(struct record_batch *batch)
{
	vector_each(block, &batch->spent)
		free(*block);
	batch->records.count = batch->frames.count = batch->spent.count = 0;
}

static inline void record_batch_deinit(struct record_batch *batch)
{
	record_batch_clear(batch);
	vector_deinit(&batch->records);
	vector_deinit(&batch->frames);
	vector_deinit(&batch->spent);
}
