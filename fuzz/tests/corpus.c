#include "fuzz/hunt/corpus.h"

#include "base/process/paths.h"
#include "base/tests/support/suite.h"
#include "base/tools/alloc.h"
#include "fixtures/writers/fixture.h"
#include "fuzz/generate/generate.h"

static char *play(struct tape *tape, uint64_t number)
{
	SCOPED(buffer_deinit) struct buffer text = { 0 };
	struct chooser chooser = chooser_from_seed(1, number);

	chooser.tape = tape;
	generate_text(&chooser, &text);
	return must_strdup(buffer_text(&text));
}

START_TEST(a_saved_tape_draws_its_scenario_again_and_its_mutations_are_valid)
{
	SCOPED(scratch_deinit) struct scratch scratch = { 0 };
	SCOPED(corpus_deinit) struct corpus saved = { 0 }, loaded = { 0 };
	AUTO_FREE struct tape *tape = must_calloc(1, sizeof(*tape));
	struct random random = { 1 };

	assert_ok(scratch_init(&scratch));
	assert_ok(corpus_open(&saved, scratch.path, 1));
	for (uint64_t number = 0; number < 20; number++) {
		memset(tape, 0, sizeof(*tape));
		free(play(tape, number));
		assert_ok(corpus_add(&saved, tape));
	}
	assert_ok(corpus_open(&loaded, scratch.path, 1));
	ck_assert_uint_eq(loaded.tapes.count, 20);
	for (uint64_t number = 0; number < 20; number++) {
		AUTO_FREE char *drawn = play(NULL, number);
		AUTO_FREE char *again = play(loaded.tapes.items[number], 999);

		ck_assert_str_eq(again, drawn);
	}
	for (uint64_t number = 0; number < 200; number++) {
		OWNED(scenario_destroy) struct scenario *scenario = NULL;
		OWNED(fixture_destroy) struct fixture *fixture = NULL;

		corpus_mutate(&loaded, &random, tape);
		AUTO_FREE char *text = play(tape, number);

		assert_ok(scenario_parse("mutation.scn", text, strlen(text), &scenario));
		OWNED(error_destroy)
		struct symrig_error *error = fixture_create(scenario, &fixture);

		ck_assert_msg(!error || error->kind == ERROR_UNSUPPORTED, "%s", text);
	}
}
END_TEST

START_TEST(the_tape_of_a_rare_edge_is_mutated_most)
{
	SCOPED(scratch_deinit) struct scratch scratch = { 0 };
	SCOPED(corpus_deinit) struct corpus corpus = { 0 };
	AUTO_FREE struct tape *tape = must_calloc(1, sizeof(*tape));
	struct random random = { 1 };
	size_t from_rare = 0;

	assert_ok(scratch_init(&scratch));
	assert_ok(corpus_open(&corpus, scratch.path, 3));
	for (uint8_t number = 0; number < 2; number++) {
		ck_assert(corpus_learn(&corpus, (uint8_t[]){ 1, 1, number }, number));
		/* Mutations seldom touch a track that is not in use. */
		tape->lengths[TRACK_THEMES] = 1;
		tape->choices[TRACK_COUNT - 1][1] = number;
		assert_ok(corpus_add(&corpus, tape));
	}
	for (int i = 0; i < 100; i++)
		ck_assert(!corpus_learn(&corpus, (uint8_t[]){ 1, 1, 0 }, 2));
	for (int i = 0; i < 200; i++) {
		corpus_mutate(&corpus, &random, tape);
		from_rare += tape->choices[TRACK_COUNT - 1][1];
	}
	ck_assert_uint_gt(from_rare, 170);
}
END_TEST

TEST_SUITE("corpus", a_saved_tape_draws_its_scenario_again_and_its_mutations_are_valid,
	   the_tape_of_a_rare_edge_is_mutated_most)
