/* The truth and the answers are written out here, so that each rule is tried on its own. */
#include <stdio.h>

#include "base/tests/support/suite.h"
#include "base/tools/alloc.h"
#include "regress/scoring/judge.h"
#include "regress/subjects/protocol.h"

static const char *const work_names[] = { "work", "work_alias" }, *const main_names[] = { "main" };
static struct true_frame frames[3];
static struct true_sample sample;
static struct fixture fixture;
static struct traits traits;

static void start(enum expectation expectation, size_t frame_count)
{
	frames[0] = (struct true_frame){ .ip = 0x5010,
					 .mode = MODE_USER,
					 .expectation = expectation,
					 .names = work_names,
					 .name_count = 2,
					 .has_offset = true,
					 .offset = 0x10,
					 .has_addr = true,
					 .addr = 0x1010 };
	frames[1] = (struct true_frame){ .id = frame_at_depth(1),
					 .ip = 0x6008,
					 .mode = MODE_USER,
					 .names = main_names,
					 .name_count = 1,
					 .has_offset = true,
					 .offset = 8 };
	sample = (struct true_sample){ .time = 7000,
				       .frames = frames,
				       .frame_count = frame_count,
				       .caller_count = frame_count - 1 };
	fixture.truth.samples.items = &sample;
	fixture.truth.samples.count = 1;
	traits = (struct traits){ .name = "it" };
}

/* "pass", "pass*", or the verdict and its first fault. */
static const char *judge(struct answers *answers)
{
	static char text[64];
	SCOPED(judgement_deinit) struct judgement judgement = { 0 };

	answers->traits = traits;
	judge_answers(&fixture, answers, &judgement);
	const struct finding *first = judgement_first_failure(&judgement);

	snprintf(text, sizeof(text), "%s%s%s", verdict_name(judgement.verdict),
		 first			    ? " "
		 : judgement.findings.count ? "*"
					    : "",
		 first ? fault_name(first->fault) : "");
	answers_deinit(answers);
	return text;
}

/* Rows of time, depth, ip, symbol, offset, addr and status, with blanks for tabs. */
static const char *judge_rows(const char *rows)
{
	SCOPED(buffer_deinit) struct buffer table = { 0 };
	struct answers answers = { 0 };

	buffer_printf(&table, "time depth ip symbol offset addr status\n%s", rows);
	for (char *at = table.data; (at = strchr(at, ' '));)
		*at = '\t';
	protocol_parse(&table, &answers);
	return judge(&answers);
}

#define EXPECT(rows, result) ck_assert_str_eq(judge_rows(rows), result)
#define ALLOW(...)                                                           \
	do {                                                                 \
		static const struct alternative allowed[] = { __VA_ARGS__ }; \
		frames[0].alternatives = allowed;                            \
		frames[0].alternative_count = ARRAY_SIZE(allowed);           \
	} while (0)
#define WORK "7000 0 5010 work 0x10 - -\n"
#define NAMELESS "7000 0 5010 - - - -\n"
#define OTHER "7000 0 5010 other 0x10 - -\n"

START_TEST(a_name_is_held_to_all_that_comes_with_it)
{
	start(EXPECT_NAME, 1);
	EXPECT(WORK, "pass");
	EXPECT("0 0 5010 work_alias@@V1 - 1010 unverified\n", "pass");
	EXPECT(NAMELESS, "lost no-name");
	EXPECT(OTHER, "wrong other-name");
	EXPECT("7000 0 5010 work@plt 0x10 - -\n", "wrong other-name");
	EXPECT("7000 0 5010 work 0x11 - -\n", "wrong offset");
	EXPECT("7000 0 5010 work 0x10 5010 -\n", "wrong addr");
	EXPECT("7000 0 5010 work 0x10 - verified\n", "wrong verified");
	frames[0].may_be_verified = true;
	EXPECT("7000 0 5010 work 0x10 - verified\n", "pass");
}
END_TEST

START_TEST(each_expectation_allows_what_it_says)
{
	start(EXPECT_NONE, 1);
	EXPECT(NAMELESS, "pass");
	EXPECT(WORK, "wrong undue-name");
	start(EXPECT_EITHER, 1);
	EXPECT(NAMELESS, "pass");
	EXPECT(WORK, "pass");
	EXPECT(OTHER, "wrong other-name");
	start(EXPECT_ANY, 1);
	EXPECT(OTHER, "pass");
	EXPECT("7000 0 5010 other - - verified\n", "wrong verified");
}
END_TEST

