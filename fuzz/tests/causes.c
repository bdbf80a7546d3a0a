#include "fuzz/hunt/causes.h"

#include "base/process/paths.h"
#include "base/tests/support/suite.h"
#include "base/tools/alloc.h"
#include "base/tools/disk.h"
#include "fixtures/catalogue/catalogue.h"

/* The last sample of a scenario, or its data address, fails like this. Lines end in semicolons. */
struct example {
	enum fault fault;
	const char *text;
};

#define LOST(text)                  \
	{                           \
		FAULT_NO_NAME, text \
	}
#define WRONG(text)                    \
	{                              \
		FAULT_OTHER_NAME, text \
	}
#define MODULES "kernel k; func w; module m installed; func f; module n name=m; func g; boot k; "
#define MODULE "kernel k; func w; module m; func f; boot k; insmod m; record; sample f; "
#define RELOADED MODULES "insmod m; record; sample f; rmmod m; insmod n at=same; "
#define USER_DATA "kernel k; func w; program p; object o; boot k; exec p; "
#define PROGRAM "program p; func f; record; exec p; sample f; provide file p"

static const struct {
	const char *what;
	bool is_explained;
	struct example cause, other;
} pairs[] = {
	{ "a name is lost or wrong by chance", true, LOST(PROGRAM), WRONG(PROGRAM) },
	{ "build-ids in the header do not join two kinds of code", false,
	  LOST("kernel k; func w; boot k; record buildids=all; sample w; provide vmlinux"),
	  LOST("program p ibt; func f; exec p; record buildids=all; sample f") },
	{ "a kernel's map from 0 takes any of a program's data", true,
	  LOST(USER_DATA "record kernel-start=0; sample w data=o"),
	  LOST(USER_DATA "record kptr-restrict restricted-map=zeroed; sample w data=o") },
	{ "a reload and a reboot both move a module", true,
	  WRONG(MODULE "rmmod m; insmod m at=0xffffffffc0100000; provide kallsyms"),
	  WRONG(MODULE "boot k; insmod m at=0xffffffffc0100000; provide kallsyms") },
	{ "a second inode and a second image are both another version", true,
	  WRONG("library a; func f; mmap a inode=7; record; sample f; provide file a"),
	  LOST("program a; func f; program b path=/srv/a; exec a; record; sample f; provide cache "
	       "a") },
	{ "one more trait, with the same verdict", true,
	  LOST("program p strip; plt s; func f; exec p; record; sample s@plt"),
	  LOST("program p debuglink; plt s; func f; exec p; record; sample s@plt") },
	{ "a trait of the recording holds at any site", true,
	  LOST("program p; func f; record format=pipe; exec p; sample f; provide file p"),
	  WRONG("kernel k; func w; boot k; record format=pipe; sample w; provide kallsyms") },
	{ "and in any code, if it shows in the same way", true,
	  LOST("program p; func f; record format=pipe; exec p; sample f; provide file p"),
	  LOST("kernel k; module m compress=xz; func f; boot k; insmod m; record format=pipe; "
	       "sample f") },
	{ "gzip and xz are both compression", true,
	  LOST("kernel k; module m compress=xz; func f; boot k; insmod m; record; sample f"),
	  LOST("kernel k; module m compress=gz; func f; boot k; insmod m; record; sample f") },
	{ "build-ids in the header hide no cause that has them in the mappings", false,
	  LOST("program p; func f; record buildids=all; exec p; sample f"),
	  LOST("program p fixed; func f; record buildids=mmap; exec p; sample f") },
	{ "a program's fault reaches its stubs", true,
	  LOST("program p fixed; func f; exec p; record; sample f"),
	  LOST("program p fixed; plt s; func f; exec p; record; sample s@plt") },
	{ "a stub's fault does not reach its program", false,
	  LOST("program p fixed; plt s; func f; exec p; record; sample s@plt"),
	  LOST("program p fixed; func f; exec p; record; sample f") },
	{ "one more trait, with another verdict", false,
	  LOST("program p; plt s got; func f; exec p; record; sample s@plt"),
	  WRONG("program p fixed; plt s got; func f; exec p; record; sample s@plt") },
	{ "kcore is another source than kallsyms", false, WRONG(RELOADED "provide kallsyms"),
	  WRONG(RELOADED "provide kallsyms kcore") },
	{ "a failure with no trait explains none that has one", false, LOST(PROGRAM),
	  LOST("program p; func f sizeless; record; exec p; sample f; provide file p") },
	{ "functions that overlap are a trait", false,
	  LOST("program p; func f size=0x100; func g at=0x10; record; exec p; sample f+0x80"),
	  LOST("program p; func f sizeless; record; exec p; sample f") },
	{ "a section of the kernel is none of a module", false,
	  LOST("kernel k; section .text.a; func w; boot k; record; sample w"),
	  LOST("kernel k; module m; section .text.a; func f; boot k; insmod m; record; sample f") },
	{ "two machines, where nothing else is unusual", false, LOST("machine arm; " PROGRAM),
	  LOST("machine riscv64; " PROGRAM) },
};

