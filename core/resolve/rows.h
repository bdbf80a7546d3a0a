/*
 * Names many frames at a time. A lookup on its own waits for one cache miss after another, so the
 * usual frames are queued, and each step of the lookup is then taken for all of them.
 */
#pragma once

#include "core/resolve/recent.h"
#include "core/resolve/row.h"
#include "core/resolve/windows.h"

enum {
	MOST_QUEUED = 128
};

struct queued_sample {
	uint32_t row;
	enum cpu_mode mode;
};

struct queued_frame {
	const struct binding *binding;
	struct symbol_probe probe;
	const struct symbol *symbol;
	uint64_t address;
	struct queued_sample sample;
	uint32_t row;
	enum cpu_mode mode;
	bool is_return_address;
};

/* Set the first two. The functions leave a lack of memory in the resolver's store. */
struct row_queue {
	struct recent_frames *recent;
	struct windows windows;
	struct queued_sample sample; /* the latest */
	/* These wait for the kernel's symbols, while those of programs are loaded. */
	VECTOR(struct queued_frame) waiting;
	size_t count;
	struct queued_frame items[MOST_QUEUED];
};

/* Appends the sample's rows. Some are not filled in until row_queue_finish(). */
void row_queue_add(struct row_queue *queue, const struct record *record, uint64_t number,
		   bool with_data, row_list *rows);
/* Call it before the timeline takes the record. */
void row_queue_expect(struct row_queue *queue, const struct record *record, row_list *rows);
/* Call it before the rows are read. It leaves nothing to free. */
void row_queue_finish(struct row_queue *queue, row_list *rows);
