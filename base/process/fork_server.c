#include "base/process/fork_server.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <regex.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/process/preload/request.h"
#include "base/tools/alloc.h"

enum {
	START_MILLISECONDS = 10000,
	LONGEST_WRAPPER = 4096,
};

/* The library is part of the program, so that nothing has to be installed or found. */
__asm__(".pushsection .rodata\n"
	"preload_start: .incbin \"base/process/preload/fork_server.so\"\n"
	"preload_end:\n"
	".popsection");
extern const char preload_start[] __attribute__((visibility("hidden")));
extern const char preload_end[] __attribute__((visibility("hidden")));

struct fork_servers {
	char *program;
	VECTOR(pid_t) pids;
	pthread_mutex_t lock;
	VECTOR(int) idle; /* their sockets */
};

/* Comments, assignments and one exec, with nothing that could differ from run to run. */
#define TEXT "([-+=:,./_'\"{}[:alnum:]]|\\$\\{?[_[:alpha:]])"
#define ASSIGNMENT "(export +)?[_[:alpha:]][_[:alnum:]]*=" TEXT "*"
#define PLAIN_WRAPPER                               \
	"^#![^\n]*\n((#[^\n]*|" ASSIGNMENT ")?\n)*" \
	"(" ASSIGNMENT " +)*exec (" TEXT "|[ \t]|\\\\\n)+\"\\$@\"\n*$"

/* How many scripts run before the program does. -1 if a fork would leave out some of their work. */
static int count_wrappers(const char *program)
{
	char text[LONGEST_WRAPPER] = { 0 };
	int file = open(program, O_RDONLY | O_CLOEXEC);
	ssize_t size = read(file, text, sizeof(text) - 1);
	regex_t plain;

	close(file);
	if (!starts_with(text, "#!"))
		return 0;
	if (size == sizeof(text) - 1 || regcomp(&plain, PLAIN_WRAPPER, REG_EXTENDED | REG_NOSUB))
		return -1;
	bool is_plain = regexec(&plain, text, 0, NULL, 0) == 0;

	regfree(&plain);
	return is_plain ? 1 : -1;
}

static bool receive(int link, int *number)
{
	return TEMP_FAILURE_RETRY(recv(link, number, sizeof(*number), 0)) == sizeof(*number);
}

static bool add_server(struct fork_servers *servers, const struct child *server)
{
	int ends[2], ready;

	if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0)
		return false;
	int nothing = open("/dev/null", O_WRONLY | O_CLOEXEC);
	pid_t pid = child_start(server, (int[]){ ends[1], nothing, nothing });

	close(nothing);
	close(ends[1]);
	vector_add(&servers->idle, ends[0]);
	if (pid < 0)
		return false;
	vector_add(&servers->pids, pid);
	return poll(&(struct pollfd){ ends[0], POLLIN, 0 }, 1, START_MILLISECONDS) == 1 &&
	       receive(ends[0], &ready);
}

struct fork_servers *fork_servers_create(const char *program, size_t count)
{
	SCOPED(child_deinit) struct child server = { .folder = "/" };
	int wrappers = count_wrappers(program);

	if (wrappers < 0 || getenv("LD_PRELOAD"))
		return NULL;
	struct fork_servers *servers = must_calloc(1, sizeof(*servers));
	int library = memfd_create("fork-server", MFD_CLOEXEC);
	size_t size = (uintptr_t)preload_end - (uintptr_t)preload_start;
	bool works = write(library, preload_start, size) == (ssize_t)size;

	servers->program = must_strdup(program);
	pthread_mutex_init(&servers->lock, NULL);
	words_add(&server.arguments, program, IDLE_ARGUMENT);
	words_printf(&server.settings, "LD_PRELOAD=/proc/%d/fd/%d", getpid(), library);
	words_printf(&server.settings, WRAPPERS_LEFT "=%d", wrappers);
	/* A request can set only what is empty. */
	words_add(&server.settings, "HOME=");
	while (works && count--)
		works = add_server(servers, &server);
	close(library);
	if (!works)
		fork_servers_destroy(TAKE(servers));
	return servers;
}

void fork_servers_destroy(struct fork_servers *servers)
{
	if (!servers)
		return;
	vector_each(link, &servers->idle)
		close(*link);
	vector_each(pid, &servers->pids) {
		kill(-*pid, SIGKILL);
		TEMP_FAILURE_RETRY(waitpid(*pid, NULL, 0));
	}
	vector_deinit(&servers->idle);
	vector_deinit(&servers->pids);
	pthread_mutex_destroy(&servers->lock);
	free(servers->program);
	free(servers);
}

static int take_idle(struct fork_servers *servers)
{
	pthread_mutex_lock(&servers->lock);
	int link = servers->idle.count ? servers->idle.items[--servers->idle.count] : -1;

	pthread_mutex_unlock(&servers->lock);
	return link;
}

static void add_string(struct buffer *text, const char *string)
{
	buffer_append(text, string, strlen(string) + 1);
}

int fork_servers_start(struct fork_servers *servers, const struct child *child,
		       const int streams[static 3])
{
	SCOPED(buffer_deinit) struct buffer text = { 0 };
	const size_t streams_size = REQUEST_STREAMS * sizeof(int);
	union request_control control = { 0 };

	if (!servers || !child->folder ||
	    !text_is(child->arguments.list.items[0], servers->program))
		return -1;
	add_string(&text, child->folder);
	vector_each(setting, &child->settings.list)
		add_string(&text, *setting);
	add_string(&text, "");
	for (size_t i = 1; i < child->arguments.list.count; i++)
		add_string(&text, child->arguments.list.items[i]);
	control.header = (struct cmsghdr){ .cmsg_len = CMSG_LEN(streams_size),
					   .cmsg_level = SOL_SOCKET,
					   .cmsg_type = SCM_RIGHTS };
	memcpy(control.room + CMSG_LEN(0), streams, streams_size);
	struct iovec part = { text.data, text.size };
	struct msghdr message = request_message(&part, &control);
	int link = !text.failed && text.size < REQUEST_SIZE ? take_idle(servers) : -1;

	if (link < 0 || TEMP_FAILURE_RETRY(sendmsg(link, &message, MSG_NOSIGNAL)) > 0)
		return link;
	close(link);
	return -1;
}

bool fork_servers_finish(struct fork_servers *servers, int link, int *status)
{
	if (poll(&(struct pollfd){ link, POLLIN, 0 }, 1, 0) != 1)
		send(link, "", 1, MSG_NOSIGNAL);
	if (!receive(link, status)) {
		close(link);
		return false;
	}
	pthread_mutex_lock(&servers->lock);
	vector_add(&servers->idle, link);
	pthread_mutex_unlock(&servers->lock);
	return true;
}
