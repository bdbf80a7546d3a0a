#include "regress/output/relay.h"

#include <errno.h>
#include <unistd.h>

static void *consume_batches(void *self)
{
	struct relay *relay = self;

	for (;;) {
		TEMP_FAILURE_RETRY(sem_wait(&relay->filled));
		if (!relay->batch)
			return NULL;
		relay->consume(relay->context, relay->batch);
		sem_post(&relay->consumed);
	}
}

static bool start(struct relay *relay)
{
	sem_init(&relay->filled, 0, 0);
	sem_init(&relay->consumed, 0, 1);
	relay->is_running = pthread_create(&relay->thread, NULL, consume_batches, relay) == 0;
	return relay->is_running;
}

void relay_pass(struct relay *relay, void *batch)
{
	if (!relay->is_running && !start(relay)) {
		relay->consume(relay->context, batch);
		return;
	}
	TEMP_FAILURE_RETRY(sem_wait(&relay->consumed));
	relay->batch = batch;
	sem_post(&relay->filled);
}

void relay_finish(struct relay *relay)
{
	if (!relay->is_running)
		return;
	relay_pass(relay, NULL);
	pthread_join(relay->thread, NULL);
	sem_destroy(&relay->filled);
	sem_destroy(&relay->consumed);
	relay->is_running = false;
}
