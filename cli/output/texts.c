#include "cli/output/texts.h"

#include <jansson.h>

#include "base/tools/alloc.h"
#include "base/tools/escape.h"

void texts_deinit(struct texts *texts)
{
	table_deinit(&texts->by_name);
	arena_deinit(&texts->arena);
}

static void escape_json(struct buffer *out, const char *name)
{
	SCOPED(buffer_deinit) struct buffer readable = { 0 };
	json_t *string = json_string(name);

	/* JSON has no way to say bytes that are not UTF-8. */
	if (!string) {
		escape_text(&readable, name);
		string = MUST(json_string(buffer_text(&readable)));
	}
	AUTO_FREE char *json = MUST(json_dumps(string, JSON_ENCODE_ANY | JSON_ENSURE_ASCII));

	json_decref(string);
	buffer_puts(out, json);
}

static const struct text *add_text(struct texts *texts, const char *name)
{
	SCOPED(buffer_deinit) struct buffer escaped = { 0 };

	if (texts->syntax == TSV)
		escape_text(&escaped, name && *name ? name : "-");
	else if (name)
		escape_json(&escaped, name);
	else
		buffer_puts(&escaped, "null");
	MUST(!escaped.failed);
	struct text *text =
		MUST(arena_alloc(&texts->arena, sizeof(*text) + escaped.size + COPY_STEP));

	*text = (struct text){ memcpy(text + 1, escaped.data, escaped.size), escaped.size };
	MUST(table_put(&texts->by_name, (uintptr_t)name, text));
	return text;
}

struct text texts_find(struct texts *texts, const char *name)
{
	return *((const struct text *)table_get(&texts->by_name, (uintptr_t)name)
			 ?: add_text(texts, name));
}