START_TEST(silence_never_passes)
{
	for (enum expectation expectation = EXPECT_NAME; expectation <= EXPECT_ANY; expectation++) {
		start(expectation, 1);
		ALLOW({ 0 });
		EXPECT("", "lost no-answer");
		ck_assert_str_eq(judge(&(struct answers){ .view = VIEW_REPORT }), "lost no-answer");
	}
}
END_TEST

START_TEST(samples_that_do_not_exist_are_wrong)
{
	start(EXPECT_NAME, 1);
	EXPECT(WORK WORK, "wrong surplus");
	EXPECT("7001 0 5010 work 0x10 - -\n", "wrong surplus");
	EXPECT("7000 0 5011 work 0x10 - -\n", "wrong surplus");
}
END_TEST

START_TEST(a_convention_binds_only_builtin)
{
	start(EXPECT_NAME, 1);
	ALLOW({ "other", .has_offset = true, .offset = 0x10 });
	EXPECT(OTHER, "pass*");
	EXPECT(NAMELESS, "lost no-name");
	EXPECT("7000 0 5010 third 0x10 - -\n", "wrong other-name");
	EXPECT("7000 0 5010 other 0x11 - -\n", "wrong other-name");
	EXPECT("7000 0 5010 work 0x11 - -\n", "wrong offset");
	EXPECT("7000 0 5010 other 0x10 5010 -\n", "wrong addr");
	EXPECT("7000 0 5010 other 0x10 - verified\n", "wrong verified");
	ALLOW({ 0 });
	EXPECT(NAMELESS, "pass*");
	EXPECT(OTHER, "wrong other-name");
	traits.is_reference = true;
	EXPECT(NAMELESS, "lost no-name");
}
END_TEST

START_TEST(hiding_a_guest_must_be_declared)
{
	start(EXPECT_NONE, 1);
	frames[0].mode = MODE_GUEST_KERNEL;
	EXPECT("", "lost no-answer");
	traits.hides_guests = true;
	EXPECT("", "pass");
	EXPECT(WORK, "wrong undue-name");
}
END_TEST

START_TEST(callers_go_by_position)
{
	start(EXPECT_NAME, 2);
	EXPECT(WORK "7000 1 6008 main 0x8 - -\n", "pass");
	EXPECT(WORK, "lost no-answer");
	EXPECT(WORK "7000 1 6008 work 0x8 - -\n", "wrong other-name");
	EXPECT(WORK "7000 1 6008 main 0x8 - -\n7000 2 6008 main 0x8 - -\n", "wrong surplus");
	traits.may_repeat_ip = true;
	EXPECT(WORK "7000 1 10 work 0x10 - -\n7000 2 1008 main 0x8 - -\n", "pass");
	EXPECT(WORK "7000 1 1008 main 0x8 - -\n", "pass");
	/* An unwound chain that is short, and in which alone the sampled ip has a name. */
	frames[0].expectation = EXPECT_EITHER;
	fixture.bundle.features = FEATURE_STACKS;
	EXPECT(NAMELESS "7000 1 5010 work 0x10 - -\n", "lost no-answer");
	fixture.bundle.features = 0;
}
END_TEST

static const char *judge_with_data(const char *data, size_t caller_count)
{
	struct answers answers = { 0 };
	struct answered_sample *answered =
		vector_add(&answers.samples, (struct answered_sample){ .ip = 0x5010 });

	answers_add_frame(&answers, answered, (struct answer){ .symbol = "work" });
	if (data)
		answers_add_frame(&answers, answered,
				  (struct answer){ .id.role = FRAME_DATA, .symbol = data });
	for (size_t depth = 1; depth <= caller_count; depth++)
		answers_add_frame(&answers, answered,
				  (struct answer){ frame_at_depth(depth), .symbol = "main" });
	return judge(&answers);
}

