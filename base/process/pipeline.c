#include "base/process/pipeline.h"

#include <errno.h>
#include <pthread.h>
#include <sched.h>
#include <semaphore.h>
#include <unistd.h>

/* Most waits are shorter than it takes to wake a sleeping CPU. */
#define TRIES_BEFORE_SLEEP 200

struct pipeline {
	pipeline_stage *const *stages;
	void *context;
	size_t thread_count;
	bool has_ended[MOST_STAGES];
	struct carrier {
		struct pipeline *pipeline;
		pthread_t thread;
		sem_t turns[MOST_STAGES];
	} carriers[MOST_STAGES];
};

static void await_turn(sem_t *turn)
{
	for (int i = 0; i < TRIES_BEFORE_SLEEP; i++) {
		if (sem_trywait(turn) == 0)
			return;
		sched_yield();
	}
	TEMP_FAILURE_RETRY(sem_wait(turn));
}

static void *carry(void *self)
{
	struct carrier *carrier = self;
	struct pipeline *pipeline = carrier->pipeline;
	size_t number = (size_t)(carrier - pipeline->carriers);

	for (bool is_wanted = true; is_wanted;) {
		for (size_t stage = 0; stage < MOST_STAGES; stage++) {
			await_turn(&carrier->turns[stage]);
			is_wanted &= !pipeline->has_ended[stage];
			pipeline->has_ended[stage] =
				!is_wanted || !pipeline->stages[stage](pipeline->context, number);
			sem_post(&pipeline->carriers[(number + 1) % pipeline->thread_count]
					  .turns[stage]);
		}
	}
	return NULL;
}

void pipeline_run(pipeline_stage *const *stages, size_t threads, void *context)
{
	struct pipeline pipeline = { stages, context, .thread_count = 1 };

	for (size_t i = 0; i < MOST_STAGES; i++) {
		pipeline.carriers[i].pipeline = &pipeline;
		for (size_t stage = 0; stage < MOST_STAGES; stage++)
			sem_init(&pipeline.carriers[i].turns[stage], 0, i == 0);
	}
	/* If a thread can't start, the others do its share. */
	for (struct carrier *next = &pipeline.carriers[1];
	     pipeline.thread_count < threads && !pthread_create(&next->thread, NULL, carry, next);
	     next++)
		pipeline.thread_count++;
	carry(pipeline.carriers);
	for (size_t i = 1; i < pipeline.thread_count; i++)
		pthread_join(pipeline.carriers[i].thread, NULL);
	for (size_t i = 0; i < MOST_STAGES; i++)
		for (size_t stage = 0; stage < MOST_STAGES; stage++)
			sem_destroy(&pipeline.carriers[i].turns[stage]);
}
