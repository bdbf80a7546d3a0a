/*
 * Names as TSV fields or JSON strings. Each is escaped once and then known by its address, so a
 * name must not change or be freed meanwhile. A set that is zeroed but for its syntax is ready.
 */
#pragma once

#include "base/arena.h"
#include "base/table.h"
#include "cli/output/digits.h"

#define COPY_STEP 64
#define RECENT_TEXT_BITS 10

enum syntax {
	TSV,
	JSON,
};

/* Bytes that are ready to be printed. COPY_STEP more may be read after them. */
struct text {
	const char *bytes;
	size_t size;
};

struct texts {
	enum syntax syntax;
	struct table by_name;
	struct recent_text {
		const char *name;
		struct text text;
	} recent[1 << RECENT_TEXT_BITS];
	struct arena arena;
};

void texts_deinit(struct texts *texts);
struct text texts_find(struct texts *texts, const char *name);

/* NULL gives the syntax's word for no value. */
static inline struct text texts_get(struct texts *texts, const char *name)
{
	struct recent_text *recent =
		&texts->recent[(uintptr_t)name * 0x9e3779b97f4a7c15 >> (64 - RECENT_TEXT_BITS)];

	if (__builtin_expect(recent->name != name || !recent->text.bytes, false))
		*recent = (struct recent_text){ name, texts_find(texts, name) };
	return recent->text;
}

/* A copy of a fixed size is a few instructions, where an exact one is a call and a bad guess. */
static inline char *put_text(char *out, struct text text)
{
	if (text.size > COPY_STEP)
		return mempcpy(out, text.bytes, text.size);
	return (char *)memcpy(out, text.bytes, COPY_STEP) + text.size;
}

/* Copies the eight bytes at that place, or else the last eight, and gives them. */
static inline uint64_t copy_word(char *out, const char *name, size_t length, size_t at)
{
	uint64_t word;

	at = MIN(at, length - sizeof(word));
	memcpy(&word, name + at, sizeof(word));
	memcpy(out + at, &word, sizeof(word));
	return word;
}

/* Copies a name that neither syntax escapes. NULL for any other, and for a short one. */
static inline char *put_if_plain(char *out, const char *name, size_t length)
{
	byte_block special = { 0 };

	if (length < sizeof(uint64_t))
		return NULL;
	/* One long step has no branch on the length for most names. */
	for (size_t step = 0; step < length; step += 32) {
#pragma GCC unroll 2
		for (size_t at = 0; at < 32; at += sizeof(byte_block)) {
			byte_block block =
				(byte_block)(word_pair){ copy_word(out, name, length, step + at),
							 copy_word(out, name, length,
								   step + at + 8) };

			special |= (block < ' ') | (block > '~') | (block == '\\') | (block == '"');
		}
	}
	return ((word_pair)special)[0] | ((word_pair)special)[1] ? NULL : out + length;
}
