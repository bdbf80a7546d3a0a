#include "base/process/child.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/process/fork_server.h"
#include "base/tools/alloc.h"
#include "base/tools/deadline.h"
#include "base/tools/interrupt.h"

enum child_stream {
	OUTPUT,
	ERRORS,
	STREAM_COUNT
};

/* A child while it runs. It is either our own, or that of a fork server. */
struct running_child {
	pid_t pid;
	int server;
	int input, pipes[STREAM_COUNT][2];
};

void child_deinit(struct child *child)
{
	words_deinit(&child->arguments);
	words_deinit(&child->settings);
}

void child_result_deinit(struct child_result *result)
{
	buffer_deinit(&result->output);
	buffer_deinit(&result->errors);
}

static void close_end(int *end)
{
	if (*end >= 0)
		close(*end);
	*end = -1;
}

static void process_deinit(struct running_child *process)
{
	close_end(&process->input);
	for (int i = 0; i < STREAM_COUNT; i++) {
		close_end(&process->pipes[i][0]);
		close_end(&process->pipes[i][1]);
	}
}

static bool is_inherited(const char *variable, const struct words *settings)
{
	static const char *const withheld[] = { "PERF_",   "DEBUGINFOD_", "XDG_",     "SYMRIG_",
						"JITDUMP", "LC_",	  "LANG",     "COLUMNS=",
						"LINES=",  "PAGER=",	  "DISPLAY=", "PWD=" };

	for (size_t i = 0; i < ARRAY_SIZE(withheld); i++)
		if (starts_with(variable, withheld[i]))
			return false;
	vector_each(setting, &settings->list)
		if (strncmp(variable, *setting, strcspn(*setting, "=") + 1) == 0)
			return false;
	return true;
}

static void make_environment(const struct child *child, struct words *environment)
{
	words_add(environment, "LC_ALL=C");
	words_extend(environment, &child->settings);
	/* In a sanitizer build, a report is a crash and a leak is not our business. */
	if (!getenv("ASAN_OPTIONS"))
		words_add(environment, "ASAN_OPTIONS=abort_on_error=1:detect_leaks=0");
	if (!getenv("UBSAN_OPTIONS"))
		words_add(environment, "UBSAN_OPTIONS=print_stacktrace=1");
	for (char **variable = environ; *variable; variable++)
		if (is_inherited(*variable, &child->settings))
			words_add(environment, *variable);
}

/* Runs between vfork and exec, in the parent's memory: system calls only. */
static _Noreturn void become(const struct child *child, const struct words *environment,
			     const int streams[static 3], int failure)
{
	char **arguments = child->arguments.list.items;

	setsid();
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	setrlimit(RLIMIT_CORE, &(struct rlimit){ 0, 0 });
	if (dup2(streams[0], STDIN_FILENO) >= 0 && dup2(streams[1], STDOUT_FILENO) >= 0 &&
	    dup2(streams[2], STDERR_FILENO) >= 0 && (!child->folder || chdir(child->folder) == 0))
		execve(arguments[0], arguments, environment->list.items);
	int number = errno;

	_exit(write(failure, &number, sizeof(number)) < 0 ? 126 : 127);
}

pid_t child_start(const struct child *child, const int streams[static 3])
{
	SCOPED(words_deinit) struct words environment = { 0 };
	int failure[2]; /* carries errno if exec fails */

	/* If our own parent left it ignored, the child's exit status would be thrown away. */
	signal(SIGCHLD, SIG_DFL);
	make_environment(child, &environment);
	if (pipe2(failure, O_CLOEXEC) != 0)
		return -1;
	/* fork would copy the page tables of a hunt for each of its runs. */
	pid_t pid = vfork(); /* NOLINT(*vfork) */

	if (pid == 0)
		become(child, &environment, streams, failure[1]); /* NOLINT(*Vfork) */
	int number = errno;

	close(failure[1]);
	bool has_failed = TEMP_FAILURE_RETRY(read(failure[0], &number, sizeof(number))) > 0;

	close(failure[0]);
	if (has_failed)
		TEMP_FAILURE_RETRY(waitpid(pid, NULL, 0));
	errno = number;
	return has_failed ? -1 : pid;
}

/* Leaves the child unreaped, so that its process group's number can't be given to another. */
static bool has_ended(const struct running_child *process)
{
	siginfo_t info = { 0 };

	if (process->server >= 0)
		return poll(&(struct pollfd){ process->server, POLLIN, 0 }, 1, 0) == 1;
	if (waitid(P_PID, (id_t)process->pid, &info, WEXITED | WNOHANG | WNOWAIT) == 0 &&
	    !info.si_pid)
		return false;
	kill(-process->pid, SIGKILL);
	return true;
}

