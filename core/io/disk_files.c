/* The backend that reaches the disk. */
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/fs.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include "core/io/backend.h"

static struct file_info info_of(const struct stat *status)
{
	mode_t mode = status->st_mode;

	return (struct file_info){
		.type = S_ISREG(mode)			   ? FILE_REGULAR
			: S_ISDIR(mode)			   ? FILE_FOLDER
			: S_ISLNK(mode)			   ? FILE_LINK
			: S_ISFIFO(mode) || S_ISSOCK(mode) ? FILE_STREAM
							   : FILE_DEVICE,
		.size = S_ISREG(mode) ? (uint64_t)status->st_size : 0,
		.identity = { major(status->st_dev), minor(status->st_dev), status->st_ino, 0 },
	};
}

static int disk_stat(struct symrig_files *files, const char *path, bool follow_link,
		     struct file_info *info)
{
	struct stat status;

	(void)files;
	if (fstatat(AT_FDCWD, path, &status, follow_link ? 0 : AT_SYMLINK_NOFOLLOW) != 0)
		return errno;
	*info = info_of(&status);
	return 0;
}

static int disk_read_link(struct symrig_files *files, const char *path, char target[PATH_MAX])
{
	ssize_t length = readlink(path, target, PATH_MAX - 1);

	(void)files;
	if (length < 0)
		return errno;
	target[length] = '\0';
	return 0;
}

static int disk_list(struct symrig_files *files, const char *path, struct file_names *names)
{
	DIR *folder = opendir(path);
	int failure = 0;

	(void)files;
	if (!folder)
		return errno;
	for (const struct dirent *entry; !failure && (entry = readdir(folder));)
		if (!text_is(entry->d_name, ".") && !text_is(entry->d_name, ".."))
			failure = file_names_add(names, entry->d_name);
	closedir(folder);
	return failure;
}

static int64_t nanoseconds(int64_t seconds, int64_t fraction)
{
	return seconds > 0 && seconds < INT64_MAX / SECOND ? seconds * SECOND + fraction : 0;
}

static struct file_times times_of(int descriptor, const struct stat *status)
{
	/* A program can set mtime to the future, and a mere new link moves ctime. */
	struct file_times times = {
		.written = MIN(nanoseconds(status->st_mtim.tv_sec, status->st_mtim.tv_nsec),
			       nanoseconds(status->st_ctim.tv_sec, status->st_ctim.tv_nsec)),
	};
#ifdef STATX_BTIME
	struct statx more;

	if (statx(descriptor, "", AT_EMPTY_PATH, STATX_BTIME, &more) == 0 &&
	    more.stx_mask & STATX_BTIME)
		times.created = nanoseconds(more.stx_btime.tv_sec, more.stx_btime.tv_nsec);
#else
	(void)descriptor;
#endif
	return times;
}

static int adopt_regular(struct file *file, int descriptor)
{
	struct stat status;
	union {
		long declared;
		uint32_t written; /* file systems write an int, whatever the request says */
	} generation = { 0 };

	file->descriptor = descriptor;
	if (fstat(descriptor, &status) != 0)
		return errno;
	if (!S_ISREG(status.st_mode))
		return EINVAL;
	file->info = info_of(&status);
	file->info.times = times_of(descriptor, &status);
	if (ioctl(descriptor, FS_IOC_GETVERSION, &generation) == 0)
		file->info.identity.generation = generation.written;
	return 0;
}

static int disk_open(struct symrig_files *files, const char *path, struct file *file)
{
	bool is_stream = file->info.type == FILE_STREAM;
	int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY | (is_stream ? 0 : O_NONBLOCK));

	(void)files;
	if (descriptor < 0)
		return errno;
	return is_stream ? file_spool(file, descriptor) : adopt_regular(file, descriptor);
}

static int disk_open_standard_input(struct file *file)
{
	struct stat status;

	if (isatty(STDIN_FILENO))
		return ENOTTY;
	if (fstat(STDIN_FILENO, &status) != 0)
		return errno;
	int descriptor = fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0);

	if (descriptor < 0)
		return errno;
	if (S_ISREG(status.st_mode) && lseek(descriptor, 0, SEEK_CUR) == 0)
		return adopt_regular(file, descriptor);
	return file_spool(file, descriptor);
}

static void disk_destroy(struct symrig_files *files)
{
	free(files);
}

static const struct files_backend disk_backend = {
	.resolves_paths = true,
	.stat = disk_stat,
	.read_link = disk_read_link,
	.list = disk_list,
	.open = disk_open,
	.open_standard_input = disk_open_standard_input,
	.destroy = disk_destroy,
};

struct symrig_error *files_create_disk(struct symrig_files **files)
{
	TRY_ALLOC(*files = malloc(sizeof(**files)));
	(*files)->backend = &disk_backend;
	return NULL;
}
