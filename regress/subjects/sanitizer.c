#include "regress/subjects/sanitizer.h"

#include "base/tools/alloc.h"

enum {
	TOP_FRAMES = 3
};

static char *take_line(const char **text)
{
	int length = (int)strcspn(*text, "\n");
	char *line = must_printf("%.*s", length, *text);

	*text += length + ((*text)[length] == '\n');
	return line;
}

static bool print_kind(const char *line, struct buffer *out)
{
	const char *error = strstr(line, "==ERROR: ") ?: strstr(line, "==WARNING: ");
	const char *kind = error ? strstr(error, "Sanitizer: ") : NULL;

	if (!kind)
		return false;
	kind += strlen("Sanitizer: ");
	kind += starts_with(kind, "attempting ") ? strlen("attempting ") : 0;
	buffer_printf(out, REPORT_PREFIX "%.*s", (int)strcspn(kind, " :"), kind);
	return true;
}

/* In "#0 0x55 in name file:1". NULL for a frame with no name, and for the sanitizer's own. */
static const char *function_of(const char *frame)
{
	const char *name = strstr(frame, " in ");

	if (!name || strstr(name, " in __interceptor_") || strstr(name, " in __asan") ||
	    strstr(name, " in __sanitizer") || strstr(name, "libsanitizer/"))
		return NULL;
	return name + strlen(" in ");
}

/* The first stack is that of the fault. Others say where the memory came from. */
static void print_top_frames(const char *text, size_t most, struct buffer *out)
{
	bool has_begun = false;

	for (size_t count = 0; *text && count < most;) {
		AUTO_FREE char *line = take_line(&text);
		bool is_frame = line[strspn(line, " ")] == '#';
		const char *name = is_frame ? function_of(line) : NULL;

		if (!is_frame && (has_begun || strstr(line, ": runtime error: ")))
			return;
		has_begun = is_frame;
		if (name)
			buffer_printf(out, "%s%.*s", count++ ? ", " : " in ",
				      (int)strcspn(name, " "), name);
	}
}

/*
 * UBSan's words hold the values at fault, so the place stands for them. One bad pointer gets a
 * report at each use, so that place is the whole function if it is known.
 */
static void print_undefined(const char *place, const char *stack, struct buffer *out)
{
	SCOPED(buffer_deinit) struct buffer function = { 0 };

	print_top_frames(stack, 1, &function);
	buffer_printf(out, REPORT_PREFIX "undefined behaviour at %.*s%s",
		      (int)strcspn(place, function.size ? ":" : ""), place, buffer_text(&function));
}

bool sanitizer_next_report(const char **errors, struct buffer *out)
{
	while (**errors) {
		AUTO_FREE char *line = take_line(errors);
		char *undefined = strstr(line, ": runtime error: ");

		if (undefined) {
			*undefined = '\0';
			print_undefined(base_name(line), *errors, out);
			return true;
		}
		if (print_kind(line, out)) {
			print_top_frames(*errors, TOP_FRAMES, out);
			return true;
		}
	}
	return false;
}
