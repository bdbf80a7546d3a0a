/* Hands batches to a second thread, one at a time and in order, while the caller fills the next. */
#pragma once

#include <pthread.h>
#include <semaphore.h>
#include <stdbool.h>

/* Only `consume` and `context` have to be set. */
struct relay {
	void (*consume)(void *context, void *batch);
	void *context;
	void *batch;
	bool is_running;
	pthread_t thread;
	sem_t filled, consumed;
};

/* Returns once the batch before this one is consumed. If no thread can start, it does the work. */
void relay_pass(struct relay *relay, void *batch);
/* Returns once every batch is consumed. */
void relay_finish(struct relay *relay);
