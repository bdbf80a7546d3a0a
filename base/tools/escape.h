/* Names come from input, so every output passes them through one of these. */
#pragma once

#include <stdio.h>

#include "base/buffer.h"

/*
 * For terminals, TSV and TAP. A backslash, tab, newline and carriage return become \\, \t, \n and
 * \r. Other control characters, text-direction controls and bytes that are not UTF-8 become \xNN.
 * The result is valid UTF-8 on one line, so it also suits a JSON library.
 */
void escape_text(struct buffer *out, const char *text);
/* Undoes escape_text in place. Anything else after a backslash stays as it is. */
void unescape_text(char *text);
/* escape_text, and then entities, for XML and HTML content and attributes. */
void escape_markup(struct buffer *out, const char *text);
/* One word for a POSIX shell, quoted if it has to be, with no raw control character. */
void escape_shell(struct buffer *out, const char *text);
/* escape_text, straight to a stream. */
void print_escaped(FILE *stream, const char *text);
