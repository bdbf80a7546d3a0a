/* The public functions that only wrap: the version, errors, statuses and files in memory. */
#include "core/io/files.h"
#include "core/symrig.h"

const char *symrig_version(void)
{
	return PACKAGE_VERSION;
}

enum symrig_error_code symrig_error_code(const struct symrig_error *error)
{
	static const enum symrig_error_code codes[] = {
		[ERROR_NO_MEMORY] = SYMRIG_ERROR_NO_MEMORY,
		[ERROR_NOT_FOUND] = SYMRIG_ERROR_NOT_FOUND,
		[ERROR_SYSTEM] = SYMRIG_ERROR_SYSTEM,
		[ERROR_INVALID] = SYMRIG_ERROR_INVALID,
		[ERROR_TRUNCATED] = SYMRIG_ERROR_TRUNCATED,
		[ERROR_UNSUPPORTED] = SYMRIG_ERROR_UNSUPPORTED,
		[ERROR_LIMIT] = SYMRIG_ERROR_LIMIT,
	};

	return codes[error->kind];
}

const char *symrig_error_message(const struct symrig_error *error)
{
	return error->message;
}

void symrig_error_destroy(struct symrig_error *error)
{
	error_destroy_owned(&error);
}

const char *symrig_status_name(enum symrig_status status)
{
	static const char *const names[] = {
		[SYMRIG_VERIFIED] = "verified",
		[SYMRIG_UNVERIFIED] = "unverified",
		[SYMRIG_NO_MAP] = "no-map",
		[SYMRIG_NO_FILE] = "no-file",
		[SYMRIG_BUILD_ID_MISMATCH] = "build-id-mismatch",
		[SYMRIG_NO_SYMBOL] = "no-symbol",
		[SYMRIG_UNTRUSTED] = "untrusted",
		[SYMRIG_STALE] = "stale",
		[SYMRIG_BAD_FILE] = "bad-file",
		[SYMRIG_GUEST] = "guest",
	};

	return (size_t)status < ARRAY_SIZE(names) ? names[status] : "unknown";
}

struct symrig_error *symrig_files_create(struct symrig_files **files)
{
	return files_create_memory(files);
}

void symrig_files_destroy(struct symrig_files *files)
{
	files_destroy_owned(&files);
}

struct symrig_error *symrig_files_add(struct symrig_files *files, const char *path,
				      const void *data, size_t size)
{
	return files_add(files, path, data ?: "", size, NULL);
}

struct symrig_error *symrig_files_add_link(struct symrig_files *files, const char *path,
					   const char *target)
{
	return files_add_link(files, path, target);
}

struct symrig_error *symrig_files_set_inode(struct symrig_files *files, const char *path,
					    uint32_t major, uint32_t minor, uint64_t inode)
{
	struct file_identity identity = { .major = major, .minor = minor, .inode = inode };
	OWNED(file_close) struct file *file = NULL;
	AUTO_FREE char *real_path = NULL;
	struct file_view view;

	TRY(files_real_path(files, NULL, path, &real_path));
	TRY(file_open(files, NULL, real_path, &file));
	TRY(file_view(file, &view));
	return files_add(files, real_path, view.data, view.size, &identity);
}