static void sign(struct specimen *specimen, struct example example)
{
	struct scenario **scenario = &specimen->reduction.scenario;
	OWNED(fixture_destroy) struct fixture *fixture = NULL;
	AUTO_FREE char *text = must_printf("scenario 2; %s\n", example.text);

	for (char *end; (end = strchr(text, ';'));)
		*end = '\n';
	assert_ok(scenario_parse("example.scn", text, strlen(text), scenario));
	assert_ok(fixture_create(*scenario, &fixture));
	signature_init(&specimen->signature, fixture, fault_verdict(example.fault),
		       &(struct finding){ example.fault, .sample = fixture->truth.samples.count - 1,
					  .frame.role = strstr(example.text, "data=") ? FRAME_DATA
										      : FRAME_IP });
}

START_TEST(one_cause_has_many_spellings_and_two_causes_stay_apart)
{
	for (size_t i = 0; i < ARRAY_SIZE(pairs); i++) {
		SCOPED(specimen_deinit) struct specimen cause = { 0 }, other = { 0 };

		sign(&cause, pairs[i].cause);
		sign(&other, pairs[i].other);
		ck_assert_msg(signature_explains(&cause.signature, &other.signature) ==
				      pairs[i].is_explained,
			      "%s", pairs[i].what);
		ck_assert(!pairs[i].is_explained ||
			  signature_may_explain(&cause.signature, &(struct trigger){ 0 },
						&other.signature));
	}
}
END_TEST

#define BPF \
	"kernel k; func w; boot k; record; sample w; register b; sample b; provide kallsyms kcore"
#define FOREIGN "kernel k; module m installed dwarf=5; func f; boot k; insmod m; record; sample f"

START_TEST(a_cause_underlies_what_needs_all_of_it)
{
	static const struct {
		const char *what;
		bool underlies;
		struct example cause, other;
	} cases[] = {
		{ "another symptom and another source", true,
		  WRONG("program p strip; func f; exec p; record; sample f"),
		  LOST("program p strip ibt; func f; exec p; record; sample f; provide debug p") },
		{ "one trait does not reach other code", false,
		  LOST("program p strip; plt s; func f; exec p; record; sample s@plt"),
		  LOST("program p strip; func f; exec p; record; sample f") },
		{ "two traits do", true,
		  LOST("program p strip ibt; plt s; func f; exec p; record; sample s@plt"),
		  LOST("program p strip ibt; func f; exec p; record; sample f") },
		{ "a trait that is missing", false,
		  LOST("program p strip ibt; func f; exec p; record; sample f"),
		  LOST("program p strip; func f; exec p; record; sample f") },
		{ "where the build-ids are is only a means", true,
		  LOST("program p ibt; func f; exec p; record buildids=all; sample f"),
		  LOST("program p ibt; func f; exec p; record; sample f") },
		{ "so are deferred chains", true,
		  LOST("program p ibt; func f; exec p; record defer; sample f"),
		  LOST("program p ibt; func f; exec p; record; sample f") },
		{ "a deleted file leaves its debug file alone", true,
		  WRONG("library a; func f; mmap a; record; sample f; provide debug a"),
		  WRONG("library a; func f; mmap a deleted; record; sample f; provide file a; "
			"provide debug a") },
		{ "no trait underlies nothing", false, LOST(PROGRAM),
		  LOST("program p ibt; func f; exec p; record; sample f") },
		{ "the map of a program from before an exec", true,
		  WRONG("program a; func f; program b; exec a at=0x7f0000000000; record; "
			"exec b at=0x7f0000800000; sample f"),
		  WRONG("program a fixed; func f; program b; record; exec a; exec b; sample f") },
		{ "stubs in a segment that is shifted against .text", true,
		  LOST("program p link=lld; func f; section .text.b segment; func g; exec p; "
		       "record; "
		       "sample g"),
		  WRONG("program p link=lld; plt s; func f; section .text.b segment; func g; exec "
			"p; record; "
			"sample s@plt") },
		{ "generated code inside a map of kcore", true, WRONG(BPF),
		  LOST(BPF " in=recording") },
		{ "any other machine's relocations", true, LOST("machine arm64; " FOREIGN),
		  WRONG("machine ppc64; " FOREIGN) },
		{ "but not this machine's", false, LOST("machine arm64; " FOREIGN), LOST(FOREIGN) },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		SCOPED(specimen_deinit) struct specimen cause = { 0 }, other = { 0 };

		sign(&cause, cases[i].cause);
		sign(&other, cases[i].other);
		ck_assert_msg(signature_underlies(&cause.signature, &(struct trigger){ 0 },
						  &other.signature) == cases[i].underlies,
			      "%s", cases[i].what);
		ck_assert(!cases[i].underlies ||
			  signature_may_underlie(&cause.signature, &other.signature));
	}
}
END_TEST

