/* What the JSON reports share. */
#pragma once

#include <jansson.h>

#include "base/buffer.h"

/* The text itself if it is UTF-8, and else escaped. NULL gives null. */
json_t *json_text(const char *text);
json_t *json_hex(const char *prefix, uint64_t value);
/* Consumes the value. */
void json_print(json_t *value, struct buffer *out);
