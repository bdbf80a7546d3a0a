#include "regress/reports/json_values.h"

#include <inttypes.h>

#include "base/tools/alloc.h"
#include "base/tools/escape.h"

json_t *json_text(const char *text)
{
	SCOPED(buffer_deinit) struct buffer escaped = { 0 };
	json_t *value = text ? json_string(text) : json_null();

	if (value)
		return value;
	escape_text(&escaped, text);
	return MUST(json_string(buffer_text(&escaped)));
}

json_t *json_hex(const char *prefix, uint64_t value)
{
	return MUST(json_sprintf("%s%" PRIx64, prefix, value));
}

void json_print(json_t *value, struct buffer *out)
{
	AUTO_FREE char *text = MUST(json_dumps(value, JSON_INDENT(2) | JSON_ENSURE_ASCII));

	buffer_printf(out, "%s\n", text);
	json_decref(value);
}
