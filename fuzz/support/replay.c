/* The main program of a target that is built without a fuzzing engine: it runs the given files. */
#include "base/tools/alloc.h"
#include "base/tools/disk.h"
#include "fuzz/support/target.h"

#define LARGEST_INPUT ((size_t)1 << 30)

static struct symrig_error *replay(const char *path)
{
	SCOPED(buffer_deinit) struct buffer contents = { 0 };

	TRY(disk_read(path, LARGEST_INPUT, &contents));

	/* A buffer has room to spare, which would hide a read past the end. */
	AUTO_FREE uint8_t *exact = MUST(malloc(contents.size ?: 1));

	fprintf(stderr, "Running: %s\n", path);
	LLVMFuzzerTestOneInput(memcpy(exact, buffer_text(&contents), contents.size), contents.size);
	return NULL;
}

int main(int argc, char **argv)
{
	if (argc < 2) {
		fprintf(stderr, "usage: %s FILE...\n", argv[0]);
		return 2;
	}
	for (int i = 1; i < argc; i++) {
		OWNED(error_destroy) struct symrig_error *error = replay(argv[i]);

		if (error) {
			fprintf(stderr, "%s\n", error->message);
			return 2;
		}
	}
	return 0;
}
