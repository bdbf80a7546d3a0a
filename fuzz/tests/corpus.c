#include "fuzz/hunt/corpus.h"

#include "base/process/paths.h"
#include "base/tests/support/suite.h"
#include "base/tools/alloc.h"
#include "fixtures/writers/fixture.h"
#include "fuzz/generate/generate.h"

enum {
	TAPES = 40
};

static char *play(struct tape *tape, uint64_t number)
{
	SCOPED(buffer_deinit) struct buffer text = { 0 };
	struct chooser chooser = chooser_from_seed(1, number);

	chooser.tape = tape;
	generate_text(&chooser, &text);
	return must_strdup(buffer_text(&text));
}

START_TEST(a_blank_tape_changes_no_scenario)
{
	for (uint64_t number = 0; number < TAPES; number++) {
		SCOPED(tape_deinit) struct tape tape = { 0 };
		AUTO_FREE char *plain = play(NULL, number), *recorded = play(&tape, number);

		ck_assert_str_eq(recorded, plain);
	}
}
END_TEST

START_TEST(a_saved_tape_draws_its_scenario_again)
{
	SCOPED(scratch_deinit) struct scratch scratch = { 0 };
	SCOPED(corpus_deinit) struct corpus saved = { 0 }, loaded = { 0 };
	char *texts[TAPES];

	assert_ok(scratch_init(&scratch));
	assert_ok(corpus_open(&saved, scratch.path));
	for (size_t i = 0; i < TAPES; i++) {
		SCOPED(tape_deinit) struct tape tape = { 0 };

		if (i % 4)
			tape_mutate(&tape, vector_last(&saved.tapes), i);
		texts[i] = play(&tape, i);
		assert_ok(corpus_add(&saved, &tape));
	}
	assert_ok(corpus_open(&loaded, scratch.path));
	ck_assert_uint_eq(loaded.tapes.count, TAPES);
	for (size_t i = 0; i < TAPES; i++) {
		AUTO_FREE char *first = texts[i], *again = play(&loaded.tapes.items[i], 999);

		ck_assert_str_eq(again, first);
	}
}
END_TEST

START_TEST(mutations_of_mutations_are_valid)
{
	SCOPED(tape_deinit) struct tape tape = { 0 };

	for (uint64_t number = 0; number < 300; number++) {
		OWNED(scenario_destroy) struct scenario *scenario = NULL;
		OWNED(fixture_destroy) struct fixture *fixture = NULL;
		SCOPED(tape_deinit) struct tape parent = tape;

		tape_mutate(&tape, &parent, number);
		AUTO_FREE char *text = play(&tape, number);

		assert_ok(scenario_parse("mutation.scn", text, strlen(text), &scenario));
		OWNED(error_destroy)
		struct symrig_error *error = fixture_create(scenario, &fixture);

		ck_assert_msg(!error || error->kind == ERROR_UNSUPPORTED, "%s", text);
	}
}
END_TEST

START_TEST(one_choice_more_or_less_shifts_no_other)
{
	SCOPED(tape_deinit) struct tape first = { 0 }, second = { 0 };

	for (uint16_t line = 1; line <= 3; line++)
		tape_choose(&first, line, 100, 10U * line);
	tape_choose(&first, 3, 100, 31);
	tape_copy(&second, &first);
	ck_assert_uint_eq(tape_choose(&second, 7, 100, 77), 77);
	ck_assert_uint_eq(tape_choose(&second, 3, 100, 0), 30);
	ck_assert_uint_eq(tape_choose(&second, 1, 100, 0), 10);
	ck_assert_uint_eq(tape_choose(&second, 3, 100, 0), 31);
	ck_assert_uint_eq(tape_choose(&second, 3, 100, 99), 99);
}
END_TEST

TEST_SUITE("corpus", a_blank_tape_changes_no_scenario, a_saved_tape_draws_its_scenario_again,
	   mutations_of_mutations_are_valid, one_choice_more_or_less_shifts_no_other)
