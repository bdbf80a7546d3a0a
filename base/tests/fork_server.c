#include <signal.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/process/fork_server.h"
#include "base/process/paths.h"
#include "base/tests/support/suite.h"
#include "base/tools/alloc.h"
#include "base/tools/disk.h"

static struct child_result run(struct fork_servers *servers, const char *shell, const char *script,
			       double timeout)
{
	SCOPED(child_deinit)
	struct child child = {
		.folder = "/usr", .timeout = timeout, .output_limit = 1 << 20, .servers = servers
	};
	struct child_result result = { 0 };

	words_add(&child.arguments, shell, "-c", script);
	words_add(&child.settings, "HOME=/nowhere", "PERF_CONFIG=a=b");
	assert_ok(child_run(&child, &result));
	return result;
}

#define RUN(name, ...) SCOPED(child_result_deinit) struct child_result name = run(__VA_ARGS__)

static bool is_served(struct fork_servers *servers, const char *shell)
{
	RUN(result, servers, shell, "echo $PPID", 100);

	ck_assert_uint_gt(result.output.size, 1);
	return strtol(buffer_text(&result.output), NULL, 10) != getpid();
}

START_TEST(a_copy_runs_as_the_program_would)
{
	static const char script[] = "cat; pwd; env | sort; ls /proc/self/fd; echo err >&2; exit 3";
	struct fork_servers *servers = fork_servers_create("/bin/sh", 1);
	RUN(plain, NULL, "/bin/sh", script, 100);
	RUN(copy, servers, "/bin/sh", script, 100);

	ck_assert(is_served(servers, "/bin/sh"));
	ck_assert(!is_served(servers, "/bin/bash"));
	ck_assert_int_eq(copy.code, 3);
	ck_assert_str_eq(buffer_text(&copy.output), buffer_text(&plain.output));
	ck_assert_str_eq(buffer_text(&copy.errors), "err\n");
	fork_servers_destroy(servers);
}
END_TEST

START_TEST(outlives_a_crash_a_hang_and_a_flood)
{
	struct fork_servers *servers = fork_servers_create("/bin/sh", 1);
	RUN(crash, servers, "/bin/sh", "kill -SEGV $$", 100);
	RUN(hang, servers, "/bin/sh", "trap '' TERM INT; sleep 1000", 0.2);
	RUN(flood, servers, "/bin/sh", "yes", 100);

	ck_assert_int_eq(crash.end, CHILD_CRASHED);
	ck_assert_int_eq(crash.code, SIGSEGV);
	ck_assert_int_eq(hang.end, CHILD_TIMED_OUT);
	ck_assert_int_eq(flood.end, CHILD_FLOODED);
	ck_assert(is_served(servers, "/bin/sh"));
	fork_servers_destroy(servers);
}
END_TEST

START_TEST(a_run_is_repeated_if_its_server_dies)
{
	struct fork_servers *servers = fork_servers_create("/bin/sh", 1);
	AUTO_FREE char *script =
		must_printf("echo once; [ $PPID = %d ] || kill -KILL $PPID", (int)getpid());
	RUN(result, servers, "/bin/sh", script, 100);

	ck_assert_ptr_nonnull(servers);
	ck_assert_int_eq(result.end, CHILD_EXITED);
	ck_assert_str_eq(buffer_text(&result.output), "once\n");
	ck_assert(!is_served(servers, "/bin/sh"));
	fork_servers_destroy(servers);
}
END_TEST

START_TEST(takes_a_wrapper_only_if_nothing_of_it_is_lost)
{
	static const struct {
		const char *text;
		bool is_plain;
	} wrappers[] = {
		{ "# A comment\ntop='/bin'\nexport PERF_CONFIG=own\nexec \\\n\t\"$top/sh\" \"$@\"",
		  true },
		{ "PERF_CONFIG=own exec /bin/sh \"$@\"\n", true },
		{ "exec /bin/sh -e \"$@\"\n", false },
		{ "/bin/sh \"$@\" | sed s/a/b/\n", false },
		{ "[ \"$1\" != -c ] || kill -SEGV $$\nexec /bin/sh \"$@\"\n", false },
		{ "shell=$(cat choice)\nexec $shell \"$@\"\n", false },
		{ "exec env /bin/sh \"$@\"\n", false },
	};
	SCOPED(scratch_deinit) struct scratch scratch = { 0 };

	assert_ok(scratch_init(&scratch));
	for (size_t i = 0; i < ARRAY_SIZE(wrappers); i++) {
		AUTO_FREE char *path = must_printf("%s/%zu", scratch.path, i);
		AUTO_FREE char *text = must_printf("#!/bin/sh\n%s", wrappers[i].text);

		assert_ok(disk_write(path, text, strlen(text), KEEP_EXISTING));
		ck_assert_int_eq(chmod(path, 0700), 0);
		struct fork_servers *servers = fork_servers_create(path, 2);

		ck_assert_msg(!!servers == wrappers[i].is_plain, "%s", text);
		if (!servers)
			continue;
		RUN(result, servers, path, "echo $PERF_CONFIG $HOME", 100);

		ck_assert(is_served(servers, path));
		ck_assert_str_eq(buffer_text(&result.output), "own /nowhere\n");
		fork_servers_destroy(servers);
	}
}
END_TEST

TEST_SUITE("fork server", a_copy_runs_as_the_program_would, outlives_a_crash_a_hang_and_a_flood,
	   a_run_is_repeated_if_its_server_dies, takes_a_wrapper_only_if_nothing_of_it_is_lost)
