/*
 * The other half of base/process/fork_server.c. It is preloaded into a program, stops that just
 * before its own constructors and main, and forks it there for each request.
 */
#include <dlfcn.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/process/preload/request.h"

enum {
	LINK = STDIN_FILENO
};

/* Static, since the program goes on using its arguments and settings. */
static char text[REQUEST_SIZE];
static char *arguments[REQUEST_SIZE];

static void reply(int number)
{
	if (send(LINK, &number, sizeof(number), MSG_NOSIGNAL) < 0)
		_exit(EXIT_SUCCESS);
}

/* Gives the size of the text. It skips a word to stop that came after its run had ended. */
static size_t receive(int streams[static REQUEST_STREAMS])
{
	for (;;) {
		union request_control control;
		struct msghdr message =
			request_message(&(struct iovec){ text, sizeof(text) }, &control);
		ssize_t size = recvmsg(LINK, &message, 0);

		if (size <= 0)
			_exit(EXIT_SUCCESS);
		if (message.msg_controllen) {
			memcpy(streams, CMSG_DATA(&control.header), REQUEST_STREAMS * sizeof(int));
			return (size_t)size;
		}
	}
}

/* Makes this process what the request asks for, and gives the number of arguments. */
static int become(size_t size, const int streams[static REQUEST_STREAMS])
{
	char *word = text + strlen(text) + 1;
	int count = 1;

	setsid();
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	for (int i = 0; i < REQUEST_STREAMS; i++) {
		dup2(streams[i], i);
		close(streams[i]);
	}
	if (chdir(text) != 0)
		_exit(127);
	/* What a wrapper has set wins, as it does in a plain run. */
	for (; *word; word += strlen(word) + 1) {
		char *value = strchr(word, '=');

		*value = '\0';
		const char *own = getenv(word);

		setenv(word, value + 1, own && !*own);
		*value = '=';
	}
	for (word++; word < text + size; word += strlen(word) + 1)
		arguments[count++] = word;
	return count;
}

static int see_out(pid_t pid, int endings)
{
	struct pollfd events[] = { { endings, POLLIN, 0 }, { LINK, POLLIN, 0 } };
	struct signalfd_siginfo ending;
	int status = 0;

	poll(events, 2, -1);
	kill(pid, SIGKILL);
	kill(-pid, SIGKILL);
	waitpid(pid, &status, 0);
	if (read(endings, &ending, sizeof(ending)) < 0)
		_exit(EXIT_FAILURE);
	return status;
}

/* Returns only in a copy. */
static int serve(void)
{
	sigset_t ended, before;

	sigemptyset(&ended);
	sigaddset(&ended, SIGCHLD);
	sigprocmask(SIG_BLOCK, &ended, &before);
	sigaction(SIGCHLD, &(struct sigaction){ .sa_flags = SA_NOCLDSTOP }, NULL);
	int endings = signalfd(-1, &ended, 0), streams[REQUEST_STREAMS];

	for (reply(0);;) {
		size_t size = receive(streams);
		pid_t pid = fork();

		if (pid < 0)
			_exit(EXIT_FAILURE);
		if (pid == 0) {
			close(endings);
			sigprocmask(SIG_SETMASK, &before, NULL);
			return become(size, streams);
		}
		for (int i = 0; i < REQUEST_STREAMS; i++)
			close(streams[i]);
		reply(see_out(pid, endings));
	}
}

typedef int starter(void *main, int count, char **words, void *init, void *fini, void *loader_fini,
		    void *stack_end);
starter __libc_start_main; /* NOLINT(*-reserved-identifier,cert-dcl*) */

int __libc_start_main(void *main, int count, char **words, void *init, void *fini, /* NOLINT */
		      void *loader_fini, void *stack_end)
{
	starter *start = (starter *)dlsym(RTLD_NEXT, "__libc_start_main");
	char *wrappers = getenv(WRAPPERS_LEFT);

	if (wrappers && *wrappers == '1') {
		*wrappers = '0';
		return start(main, count, words, init, fini, loader_fini, stack_end);
	}
	/* Anything else is one more wrapper, or has arguments that a request would lack. */
	if (count != 2 || strcmp(words[1], IDLE_ARGUMENT) != 0)
		_exit(EXIT_FAILURE);
	unsetenv(WRAPPERS_LEFT);
	unsetenv("LD_PRELOAD");
	arguments[0] = words[0];
	return start(main, serve(), arguments, init, fini, loader_fini, stack_end);
}
