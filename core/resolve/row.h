/* A recording as a flat list: each sample, its data address if that is wanted, and its frames. */
#pragma once

#include "base/vector.h"
#include "core/symrig.h"

struct sample_row {
	uint64_t number, time, period;
	int32_t pid, tid;
	const char *comm, *event;
};

/* The fields are those of a struct symrig_frame. */
struct frame_row {
	uint64_t ip, offset, addr;
	const char *symbol, *dso, *file;
	uint32_t index, line;
};

/* One cache line. Its strings live as long as the recording. */
struct flat_row {
	union {
		struct sample_row sample;
		struct frame_row frame;
	};
	bool is_sample;
	bool has_data; /* the next row is the sample's data address */
	uint8_t status, role;
	bool has_addr;
	bool is_inlined; /* these come before their frame, innermost first */
};

typedef VECTOR(struct flat_row) row_list;

/* What a thread needs to name the batches of one recording. A zeroed one is ready. */
struct namer {
	row_list rows;
	struct address_window *windows; /* a cache, which is slow if two CPUs write to it */
};

static inline void namer_deinit(struct namer *namer)
{
	vector_deinit(&namer->rows);
	free(TAKE(namer->windows));
}
