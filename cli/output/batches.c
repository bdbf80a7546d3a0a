#include "cli/output/batches.h"

#include <errno.h>
#include <unistd.h>

static void *consume_batches(void *self)
{
	struct batches *batches = self;

	for (;;) {
		TEMP_FAILURE_RETRY(sem_wait(&batches->filled));
		const row_list rows = batches->passed;

		if (!rows.count)
			return NULL;
		batches->consume(batches->context, &rows);
		sem_post(&batches->consumed);
	}
}

/* An empty batch ends the thread. */
static void hand_over(struct batches *batches)
{
	row_list spare = batches->passed;

	TEMP_FAILURE_RETRY(sem_wait(&batches->consumed));
	batches->passed = batches->filling;
	batches->filling = spare;
	sem_post(&batches->filled);
}

void batches_init(struct batches *batches, batch_consumer *consume, void *context)
{
	*batches = (struct batches){ .consume = consume, .context = context };
	sem_init(&batches->filled, 0, 0);
	sem_init(&batches->consumed, 0, 1);
}

void batches_deinit(struct batches *batches)
{
	SCOPED(vector_deinit) row_list last = batches->filling;

	batches->filling = (row_list){ 0 };
	if (batches->is_running) {
		hand_over(batches);
		pthread_join(batches->thread, NULL);
	}
	batches->consume(batches->context, &last);
	sem_destroy(&batches->filled);
	sem_destroy(&batches->consumed);
	vector_deinit(&batches->filling);
}

void batches_pass(struct batches *batches)
{
	if (!batches->is_running)
		batches->is_running =
			!pthread_create(&batches->thread, NULL, consume_batches, batches);
	if (batches->is_running)
		hand_over(batches);
	else
		batches->consume(batches->context, &batches->filling);
	batches->filling.count = 0;
}
