/* What the disk and the memory backend each provide. Private to core/io. */
#pragma once

#include <limits.h>

#include "base/buffer.h"
#include "core/io/files.h"

struct file {
	struct file_info info;
	int descriptor;	       /* -1 once `view` holds everything */
	int stream;	       /* where more comes from, to be appended to `descriptor`; or -1 */
	uint64_t spooled;      /* how much has come from `stream` */
	struct file_view view; /* `data` is NULL until there is one */
	bool is_mapped;
	struct buffer copy; /* backs the view of what can't be mapped */
	char path[];
};

/* Each returns 0 or an errno value. Only the disk's calls get paths that still hold links. */
struct files_backend {
	/* Whether it takes any ordinary path, and not just one that path_resolve() made. */
	bool resolves_paths;
	int (*stat)(struct symrig_files *files, const char *path, bool follow_link,
		    struct file_info *info);
	int (*read_link)(struct symrig_files *files, const char *path, char target[PATH_MAX]);
	int (*list)(struct symrig_files *files, const char *path, struct file_names *names);
	/* `file->info` comes in as `stat` gave it. */
	int (*open)(struct symrig_files *files, const char *path, struct file *file);
	int (*open_standard_input)(struct file *file);
	void (*destroy)(struct symrig_files *files);
};

/* The first member of each backend's own structure. */
struct symrig_files {
	const struct files_backend *backend;
};

/* Walks `path` inside `root`, a name at a time, and follows links itself. "" is the real root. */
int path_resolve(struct symrig_files *files, const char *root, const char *path,
		 char resolved[PATH_MAX]);

int file_names_add(struct file_names *names, const char *name);
/* Starts to keep what `stream` gives in a temporary file. The file takes the descriptor. */
int file_spool(struct file *file, int stream);
