#include "regress/reports/shell_checks.h"

#include <inttypes.h>

#include "base/process/paths.h"
#include "base/tools/escape.h"

#define UNKNOWN "\\[unknown]"

enum {
	NANOSECONDS = 1000000000
};

/* The script joins a sample's lines with blanks. */
static void put_literal(struct buffer *out, const char *text)
{
	for (; *text; text++)
		buffer_printf(out, "%s%c", strchr("\\.[()*+?{|^$", *text) ? "\\" : "",
			      *text == '\n' ? ' ' : *text);
}

/* With or without a symbol version. */
static void put_name(struct buffer *out, const struct true_frame *frame, const char *name,
		     bool has_offset, uint64_t offset)
{
	size_t bare = strcspn(name, "@");
	AUTO_FREE char *stem =
		strndup(name, ends_with(name, "@plt") || !bare ? strlen(name) : bare);

	put_literal(out, stem ?: name);
	if (stem && !text_is(stem, name))
		buffer_puts(out, "(@[^ ]*)?");
	/* perf's unwinders give the byte before a return address. */
	if (has_offset && offset && frame->is_return_address)
		buffer_printf(out, "\\+0x(%" PRIx64 "|%" PRIx64 ")\\>", offset, offset - 1);
	else if (has_offset)
		buffer_printf(out, "\\+0x%" PRIx64 "\\>", offset);
	else
		buffer_puts(out, "[+ ]");
}

static void put_names(struct buffer *out, const struct true_frame *frame)
{
	size_t names = frame->expectation == EXPECT_NONE ? 0 : frame->name_count;
	bool may_lack = frame->expectation != EXPECT_NAME;
	bool is_data = frame->id.role == FRAME_DATA;
	bool has_choice = names + frame->alternative_count + may_lack > 1 || (is_data && may_lack);
	const char *bar = "";

	/* perf puts no blank between the sampled dso and the first branch. */
	buffer_puts(out,
		    frame->id.role == FRAME_FROM && frame->id.index == 1 ? ".*\\) *" : ".*[ /]");
	buffer_puts(out, has_choice ? "(" : "");
	for (size_t i = 0; i < names; i++, bar = "|") {
		buffer_puts(out, bar);
		put_name(out, frame, frame->names[i], frame->has_offset && !frame->id.inline_level,
			 frame->offset);
	}
	for (size_t i = 0; i < frame->alternative_count; i++, bar = "|") {
		const struct alternative *other = &frame->alternatives[i];

		buffer_puts(out, bar);
		if (other->mangled) {
			buffer_puts(out, ".*");
			put_literal(out, other->name);
		} else if (other->name) {
			put_name(out, frame, other->name, other->has_offset, other->offset);
		} else {
			buffer_puts(out, UNKNOWN);
		}
	}
	if (may_lack)
		buffer_printf(out, "%s" UNKNOWN, bar);
	/* perf looks a data address up for some events only. */
	if (is_data && may_lack)
		buffer_puts(out, "|[0-9a-f]+ *$");
	buffer_puts(out, has_choice ? ")" : "");
}

static void put_line(struct buffer *out, const struct true_frame *frame)
{
	if (frame->line_expectation != EXPECT_NAME || !frame->line || frame->is_line_convention)
		return;
	buffer_puts(out, ".*[ /]");
	put_literal(out, base_name(frame->file));
	buffer_printf(out, ":%" PRIu32 "\\>", frame->line);
}

static bool is_due(const struct true_sample *sample, const struct true_frame *frame)
{
	uint32_t depth = frame->id.role == FRAME_CALLER ? frame->id.index : 0;
	bool is_guest = frame->mode == MODE_GUEST_KERNEL || frame->mode == MODE_GUEST_USER;

	return frame->expectation != EXPECT_ANY && !frame->is_optional &&
	       !(is_guest && frame->expectation != EXPECT_NAME) &&
	       !(frame->id.inline_level && frame->is_line_convention) &&
	       !(sample->convention_depth && depth >= sample->convention_depth) &&
	       !(sample->open_depth && depth >= sample->open_depth);
}

/* perf shows the two ends of each branch side by side. */
static void put_branches(struct buffer *out, const struct true_sample *sample)
{
	const struct true_frame *end = sample->frames + sample->frame_count;

	for (const struct true_frame *from = sample->frames; from < end; from++)
		for (const struct true_frame *frame = from;
		     from->id.role == FRAME_FROM && frame < end; frame++)
			if (frame->id.index == from->id.index && is_due(sample, frame))
				put_names(out, frame);
}

/* Inlined functions and lines come with the chain, if there is one, and so does the ip's. */
static void put_frames(struct buffer *out, const struct true_sample *sample, enum frame_role role,
		       unsigned int features)
{
	bool has_chains = features & (FEATURE_CALLCHAINS | FEATURE_STACKS);
	bool has_details =
		features & FEATURE_SOURCE_LINES && role == (has_chains ? FRAME_CALLER : FRAME_IP);

	for (size_t i = 0; i < sample->frame_count; i++) {
		const struct true_frame *frame = &sample->frames[i];

		if ((frame->id.role != role && !(has_details && frame->id.role == FRAME_IP)) ||
		    !is_due(sample, frame) ||
		    (frame->id.inline_level && !(has_details && has_chains)))
			continue;
		put_names(out, frame);
		if (has_details && (has_chains || !i))
			put_line(out, frame);
	}
}

void shell_checks_print(const struct fixture *fixture, enum frame_role role, struct buffer *out)
{
	unsigned int features = fixture->bundle.features;

	vector_each(sample, &fixture->truth.samples) {
		SCOPED(buffer_deinit) struct buffer pattern = { 0 };

		if (!(features & FEATURE_NO_TIMES))
			buffer_printf(&pattern, "^ *%" PRIu64 "\\.%09" PRIu64 ":",
				      sample->time / NANOSECONDS, sample->time % NANOSECONDS);
		else if (role == FRAME_IP)
			buffer_printf(&pattern, "^ *%" PRIx64, sample->frames->ip);
		size_t start = pattern.size;

		if (role == FRAME_FROM)
			put_branches(&pattern, sample);
		else
			put_frames(&pattern, sample, role, features);
		if (pattern.size == start)
			continue;
		buffer_puts(out, "\texpect ");
		escape_shell(out, buffer_text(&pattern));
		buffer_putc(out, '\n');
	}
}
