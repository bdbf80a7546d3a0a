#include "fuzz/generate/generate.h"

#include <stdio.h>

#include "base/table.h"
#include "base/tests/support/suite.h"
#include "base/tools/alloc.h"
#include "fixtures/model/world/world.h"
#include "regress/scoring/judge.h"

enum {
	DRAWS = 1500
};

static void assert_passed(const struct subject *builtin, struct chooser chooser)
{
	OWNED(scenario_destroy) struct scenario *scenario = NULL;
	SCOPED(judgement_deinit) struct judgement judgement = { 0 };
	SCOPED(buffer_deinit) struct buffer text = { 0 };

	assert_ok(generate_scenario(&chooser, "drawn.scn", &scenario));
	OWNED(error_destroy)
	struct symrig_error *error = judge_scenario(builtin, scenario, &judgement, NULL);

	if (error ? error->kind == ERROR_UNSUPPORTED
		  : !verdict_is_failure(judgement.verdict) ||
			    judgement.verdict == VERDICT_UNSUPPORTED)
		return;
	scenario_print(scenario, &text);
	fputs(text.data, stderr);
	ck_abort_msg("%s", error ? error->message : verdict_name(judgement.verdict));
}

START_TEST(every_draw_is_valid_and_builtin_passes_it)
{
	OWNED(subject_destroy) struct subject *builtin = NULL;
	struct random random = { 1 };
	uint8_t bytes[400];

	assert_ok(subject_create("builtin", NULL, &builtin));
	for (uint64_t number = 0; number < DRAWS; number++)
		assert_passed(builtin, chooser_from_seed(1, number));
	for (size_t size = 0; size <= sizeof(bytes); size++) {
		for (size_t i = 0; i < size; i++)
			bytes[i] = (uint8_t)random_next(&random);
		assert_passed(builtin, chooser_from_bytes(bytes, size));
	}
}
END_TEST

START_TEST(builtin_passes_an_outsider_whose_parent_split_a_moved_file)
{
	static const char text[] =
		"scenario 2\nprogram app\nfunc first size=0x1000\nfunc second\n"
		"record\nexit\noutside 100\nexec app\nfork 102\n"
		"mprotect second+0x20\nsample second pid=102\nprovide file app moved\n";
	OWNED(subject_destroy) struct subject *builtin = NULL;
	OWNED(scenario_destroy) struct scenario *scenario = NULL;
	SCOPED(judgement_deinit) struct judgement judgement = { 0 };

	assert_ok(subject_create("builtin", NULL, &builtin));
	assert_ok(scenario_parse("outsider.scn", text, strlen(text), &scenario));
	assert_ok(judge_scenario(builtin, scenario, &judgement, NULL));
	ck_assert_int_eq(judgement.verdict, VERDICT_PASS);
}
END_TEST

/* Each is a case that about one draw in a million has. */
START_TEST(builtin_passes_the_rare_draws)
{
	static const uint64_t numbers[] = {
		97954,	/* kallsyms of a rebuilt module with the same names */
		131530, /* a branch of a sample within execve */
		171782, /* an off-CPU total where other code was mapped too */
		175556, /* sigreturn at the start of a mapping */
		300917, /* an LBR call of a sample within execve */
		544003, /* another load of an s390 module, with a function at the recorded start */
		554715, /* sigreturn after an anonymous copy of code */
		678889, /* a RISC-V prologue after DW_CFA_restore_state */
		736276, /* a JIT map that another process of its container shows */
	};
	static const uint64_t of_another_seed[] = {
		270796, /* stand-in code that could pass for a RISC-V prologue */
		857455, /* a jitdump whose pid a grandchild uses again */
	};
	OWNED(subject_destroy) struct subject *builtin = NULL;

	assert_ok(subject_create("builtin", NULL, &builtin));
	for (size_t i = 0; i < ARRAY_SIZE(numbers); i++)
		assert_passed(builtin, chooser_from_seed(20270101, numbers[i]));
	for (size_t i = 0; i < ARRAY_SIZE(of_another_seed); i++)
		assert_passed(builtin, chooser_from_seed(20270104, of_another_seed[i]));
}
END_TEST

START_TEST(the_draws_use_every_statement_that_a_machine_can_cause)
{
	bool is_used[KEYWORD_COUNT] = { false };

	for (uint64_t number = 0; number < DRAWS; number++) {
		OWNED(scenario_destroy) struct scenario *scenario = NULL;
		struct chooser chooser = chooser_from_seed(2, number);

		assert_ok(generate_scenario(&chooser, "drawn.scn", &scenario));
		vector_each(statement, &scenario->statements)
			is_used[statement->keyword] = true;
	}
	for (enum keyword keyword = KEYWORD_MACHINE; !keyword_is_exact(keyword); keyword++)
		ck_assert_msg(is_used[keyword] != starts_with(grammar[keyword].name, "raw-"), "%s",
			      grammar[keyword].name);
}
END_TEST

static void assert_possible(const struct world *world)
{
	ck_assert(!(world->reads_host && world->big_endian));
	vector_each(statement, &world->scenario->statements)
		ck_assert_uint_le(statement_number(statement, OPTION_LATE, 0), 1);
	vector_each(each, &world->images) {
		const struct image *image = *each;

		if (image->made[SECTION_PLT_GOT])
			ck_assert(image->linker == LINK_MOLD ||
				  (image->linker == LINK_LD && image->made[SECTION_PLT]));
	}
	vector_each(snapshot, &world->snapshots)
		if (snapshot->has_kcore)
			ck_assert_uint_lt(snapshot->kernel.image->end -
						  snapshot->kernel.image->base,
					  0x200000);
}

START_TEST(the_draws_are_machines_that_could_exist)
{
	for (uint64_t number = 0; number < DRAWS; number++) {
		OWNED(scenario_destroy) struct scenario *scenario = NULL;
		OWNED(fixture_destroy) struct fixture *fixture = NULL;
		struct chooser chooser = chooser_from_seed(4, number);

		assert_ok(generate_scenario(&chooser, "drawn.scn", &scenario));
		/* It fails where this build lacks a compression library. */
		error_destroy(fixture_create(scenario, &fixture));
		if (fixture)
			assert_possible(fixture->world);
	}
}
END_TEST

/* Shards run on many machines. Change the number only with the draws themselves. */
START_TEST(a_seed_draws_the_same_with_any_compiler)
{
	SCOPED(buffer_deinit) struct buffer text = { 0 };

	for (uint64_t number = 0; number < DRAWS; number++)
		generate_text(&(struct chooser){ .random = chooser_from_seed(3, number).random },
			      &text);
	ck_assert_uint_eq(hash_bytes(text.data, text.size) >> 32, 3873913875);
}
END_TEST

TEST_SUITE("draw", every_draw_is_valid_and_builtin_passes_it,
	   builtin_passes_an_outsider_whose_parent_split_a_moved_file,
	   builtin_passes_the_rare_draws, the_draws_use_every_statement_that_a_machine_can_cause,
	   the_draws_are_machines_that_could_exist, a_seed_draws_the_same_with_any_compiler)