/* Waits a moment for output, and stores it. False if none came. */
static bool collect(struct running_child *process, long microseconds, struct child_result *result)
{
	struct pollfd polls[] = { [OUTPUT] = { process->pipes[OUTPUT][0], POLLIN, 0 },
				  [ERRORS] = { process->pipes[ERRORS][0], POLLIN, 0 },
				  { process->server, POLLIN, 0 } };
	char chunk[65536];

	if (ppoll(polls, ARRAY_SIZE(polls), &(struct timespec){ 0, microseconds * 1000 }, NULL) <=
	    0)
		return false;
	for (int i = OUTPUT; i <= ERRORS; i++) {
		if (!polls[i].revents)
			continue;
		ssize_t got = TEMP_FAILURE_RETRY(read(polls[i].fd, chunk, sizeof(chunk)));
		struct buffer *text = i == OUTPUT ? &result->output : &result->errors;

		if (got > 0)
			buffer_append(text, chunk, (size_t)got);
		else
			close_end(&process->pipes[i][0]);
		MUST(!text->failed);
	}
	return polls[OUTPUT].revents || polls[ERRORS].revents;
}

static enum child_end watch(const struct child *child, struct running_child *process,
			    struct child_result *result)
{
	double deadline = seconds_now() + child->timeout;

	/* The end of the pipes is not the end of the child, nor the other way round. */
	for (long pause = 100; !interrupted();) {
		bool ended = has_ended(process);

		if (collect(process, ended ? 0 : pause, result))
			pause = 100;
		else if (ended)
			return CHILD_EXITED;
		else
			pause = MIN(pause * 4, 50000);
		if (MAX(result->output.size, result->errors.size) > child->output_limit)
			return CHILD_FLOODED;
		if (!ended && seconds_now() > deadline)
			break;
	}
	return CHILD_TIMED_OUT;
}

/* A shell or a sandbox reports the death of its own child as 128 plus the signal. */
static int signal_of(int status)
{
	static const int fatal[] = { SIGSEGV, SIGABRT, SIGBUS, SIGFPE, SIGILL,
				     SIGTRAP, SIGKILL, SIGSYS, SIGPIPE };

	if (WIFSIGNALED(status))
		return WTERMSIG(status);
	for (size_t i = 0; i < ARRAY_SIZE(fatal); i++)
		if (WEXITSTATUS(status) == 128 + fatal[i])
			return fatal[i];
	return 0;
}

/* Sets errno if it fails. */
static bool start(const struct child *child, struct running_child *process)
{
	process->input = open(child->input ?: "/dev/null", O_RDONLY | O_CLOEXEC);
	if (process->input < 0 || pipe2(process->pipes[OUTPUT], O_CLOEXEC) != 0 ||
	    pipe2(process->pipes[ERRORS], O_CLOEXEC) != 0)
		return false;
	int streams[] = { process->input, process->pipes[OUTPUT][1], process->pipes[ERRORS][1] };

	process->server = fork_servers_start(child->servers, child, streams);
	if (process->server < 0 && (process->pid = child_start(child, streams)) < 0)
		return false;
	for (int i = 0; i < STREAM_COUNT; i++)
		close_end(&process->pipes[i][1]);
	return true;
}

static bool finish(const struct child *child, const struct running_child *process, int *status)
{
	if (process->server >= 0)
		return fork_servers_finish(child->servers, process->server, status);
	kill(-process->pid, SIGKILL);
	TEMP_FAILURE_RETRY(waitpid(process->pid, status, 0));
	return true;
}

struct symrig_error *child_run(const struct child *child, struct child_result *result)
{
	SCOPED(process_deinit)
	struct running_child process = { .pipes = { { -1, -1 }, { -1, -1 } } };
	int status = 0;
	HOLD_INTERRUPTS();

	if (!start(child, &process))
		return error_from_errno(errno, "cannot run %s", child->arguments.list.items[0]);
	result->end = watch(child, &process, result);
	bool has_status = finish(child, &process, &status);

	if (interrupted())
		return error_create(ERROR_SYSTEM, "interrupted");
	/* The death of a fork server says nothing of the run, and leaves one server fewer. */
	if (!has_status) {
		buffer_truncate(&result->output, 0);
		buffer_truncate(&result->errors, 0);
		return child_run(child, result);
	}
	if (result->end == CHILD_EXITED && signal_of(status))
		result->end = CHILD_CRASHED;
	result->code = signal_of(status) ?: WEXITSTATUS(status);
	return NULL;
}
