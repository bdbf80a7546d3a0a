/* The parsers of what subjects print. */
#include "base/tests/support/suite.h"
#include "regress/subjects/perf/views.h"
#include "regress/subjects/protocol.h"

static void parse_timed(struct buffer *output, struct answers *answers)
{
	script_parse(output, FRAME_IP, true, answers);
}

static void parse_untimed(struct buffer *output, struct answers *answers)
{
	script_parse(output, FRAME_IP, false, answers);
}

static struct answers parsed(void (*parse)(struct buffer *, struct answers *), const char *text)
{
	SCOPED(buffer_deinit) struct buffer output = { 0 };
	struct answers answers = { 0 };

	buffer_puts(&output, text);
	parse(&output, &answers);
	return answers;
}

#define PARSE(parser, text) SCOPED(answers_deinit) struct answers answers = parsed(parser, text)
#define FRAME(sample, i) (&answers.frames.items[answers.samples.items[sample].first_frame + (i)])

static void assert_answer(const struct answer *answer, const char *symbol, uint64_t offset,
			  const char *dso)
{
	ck_assert_pstr_eq(answer->symbol, symbol);
	ck_assert_uint_eq(answer->offset, offset);
	ck_assert_pstr_eq(answer->dso, dso);
}

START_TEST(script_reads_samples)
{
	PARSE(parse_timed, "    1.000000005:  ffffffff81000010 work+0x10 ([kernel.kallsyms])\n"
			   "    2.000000000:            401000 [unknown] ([unknown])\n");

	ck_assert_int_eq(answers.outcome, OUTCOME_ANSWERED);
	ck_assert_uint_eq(answers.samples.count, 2);
	ck_assert_uint_eq(answers.time_step, 1);
	ck_assert_uint_eq(answers.samples.items[0].time, 1000000005);
	ck_assert_uint_eq(answers.samples.items[0].ip, 0xffffffff81000010);
	assert_answer(FRAME(0, 0), "work", 0x10, "[kernel.kallsyms]");
	assert_answer(FRAME(1, 0), NULL, 0, NULL);
}
END_TEST

START_TEST(script_reads_branches_where_the_sample_has_another_name)
{
	static const char *const names[] = { "f+0x1", "f+0x1a", "[unknown]", "other+0x20" };
	/* As new perfs print an end, as 5.10 does, and with no dso. */
	static const char *const dsos[] = { " (/a (1)/b (deleted))", "(/bin/a)", "" };

	for (size_t i = 0; i < ARRAY_SIZE(names) * ARRAY_SIZE(dsos); i++) {
		SCOPED(buffer_deinit) struct buffer branches = { 0 };
		const char *dso = dsos[i % ARRAY_SIZE(dsos)];
		PARSE(parse_timed, " 1.000007:  10 f+0x1 (/bin/a)\n");

		buffer_printf(&branches,
			      " 1.000007:  10 %s (/bin/a)add+0x2%s/target+0x3%s/P/-/-/0  "
			      "[unknown]%s/last+0x4%s/P/-/-/0\n",
			      names[i / ARRAY_SIZE(dsos)], dso, dso, dso, dso);
		script_parse(&branches, FRAME_FROM, true, &answers);
		ck_assert_int_eq(answers.outcome, OUTCOME_ANSWERED);
		assert_answer(FRAME(0, 1), "add", 2, NULL);
		assert_answer(FRAME(0, 2), NULL, 0, NULL);
		assert_answer(FRAME(0, 3), "target", 3, NULL);
		assert_answer(FRAME(0, 4), "last", 4, NULL);
	}
}
END_TEST

START_TEST(script_reads_an_old_perf)
{
	PARSE(parse_timed, "# ========\n# captured on: today\n#\n 1.000007:  10 f+0x0 (/bin/a)\n");

	ck_assert_uint_eq(answers.samples.count, 1);
	ck_assert_uint_eq(answers.time_step, 1000);
	ck_assert_uint_eq(answers.samples.items[0].time, 1000007000);
}
END_TEST

START_TEST(script_reads_odd_names)
{
	PARSE(parse_untimed, " 10 operator+(a, b)+0x1 (x)+0x2 (/lib/a b.so (deleted))\n"
			     " 20 two\nlines\t+0x3 (/a)\n"
			     " 30 [unknown] (/a+0x1 (b))\n");

	ck_assert_uint_eq(answers.samples.count, 3);
	assert_answer(FRAME(0, 0), "operator+(a, b)+0x1 (x)", 2, "/lib/a b.so (deleted)");
	assert_answer(FRAME(1, 0), "two\nlines\t", 3, "/a");
	assert_answer(FRAME(2, 0), NULL, 0, "/a+0x1 (b)");
}
END_TEST

static size_t add_pass(enum frame_role role, const char *text, struct answers *answers)
{
	SCOPED(buffer_deinit) struct buffer output = { 0 };

	buffer_puts(&output, text);
	return script_parse(&output, role, false, answers);
}