static void add(struct causes *causes, const char *options)
{
	SCOPED(specimen_deinit) struct specimen specimen = { 0 };
	AUTO_FREE char *text =
		must_printf("program p %s; func f; record; exec p; sample f", options);

	sign(&specimen, (struct example)LOST(text));
	struct cause *cause = causes_find(causes, &specimen.signature, 0);

	assert_ok(causes_add(causes, cause ?: causes_start(causes, NULL), &specimen, "test"));
}

START_TEST(a_commonplace_finding_takes_in_no_other_symptom)
{
	SCOPED(scratch_deinit) struct scratch scratch = { 0 };
	SCOPED(causes_deinit) struct causes causes = { 0 };
	SCOPED(specimen_deinit) struct specimen common = { 0 }, rare = { 0 };

	assert_ok(scratch_init(&scratch));
	causes.folder = scratch.path;
	add(&causes, "strip");
	add(&causes, "ibt");
	sign(&common,
	     (struct example)WRONG("program p strip link=lld; func f; record; exec p; sample f"));
	sign(&rare,
	     (struct example)WRONG("program p ibt link=lld; func f; record; exec p; sample f"));
	ck_assert_ptr_null(causes_find(&causes, &common.signature, 0));
	ck_assert_ptr_eq(causes_find(&causes, &rare.signature, 0), vector_last(&causes.list));
}
END_TEST

START_TEST(a_plainer_spelling_takes_in_the_causes_that_it_explains)
{
	SCOPED(scratch_deinit) struct scratch scratch = { 0 };
	SCOPED(catalogue_deinit) struct catalogue files = { 0 };
	SCOPED(causes_deinit) struct causes causes = { 0 };

	assert_ok(scratch_init(&scratch));
	causes.folder = scratch.path;
	add(&causes, "fixed strip");
	add(&causes, "fixed link=lld");
	add(&causes, "ibt");
	ck_assert_uint_eq(causes.list.count, 3);
	add(&causes, "fixed");
	add(&causes, "fixed debuglink");
	ck_assert_uint_eq(causes.list.count, 2);
	const struct cause *cause = vector_last(&causes.list);

	ck_assert_uint_eq(cause_hits(cause), 4);
	ck_assert_uint_eq(cause->spellings.count, 3);
	vector_each(spelling, &cause->spellings) {
		ck_assert(disk_exists(spelling->path));
		ck_assert(!strstr(spelling->path, "/alike/") ==
			  (spelling == cause->spellings.items));
	}
	assert_ok(catalogue_add_path(&files, scratch.path));
	ck_assert_uint_eq(files.entries.count, 4);
}
END_TEST

TEST_SUITE("causes", one_cause_has_many_spellings_and_two_causes_stay_apart,
	   a_cause_underlies_what_needs_all_of_it, a_commonplace_finding_takes_in_no_other_symptom,
	   a_plainer_spelling_takes_in_the_causes_that_it_explains)
