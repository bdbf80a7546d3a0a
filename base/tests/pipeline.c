#include "base/process/pipeline.h"

#include "base/tests/support/suite.h"

enum {
	LAST_BATCH = 500
};

struct line {
	size_t ending_stage;
	size_t batches[MOST_STAGES]; /* by thread */
	size_t seen[MOST_STAGES];    /* by stage */
	bool is_disordered[MOST_STAGES];
};

static bool take(struct line *line, size_t stage, size_t thread)
{
	if (!stage)
		line->batches[thread] = line->seen[0];
	line->is_disordered[stage] |= line->batches[thread] != line->seen[stage]++;
	return stage != line->ending_stage || line->batches[thread] != LAST_BATCH;
}

static bool first(void *line, size_t thread)
{
	return take(line, 0, thread);
}

static bool second(void *line, size_t thread)
{
	return take(line, 1, thread);
}

static bool third(void *line, size_t thread)
{
	return take(line, 2, thread);
}

START_TEST(batches_come_in_order_up_to_the_last)
{
	static pipeline_stage *const stages[] = { first, second, third };

	for (size_t threads = 1; threads <= MOST_STAGES; threads++) {
		for (size_t ending = 0; ending < MOST_STAGES; ending++) {
			struct line line = { .ending_stage = ending };

			pipeline_run(stages, threads, &line);
			for (size_t stage = 0; stage < MOST_STAGES; stage++) {
				ck_assert(!line.is_disordered[stage]);
				ck_assert_uint_ge(line.seen[stage], LAST_BATCH + 1);
				/* An earlier stage may have run ahead. */
				ck_assert_uint_le(line.seen[stage],
						  LAST_BATCH + 1 + (stage < ending ? threads : 0));
			}
		}
	}
}
END_TEST

TEST_SUITE("pipeline", batches_come_in_order_up_to_the_last)
