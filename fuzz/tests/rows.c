/* resolve prints rows, and builtin is scored on single frames. So the two must be the same. */
#include "fuzz/support/rows.h"

#include "base/tests/support/suite.h"
#include "base/tools/alloc.h"
#include "fixtures/catalogue/catalogue.h"
#include "fuzz/generate/generate.h"
#include "regress/scoring/judge.h"
#include "regress/subjects/builtin.h"

static void assert_agreement(const struct scenario *scenario)
{
	OWNED(fixture_destroy) struct fixture *fixture = NULL;
	OWNED(symrig_files_destroy) struct symrig_files *files = NULL;
	OWNED(error_destroy) struct symrig_error *error = fixture_create(scenario, &fixture);

	if (error && error->kind == ERROR_UNSUPPORTED)
		return;
	assert_ok(error ?: symrig_files_create(&files) ?: builtin_load_bundle(&fixture->bundle, files));
	struct symrig_options options = builtin_options_of(&fixture->bundle, files);

	options.flags = SYMRIG_BRANCHES;
	ck_assert_msg(rows_agree_with_frames(&options), "%s", scenario->path);
	options.flags |= SYMRIG_INLINES | SYMRIG_SOURCE_LINES;
	ck_assert_msg(rows_agree_with_frames(&options), "%s, with lines", scenario->path);
}

START_TEST(in_the_catalogue)
{
	SCOPED(catalogue_deinit) struct catalogue catalogue = { 0 };

	assert_ok(catalogue_add_shipped(&catalogue));
	vector_each(entry, &catalogue.entries) {
		OWNED(scenario_destroy) struct scenario *scenario = NULL;

		assert_ok(scenario_load(entry->path, &scenario));
		assert_agreement(scenario);
	}
}
END_TEST

START_TEST(in_random_scenarios)
{
	for (uint64_t number = 0; number < 3000; number++) {
		OWNED(scenario_destroy) struct scenario *scenario = NULL;
		struct chooser chooser = chooser_from_seed(1, number);
		AUTO_FREE char *name = must_printf("hunt --seed 1 --show %d", (int)number);

		assert_ok(generate_scenario(&chooser, name, &scenario));
		assert_agreement(scenario);
	}
}
END_TEST

/* Each change comes after a third sample, by when the address has a window. */
START_TEST(after_a_process_changes)
{
	static const char *const changes[] = {
		"mmap b at=0x7f0000000000\nsample g",
		"exec p\nSAMPLE 0x7f0000001110 pid=100 expect=any",
		"exit\nfork 100 pid=7\nSAMPLE 0x7f0000001110 pid=100 expect=any",
		("exit\nSAMPLE 0x7f0000001110 pid=100 expect=any\n"
		 "SAMPLE 0x7f0000001110 pid=100 time=9000000000 expect=any"),
	};

	for (size_t i = 0; i < ARRAY_SIZE(changes); i++) {
		OWNED(scenario_destroy) struct scenario *scenario = NULL;
		AUTO_FREE char *text = must_printf(
			"scenario 2\nprogram p\nfunc main\nlibrary a\nfunc f\nlibrary b\nfunc g\n"
			"record\nexec p pid=7\nexec p pid=100\nmmap a at=0x7f0000000000\n"
			"sample f count=3\n%s\nprovide file a\nprovide file b\n",
			changes[i]);

		assert_ok(scenario_parse(changes[i], text, strlen(text), &scenario));
		assert_agreement(scenario);
	}
}
END_TEST

TEST_SUITE("rows", in_the_catalogue, in_random_scenarios, after_a_process_changes)
