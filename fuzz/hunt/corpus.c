#include "fuzz/hunt/corpus.h"

#include <dirent.h>
#include <errno.h>
#include <inttypes.h>

#include "base/table.h"
#include "base/tools/alloc.h"
#include "base/tools/disk.h"

#define FIRST_LINE "symrig-tape 1\n"
#define SUFFIX ".tape"
#define DIGITS "0123456789abcdef"

enum {
	LONGEST_FILE = 1 << 20,
};

/* The tracks that a later release has beyond ours are left aside. */
static struct symrig_error *parse(const char *path, const char *text, struct tape *tape)
{
	if (!starts_with(text, FIRST_LINE))
		return error_create(ERROR_INVALID, "%s:1: expected 'symrig-tape 1'", path);
	text += strlen(FIRST_LINE);
	for (size_t track = 0; *text && track < TRACK_COUNT; track++) {
		size_t digits = strspn(text, DIGITS);

		if (digits % 2 || text[digits] != '\n')
			return error_create(ERROR_INVALID,
					    "%s:%zu: expected a line of bytes in hex", path,
					    track + 2);
		for (size_t i = 0; i < digits; i += 2) {
			uint64_t value = strtoul((char[]){ text[i], text[i + 1], 0 }, NULL, 16);

			vector_add(&tape->tracks[track],
				   (struct choice){ .value = (uint8_t)value });
		}
		text += digits + 1;
	}
	return NULL;
}

static struct symrig_error *load(struct corpus *corpus, const char *name)
{
	SCOPED(buffer_deinit) struct buffer text = { 0 };
	AUTO_FREE char *path = must_printf("%s/%s", corpus->folder, name);

	TRY(disk_read(path, LONGEST_FILE, &text));
	return parse(path, buffer_text(&text), vector_add(&corpus->tapes, (struct tape){ 0 }));
}

static int is_tape(const struct dirent *entry)
{
	return ends_with(entry->d_name, SUFFIX);
}

struct symrig_error *corpus_open(struct corpus *corpus, const char *folder)
{
	AUTO_FREE struct dirent **entries = NULL;
	struct symrig_error *error = NULL;

	corpus->folder = must_printf("%s/corpus", folder);
	int count = scandir(corpus->folder, &entries, is_tape, alphasort);

	if (count < 0 && errno != ENOENT)
		return error_from_errno(errno, "%s", corpus->folder);
	for (int i = 0; i < count; i++) {
		error = error ?: load(corpus, entries[i]->d_name);
		free(entries[i]);
	}
	return error;
}

void corpus_deinit(struct corpus *corpus)
{
	vector_each(tape, &corpus->tapes)
		tape_deinit(tape);
	vector_deinit(&corpus->tapes);
	free(corpus->folder);
}

struct symrig_error *corpus_add(struct corpus *corpus, const struct tape *tape)
{
	SCOPED(buffer_deinit) struct buffer text = { 0 };

	buffer_puts(&text, FIRST_LINE);
	for (size_t track = 0; track < TRACK_COUNT; track++) {
		vector_each(choice, &tape->tracks[track])
			buffer_printf(&text, "%02x", choice->value);
		buffer_putc(&text, '\n');
	}
	TRY_ALLOC(!text.failed);
	/* The names keep the order, and the hash keeps those of two hunts apart. */
	AUTO_FREE char *path = must_printf("%s/%06zu-%016" PRIx64 SUFFIX, corpus->folder,
					   corpus->tapes.count, hash_bytes(text.data, text.size));

	tape_copy(vector_add(&corpus->tapes, (struct tape){ 0 }), tape);
	TRY(disk_make_folders(corpus->folder));
	return disk_write(path, text.data, text.size, REPLACE_EXISTING);
}
