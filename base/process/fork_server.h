/*
 * Loading perf's libraries takes five times as long as reading a bundle. A fork server is a perf
 * that has been loaded once, and that forks a fresh copy of itself for each run.
 */
#pragma once

#include <stdbool.h>

#include "base/process/child.h"

struct fork_servers;

/*
 * Starts enough for that many runs at a time. NULL if the program can't be one: if it is static,
 * has an older C library than ours, or is a script that does more than start another program.
 */
struct fork_servers *fork_servers_create(const char *program, size_t count);
void fork_servers_destroy(struct fork_servers *servers);

/* Has an idle one run the child, and gives the socket to it. -1 if none can. */
int fork_servers_start(struct fork_servers *servers, const struct child *child,
		       const int streams[static 3]);
/* Kills the run if it is still going, and gives its wait status. False if the server is gone. */
bool fork_servers_finish(struct fork_servers *servers, int link, int *status);