START_TEST(a_data_address_is_judged_only_where_there_is_one)
{
	start(EXPECT_NAME, 2);
	ck_assert_str_eq(judge_with_data("other", 1), "pass");
	frames[2] =
		(struct true_frame){ .id.role = FRAME_DATA, .names = work_names, .name_count = 1 };
	sample.frame_count = 3;
	ck_assert_str_eq(judge_with_data("work", 1), "pass");
	ck_assert_str_eq(judge_with_data(NULL, 1), "lost no-name");
	ck_assert_str_eq(judge_with_data("other", 1), "wrong other-name");
	ck_assert_str_eq(judge_with_data("other", 2), "wrong surplus");
	ck_assert_str_eq(judge_with_data("work", 0), "lost no-answer");
	traits.may_repeat_ip = true;
	ck_assert_str_eq(judge_with_data("work", 2), "pass");
}
END_TEST

START_TEST(an_error_exit_spoils_right_answers)
{
	struct answers answers = { .outcome = OUTCOME_GAVE_UP };

	start(EXPECT_NAME, 1);
	answers_add_frame(&answers,
			  vector_add(&answers.samples, (struct answered_sample){ .ip = 0x5010 }),
			  (struct answer){ .symbol = "work" });
	ck_assert_str_eq(judge(&answers), "crash");
}
END_TEST

static const char *judge_total(const char *symbol, uint64_t count)
{
	struct answers answers = { .view = VIEW_REPORT };

	vector_add(&answers.totals, (struct total){ symbol, count });
	return judge(&answers);
}

START_TEST(totals_must_add_up)
{
	start(EXPECT_NAME, 1);
	ck_assert_str_eq(judge_total("work_alias", 1), "pass");
	ck_assert_str_eq(judge_total("work", 2), "wrong surplus");
	ck_assert_str_eq(judge_total("other", 1), "wrong other-name");
	ck_assert_str_eq(judge_total(NULL, 1), "lost no-name");
	ALLOW({ .name = "other" });
	ck_assert_str_eq(judge_total("other", 1), "pass*");
	ck_assert_str_eq(judge_total("third", 1), "wrong other-name");
	ck_assert_str_eq(judge_total(NULL, 1), "lost no-name");
	start(EXPECT_NONE, 1);
	ck_assert_str_eq(judge_total("work", 1), "wrong undue-name");
	start(EXPECT_ANY, 1);
	ck_assert_str_eq(judge_total("other", 1), "pass");
}
END_TEST

static const char *judge_listing(const char *code)
{
	struct answers answers = { .view = VIEW_ANNOTATE };

	if (code)
		vector_add(&answers.listings,
			   (struct listing){ "app", 0x1000, 0x1020, (const uint8_t *)code,
					     strlen(code), 0 });
	return judge(&answers);
}

START_TEST(a_listing_must_hold_the_code_that_ran)
{
	struct buffer contents = { 0 };
	struct bundle_file *file;

	start(EXPECT_NAME, 1);
	frames[0].image = "app";
	frames[0].code_size = 4;
	memcpy(frames[0].code, "code", 4);
	ck_assert_str_eq(judge_listing("0123456789abcdefcode"), "pass");
	ck_assert_str_eq(judge_listing("0123456789abcdecode."), "wrong other-code");
	ck_assert_str_eq(judge_listing(""), "skipped");
	ck_assert_str_eq(judge_listing(NULL), "skipped");
	buffer_puts(&contents, "\177ELF with the code");
	assert_ok(bundle_add(&fixture.bundle, "app", &contents, &file));
	file->image = "app";
	ck_assert_str_eq(judge_listing(NULL), "lost no-name");
	ck_assert_str_eq(judge_listing(""), "wrong other-code");
	frames[0].code_size = 0;
	ck_assert_str_eq(judge_listing("a stub"), "pass");
	bundle_deinit(&fixture.bundle);
}
END_TEST

TEST_SUITE("judge", a_name_is_held_to_all_that_comes_with_it, each_expectation_allows_what_it_says,
	   silence_never_passes, samples_that_do_not_exist_are_wrong,
	   a_convention_binds_only_builtin, hiding_a_guest_must_be_declared, callers_go_by_position,
	   a_data_address_is_judged_only_where_there_is_one, an_error_exit_spoils_right_answers,
	   totals_must_add_up, a_listing_must_hold_the_code_that_ran)
