/*
 * What a fork server reads from the socket that is its standard input. A request is one message,
 * with the three standard streams and these strings: the folder, the settings, an empty one, and
 * the arguments after the first. A message without streams stops the run.
 *
 * The server sends an int when it is ready, and the wait status after each run.
 */
#pragma once

#include <sys/socket.h>

#define WRAPPERS_LEFT "SYMRIG_WRAPPERS_LEFT" /* "1" while a script has yet to start the program */
#define IDLE_ARGUMENT "--version"	     /* harmless, should the program run after all */

enum {
	REQUEST_SIZE = 16384,
	REQUEST_STREAMS = 3,
};

union request_control {
	struct cmsghdr header;
	char room[CMSG_SPACE(REQUEST_STREAMS * sizeof(int))];
};

static inline struct msghdr request_message(struct iovec *text, union request_control *control)
{
	return (struct msghdr){ .msg_iov = text,
				.msg_iovlen = 1,
				.msg_control = control,
				.msg_controllen = sizeof(*control) };
}
