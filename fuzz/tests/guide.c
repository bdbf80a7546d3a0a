#include "fuzz/hunt/guide.h"

#include "base/tests/support/suite.h"
#include "base/tools/alloc.h"
#include "fuzz/generate/generate.h"

enum {
	AIMS = 1000
};

static const struct tape blank;

static void learn(struct guide *guide, const uint8_t *map, double seconds, int times)
{
	while (times--)
		guide_learn(guide, &(struct traced_run){ &blank, 0, map, seconds });
}

static size_t aims_at(const struct guide *guide, size_t edge)
{
	struct random random = { 1 };
	size_t count = 0;

	for (int i = 0; i < AIMS; i++) {
		SCOPED(tape_deinit) struct tape tape = { 0 };

		count += guide_mutate(guide, &random, &tape) == edge;
	}
	return count;
}

START_TEST(a_rare_edge_is_aimed_at_most_until_that_has_been_tried_often)
{
	SCOPED(guide_deinit) struct guide guide;

	guide_init(&guide, 3);
	learn(&guide, (uint8_t[]){ 1, 1, 0 }, 1, 100);
	learn(&guide, (uint8_t[]){ 1, 0, 1 }, 1, 1);
	ck_assert_uint_gt(aims_at(&guide, 2), AIMS * 9 / 10);
	for (int i = 0; i < 100000; i++)
		ck_assert(!guide_learn(&guide,
				       &(struct traced_run){ .aim = 2, .map = (uint8_t[3]){ 1 } }));
	ck_assert_uint_lt(aims_at(&guide, 2), AIMS / 10);
}
END_TEST

START_TEST(a_slow_scenario_is_mutated_less)
{
	SCOPED(guide_deinit) struct guide guide;

	guide_init(&guide, 3);
	learn(&guide, (uint8_t[]){ 1, 1, 0 }, 1, 1);
	learn(&guide, (uint8_t[]){ 1, 0, 1 }, 0.02, 1);
	ck_assert_uint_gt(aims_at(&guide, 2), AIMS * 9 / 10);
}
END_TEST

/* A subject in which each edge takes all that the one before does, and something more. */
static const char *const steps[] = { "machine",	     "format=pipe",	"compress=",  "block=57",
				     "attr-size=96", "machine riscv64", "ref=_stext", "type=ool" };

/* With no guide the draws are as daring as mutations, so only the edges make the difference. */
static size_t climb(uint64_t seed, bool is_guided)
{
	SCOPED(guide_deinit) struct guide guide;
	struct random dice = { seed };

	guide_init(&guide, 1 + ARRAY_SIZE(steps));
	for (uint64_t number = 0; number < 3000; number++) {
		SCOPED(buffer_deinit) struct buffer text = { 0 };
		SCOPED(tape_deinit) struct tape tape = { 0 };
		struct chooser chooser = chooser_from_seed(seed, number);
		uint8_t map[1 + ARRAY_SIZE(steps)] = { 1 };
		struct traced_run run = { is_guided ? &tape : NULL, 0, map, 1 };

		chooser.tape = &tape;
		if (guide_is_due(&guide, &dice))
			run.aim = guide_mutate(&guide, &dice, &tape);
		else if (!is_guided)
			tape_mutate(&tape, &blank, random_next(&dice));
		generate_text(&chooser, &text);
		for (size_t i = 0; i < ARRAY_SIZE(steps); i++)
			map[i + 1] = map[i] && strstr(buffer_text(&text), steps[i]);
		guide_learn(&guide, &run);
	}
	return guide.edge_count;
}

START_TEST(a_guide_gets_further_where_each_edge_takes_one_more_rare_option)
{
	for (uint64_t seed = 1; seed <= 3; seed++)
		ck_assert_uint_gt(climb(seed, true), climb(seed, false));
}
END_TEST

TEST_SUITE("guide", a_rare_edge_is_aimed_at_most_until_that_has_been_tried_often,
	   a_slow_scenario_is_mutated_less,
	   a_guide_gets_further_where_each_edge_takes_one_more_rare_option)
