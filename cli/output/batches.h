/* A double buffer: a second thread formats one batch of rows while the caller fills the other. */
#pragma once

#include <pthread.h>
#include <semaphore.h>

#include "core/inspect.h"

typedef void batch_consumer(void *context, const row_list *rows);

struct batches {
	row_list filling;
	row_list passed; /* which the second thread may be reading */

	batch_consumer *consume;
	void *context;
	bool is_running;
	pthread_t thread;
	sem_t filled, consumed;
};

void batches_init(struct batches *batches, batch_consumer *consume, void *context);
/* Returns once every row is consumed, also those of `filling`. */
void batches_deinit(struct batches *batches);
/* Passes `filling` on, and leaves it empty. If no thread can start, it does the work itself. */
void batches_pass(struct batches *batches);
