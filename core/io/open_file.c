/* Reading an open file: from its view, from a descriptor, or from a stream through a spool. */
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#include "core/io/backend.h"

#define MAX_COPY_SIZE ((size_t)1 << 30)
#define READ_SIZE ((size_t)64 << 10)

static void close_descriptor(int *descriptor)
{
	if (*descriptor >= 0)
		close(*descriptor);
	*descriptor = -1;
}

void file_close(struct file *file)
{
	if (!file)
		return;
	if (file->is_mapped)
		munmap((void *)file->view.data, file->view.size);
	close_descriptor(&file->descriptor);
	close_descriptor(&file->stream);
	buffer_deinit(&file->copy);
	free(file);
}

const char *file_path(const struct file *file)
{
	return file->path;
}

const struct file_info *file_info(const struct file *file)
{
	return &file->info;
}

struct file_identity file_mapped_identity(const struct file *file)
{
	struct file_identity identity = file->info.identity, listed = identity;
	FILE *maps = file->is_mapped ? fopen("/proc/self/maps", "re") : NULL;
	uintptr_t start;

	if (!maps)
		return identity;
	while (fscanf(maps, "%" SCNxPTR "-%*x %*s %*x %" SCNx32 ":%" SCNx32 " %" SCNu64 "%*[^\n]",
		      &start, &listed.major, &listed.minor, &listed.inode) == 4)
		if (start == (uintptr_t)file->view.data)
			identity = listed;
	fclose(maps);
	return identity;
}

int file_spool(struct file *file, int stream)
{
	file->stream = stream;
	file->info = (struct file_info){ .type = FILE_STREAM };
	file->descriptor =
		open(secure_getenv("TMPDIR") ?: "/tmp", O_TMPFILE | O_RDWR | O_CLOEXEC, 0600);
	if (file->descriptor < 0)
		file->descriptor = memfd_create("spool", MFD_CLOEXEC);
	return file->descriptor < 0 ? errno : 0;
}

static struct symrig_error *append_to_spool(struct file *file, const char *bytes, size_t size)
{
	while (size) {
		ssize_t written = write(file->descriptor, bytes, size);

		if (written < 0 && errno == EINTR)
			continue;
		if (written < 0)
			return error_from_errno(errno, "%s: cannot keep a copy in $TMPDIR",
						file->path);
		bytes += written;
		size -= (size_t)written;
		file->spooled += (uint64_t)written;
	}
	return NULL;
}

/* Takes no more than it needs, so that an endless stream of rubbish is refused at once. */
static struct symrig_error *spool_up_to(struct file *file, uint64_t end)
{
	char bytes[READ_SIZE];

	while (file->stream >= 0 && file->spooled < end) {
		ssize_t got = read(file->stream, bytes, sizeof(bytes));

		if (got > 0)
			TRY(append_to_spool(file, bytes, (size_t)got));
		else if (got == 0)
			close_descriptor(&file->stream);
		else if (errno != EINTR)
			return error_from_errno(errno, "%s", file->path);
	}
	return NULL;
}

struct symrig_error *file_read(struct file *file, uint64_t offset, void *bytes, size_t size,
			       size_t *got)
{
	*got = 0;
	if (offset > INT64_MAX || size > INT64_MAX - offset)
		return NULL;
	if (file->view.data) {
		if (size && offset < file->view.size) {
			*got = MIN(size, file->view.size - (size_t)offset);
			memcpy(bytes, file->view.data + offset, *got);
		}
		return NULL;
	}
	if (file->stream >= 0)
		TRY(spool_up_to(file, offset + size));
	while (*got < size) {
		ssize_t count = pread64(file->descriptor, (char *)bytes + *got, size - *got,
					(off64_t)(offset + *got));

		if (count == 0)
			break;
		if (count > 0)
			*got += (size_t)count;
		else if (errno != EINTR)
			return error_from_errno(errno, "%s", file->path);
	}
	return NULL;
}

static bool map_whole(struct file *file)
{
	size_t size = (size_t)file->info.size;

	if (size == 0 || size != file->info.size)
		return false;
	void *data = mmap(NULL, size, PROT_READ, MAP_PRIVATE, file->descriptor, 0);

	if (data == MAP_FAILED)
		return false;
	file->view = (struct file_view){ data, size };
	file->is_mapped = true;
	return true;
}

static struct symrig_error *copy_whole(struct file *file)
{
	struct buffer *copy = &file->copy;

	buffer_truncate(copy, 0);
	for (size_t got = READ_SIZE; got == READ_SIZE;) {
		size_t offset = copy->size;

		if (MAX(offset, file->info.size) > MAX_COPY_SIZE)
			return error_create(ERROR_LIMIT,
					    "%s: cannot be mapped, and is larger than 1 GiB",
					    file->path);
		TRY_ALLOC(buffer_extend(copy, READ_SIZE));
		TRY(file_read(file, offset, copy->data + offset, READ_SIZE, &got));
		buffer_truncate(copy, offset + got);
	}
	file->view = (struct file_view){ (const uint8_t *)copy->data, copy->size };
	return NULL;
}

struct symrig_error *file_view(struct file *file, struct file_view *view)
{
	if (!file->view.data && !map_whole(file))
		TRY(copy_whole(file));
	close_descriptor(&file->descriptor);
	*view = file->view;
	return NULL;
}
