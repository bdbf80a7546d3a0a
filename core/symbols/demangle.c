#include "core/symbols/demangle.h"

#ifdef HAVE_LIBIBERTY

#include <ctype.h>
#include <setjmp.h>

#define HAVE_DECL_BASENAME 1
#include <libiberty/demangle.h>

/*
 * libiberty bounds its recursion, but back references let a short name take exponential time. So
 * the sink jumps out once the output is too long, and the parts that libiberty walks without any
 * output are tried first on a copy in which they do print or fail.
 */
#define LONGEST_MANGLED 4096
#define LONGEST_DEMANGLED 65536
#define MOST_UNCHECKED_REFERENCES 20

typedef int demangler(const char *name, int options, demangle_callbackref put, void *sink);

enum demangle_outcome {
	DEMANGLED,
	MALFORMED,
	TOO_LONG,
};

struct sink {
	struct buffer *out; /* NULL only counts */
	size_t length;
	bool is_rust, in_wide_constant;
	jmp_buf escape;
};

static bool is_ascii(const char *text, size_t length)
{
	while (length && (uint8_t)text[length - 1] < 0x80)
		length--;
	return !length;
}

static void put_text(const char *text, size_t length, void *context)
{
	struct sink *sink = context;

	/* Some libiberty prints a Rust constant of over 64 bits from one place too far in the name.
	 */
	if (sink->in_wide_constant && length > 16 && text[length - 1] == '_')
		text--;
	sink->in_wide_constant = sink->is_rust && length == 2 && memcmp(text, "0x", 2) == 0;
	sink->length += length;
	if (sink->out)
		buffer_append(sink->out, text, length);
	/* libiberty holds heap memory only while it prints decoded Punycode. */
	if (sink->length > LONGEST_DEMANGLED &&
	    (is_ascii(text, length) || sink->length > 2 * LONGEST_DEMANGLED))
		longjmp(sink->escape, 1);
}

static enum demangle_outcome run(demangler *decode, const char *name, struct buffer *out)
{
	struct sink sink = { .out = out, .is_rust = name[1] == 'R' };

	if (setjmp(sink.escape))
		return TOO_LONG;
	return decode(name, DMGL_NO_OPTS, put_text, &sink) && sink.length ? DEMANGLED : MALFORMED;
}

static bool append(demangler *decode, const char *name, struct buffer *out)
{
	size_t before = out->size;

	if (run(decode, name, out) == DEMANGLED)
		return true;
	buffer_truncate(out, before);
	return false;
}

/*
 * A Rust binder, "G" and a count after "F" or "D", loops that often. With "g" in its place the name
 * is malformed, unless those letters were only part of an identifier.
 */
static bool has_huge_binder(const char *name)
{
	char probe[LONGEST_MANGLED + 1];
	bool changed = false;

	strcpy(probe, name);
	for (char *at = probe + 1; *at; at++) {
		if (*at == 'G' && strchr("FD", at[-1]) && isalnum((uint8_t)at[1]) &&
		    isalnum((uint8_t)at[2])) {
			*at = 'g';
			changed = true;
		}
	}
	return changed && run(rust_demangle_callback, probe, NULL) != DEMANGLED;
}

/* "S_", "S0_" and so on. */
static size_t count_references(const char *name)
{
	size_t count = 0;

	for (const char *at = name; (at = strchr(at, 'S')); at++)
		count += at[strspn(at, "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ")] == '_';
	return count;
}

/* A C++ pack expansion searches its whole operand. A qualifier or a sign prints it instead. */
static bool has_huge_pack(const char *name)
{
	static const char swaps[][2][3] = { { "Dp", "VK" }, { "sp", "ps" }, { "sZ", "ps" } };
	char probe[LONGEST_MANGLED + 1];
	bool changed = false;

	strcpy(probe, name);
	for (size_t i = 0; i < ARRAY_SIZE(swaps); i++) {
		for (char *at = probe; (at = strstr(at, swaps[i][0])); changed = true)
			memcpy(at, swaps[i][1], 2);
	}
	if (!changed)
		return false;

	enum demangle_outcome outcome = run(cplus_demangle_v3_callback, probe, NULL);

	/* An empty pack ends the probe early. Then it is known only that a reference may double. */
	return outcome == TOO_LONG ||
	       (outcome == MALFORMED && count_references(name) > MOST_UNCHECKED_REFERENCES);
}

/* Compilers add words such as ".cold". Only ThinLTO's ".llvm.NUMBER" is dropped, if it is last. */
static bool append_rust(const char *name, size_t length, struct buffer *out)
{
	char bare[LONGEST_MANGLED + 1];
	const char *suffix = name + length, *llvm = strstr(suffix, ".llvm.");

	memcpy(bare, name, length);
	bare[length] = '\0';
	if ((name[1] == 'R' && has_huge_binder(bare)) || !append(rust_demangle_callback, bare, out))
		return false;
	const char *number = llvm ? llvm + strlen(".llvm.") : NULL;

	if (number && !number[strspn(number, "0123456789ABCDEF")])
		buffer_append(out, suffix, (size_t)(llvm - suffix));
	else
		buffer_puts(out, suffix);
	return true;
}

/* A legacy Rust name may have dots inside. It ends in "17h", a hash of 16 digits, and "E". */
static size_t legacy_rust_length(const char *name)
{
	for (const char *at = name; (at = strstr(at, "17h")); at++)
		if (strspn(at + 3, "0123456789abcdef") == 16 && at[19] == 'E' &&
		    (!at[20] || at[20] == '.'))
			return (size_t)(at + 20 - name);
	return 0;
}

static bool append_demangled(const char *name, struct buffer *out)
{
	if (name[1] == 'R')
		return append_rust(name, strcspn(name, "."), out);
	/* A legacy Rust name is a valid C++ name too. */
	size_t length = legacy_rust_length(name);

	return (length && append_rust(name, length, out)) ||
	       (!has_huge_pack(name) && append(cplus_demangle_v3_callback, name, out));
}

bool demangle(const char *name, struct buffer *out)
{
	char bare[LONGEST_MANGLED + 1];
	size_t before = out->size;

	if (!looks_mangled(name))
		return false;

	size_t dots = name[0] == '.', length = strcspn(name + dots, "@");

	if (length > LONGEST_MANGLED)
		return false;
	memcpy(bare, name + dots, length);
	bare[length] = '\0';
	buffer_append(out, name, dots);
	if (!append_demangled(bare, out)) {
		buffer_truncate(out, before);
		return false;
	}
	buffer_puts(out, name + dots + length);
	return true;
}

#else

bool demangle(const char *name, struct buffer *out)
{
	(void)name;
	(void)out;
	return false;
}

#endif