START_TEST(script_joins_its_runs_into_one_list)
{
	PARSE(parse_untimed, " 10 f+0x1 (/a)\n 30 h+0x3 (/a)\n 40 i+0x4 (/a)\n");

	ck_assert_uint_eq(add_pass(FRAME_DATA, " 90 table+0x8 (/a)\n", &answers), 1);
	ck_assert_uint_eq(add_pass(FRAME_CALLER,
				   "\n\t 10 f+0x1 (/a)\n\t 20 g+0x2 (/a)\n\n 30 h+0x3 (/a)\n\n\n",
				   &answers),
			  3);
	ck_assert_uint_eq(answers.samples.count, 3);
	ck_assert_uint_eq(answers.samples.items[0].frame_count, 4);
	assert_answer(FRAME(0, 0), "f", 1, "/a");
	assert_answer(FRAME(0, 2), "g", 2, "/a");
	ck_assert_int_eq(frame_compare(FRAME(0, 2)->id, frame_at_depth(2)), 0);
	assert_answer(FRAME(0, 3), "table", 8, "/a");
	ck_assert_int_eq(FRAME(0, 3)->id.role, FRAME_DATA);
	assert_answer(FRAME(1, 0), "h", 3, "/a");
	ck_assert_uint_eq(answers.samples.items[1].frame_count, 1);
	ck_assert_uint_eq(answers.samples.items[2].frame_count, 1);
}
END_TEST

START_TEST(report_reads_totals)
{
	PARSE(report_parse, "# Overhead  Samples  Symbol\n#\n"
			    "    50.00%     3  [k] add one   \n"
			    "    25.00%     2  [.] 0x0000000000401000\n"
			    "    12.50%     1  [k] 0000000000000000\n"
			    "    12.50%     1  [.] deadbeef\n\n");

	ck_assert_uint_eq(answers.totals.count, 4);
	ck_assert_str_eq(answers.totals.items[0].symbol, "add one");
	ck_assert_uint_eq(answers.totals.items[0].count, 3);
	ck_assert_ptr_null(answers.totals.items[1].symbol);
	ck_assert_ptr_null(answers.totals.items[2].symbol);
	ck_assert_str_eq(answers.totals.items[3].symbol, "deadbeef");
}
END_TEST

START_TEST(protocol_reads_columns_in_any_order)
{
	PARSE(protocol_parse, "symbol\textra\tdepth\tip\toffset\tstatus\taddr\r\n"
			      "a\\tb\tx\t0\t0x10\t0x4\tverified\t1010\r\n"
			      "[unknown]\t\t1\t20\t-\tno-map\t-");

	ck_assert_int_eq(answers.outcome, OUTCOME_ANSWERED);
	ck_assert_uint_eq(answers.samples.count, 1);
	ck_assert_uint_eq(answers.time_step, 0);
	assert_answer(FRAME(0, 0), "a\tb", 4, NULL);
	ck_assert(FRAME(0, 0)->is_verified);
	ck_assert_uint_eq(FRAME(0, 0)->addr, 0x1010);
	ck_assert_uint_eq(answers.samples.items[0].frame_count, 2);
	ck_assert(!FRAME(0, 1)->symbol && !FRAME(0, 1)->has_offset);
}
END_TEST

START_TEST(rubbish_is_refused_with_its_line)
{
	static const struct {
		void (*parse)(struct buffer *, struct answers *);
		const char *text, *complaint;
	} cases[] = {
		{ parse_timed, " 1.000000001: 10 f+0x0 (/a)\nhello\n", "line 2 " },
		{ parse_timed, " 1.5: 10 f+0x0 (/a)\n", "line 1 " },
		{ parse_timed, " 1.000000001: 10 f (/a)\n", "line 1 " },
		{ parse_untimed, " 10 f+0x0 (/a", "line 1 " },
		{ parse_untimed, " 1ffffffffffffffff f+0x0 (/a)", "line 1 " },
		{ report_parse, "50%", "line 1 " },
		{ report_parse, "50% 1 [", "line 1 " },
		{ protocol_parse, "ip\n", "header" },
		{ protocol_parse, "ip\tsymbol\tip\n", "header" },
		{ protocol_parse, "ip\tsymbol\n10\n", "line 2 " },
		{ protocol_parse, "ip\tsymbol\n10\tf\tmore\n", "line 2 " },
		{ protocol_parse, "ip\tsymbol\n10z\tf\n", "line 2 " },
		{ protocol_parse, "ip\tsymbol\tdepth\n10\tf\t1\n", "line 2 " },
		{ protocol_parse, "ip\tsymbol\tdepth\n10\tf\t0\n10\tf\t2\n", "line 3 " },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		PARSE(cases[i].parse, cases[i].text);

		ck_assert_msg(answers.outcome == OUTCOME_GARBLED, "took '%s'", cases[i].text);
		ck_assert_msg(strstr(answers.diagnostic, cases[i].complaint), "%s",
			      answers.diagnostic);
	}
}
END_TEST

TEST_SUITE("outputs", script_reads_samples, script_reads_an_old_perf, script_reads_odd_names,
	   script_reads_branches_where_the_sample_has_another_name,
	   script_joins_its_runs_into_one_list, report_reads_totals,
	   protocol_reads_columns_in_any_order, rubbish_is_refused_with_its_line)
