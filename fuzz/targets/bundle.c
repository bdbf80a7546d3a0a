/*
 * A recording with all its files, through the public interface to names and explanations.
 * Covers: core/resolve core/symrig.c
 */
#include "base/tools/alloc.h"
#include "base/tools/random.h"
#include "core/dwarf/debug_info.h"
#include "core/symrig.h"
#include "fuzz/support/mutator.h"
#include "fuzz/support/parts.h"
#include "fuzz/support/rows.h"
#include "fuzz/support/target.h"

#define MOST_FRAMES 256
#define MOST_EXPLAINED 8
#define GROWTH 256

static void add_part(struct symrig_options *options, const struct part *part, struct arena *texts)
{
	size_t heading = part_heading_size(part);

	if (heading < 2)
		return;

	const char *text = (const char *)part->data;
	const char *path = MUST(arena_strndup(texts, text + 1, heading - 2));
	size_t size = part->size - heading;

	switch (text[0]) {
	case PART_FILE:
		refused(symrig_files_add(options->files, path, text + heading, size));
		break;
	case PART_LINK:
		refused(symrig_files_add_link(options->files, path,
					      MUST(arena_strndup(texts, text + heading, size))));
		break;
	case PART_INPUT:
		options->input = path;
		break;
	case PART_SYMFS:
		options->symfs = path;
		break;
	case PART_KALLSYMS:
		options->kallsyms = path;
		break;
	case PART_VMLINUX:
		options->vmlinux = path;
		break;
	case PART_GUEST_KALLSYMS:
		options->guest_kallsyms = path;
		break;
	case PART_GUEST_MODULES:
		options->guest_modules = path;
		break;
	case PART_GUEST_VMLINUX:
		options->guest_vmlinux = path;
		break;
	case PART_GUEST_MOUNT:
		options->guest_mount = path;
		break;
	case PART_BUILDID_DIR:
		options->buildid_dir = path;
		break;
	}
}

static void check_frame(const struct symrig_frame *frame)
{
	bool named = frame->status == SYMRIG_VERIFIED || frame->status == SYMRIG_UNVERIFIED;

	REQUIRE(named == (frame->symbol != NULL));
	touch_text(symrig_status_name(frame->status));
	touch_text(frame->dso);
	touch_text(frame->symbol);
	touch_text(frame->file);
	if (!named)
		return;
	REQUIRE(text_is(symrig_frame_alias(frame, 0), frame->raw_symbol));
	touch_text(symrig_frame_alias(frame, 1));
}

/* An explanation must come to the same answer. */
static void check_explanation(struct symrig_recording *recording, size_t depth,
			      struct symrig_frame answer)
{
	struct symrig_explanation *explanation = NULL;

	REQUIRE(!symrig_recording_explain(recording, depth, &explanation));

	const struct symrig_frame *frame = explanation->frame;

	REQUIRE(frame->status == answer.status && frame->offset == answer.offset);
	REQUIRE(text_is(frame->symbol ?: "", answer.symbol ?: ""));
	if (explanation->mapping)
		touch_text(explanation->mapping->name);
	for (const struct symrig_source *const *source = explanation->sources; *source; source++) {
		touch_text((*source)->path);
		touch_text((*source)->reason);
	}
	for (const struct symrig_step *const *step = explanation->steps; *step; step++)
		touch_text((*step)->formula);
	touch_bytes(explanation->code, explanation->code_size);
	touch_text(explanation->advice);
	touch_text(explanation->stack_end);
	symrig_explanation_destroy(explanation);
}

static void resolve(struct symrig_recording *recording)
{
	const struct symrig_sample *sample;
	const struct symrig_frame *frame;
	size_t frames = 0;

	while (frames < MOST_FRAMES && !refused(symrig_recording_next(recording, &sample)) &&
	       sample) {
		touch_text(sample->comm);
		touch_text(sample->event);
		for (size_t depth = 0; depth < MIN(sample->frame_count, MOST_FRAMES); depth++) {
			REQUIRE(!symrig_recording_frame(recording, depth, &frame));
			struct symrig_frame answer = *frame;

			for (uint32_t level = 0; level <= answer.inline_count; level++) {
				REQUIRE(!symrig_recording_inlined(recording, depth, level, &frame));
				check_frame(frame);
			}
			if (frames++ < MOST_EXPLAINED)
				check_explanation(recording, depth, answer);
		}
		REQUIRE(!symrig_recording_data(recording, &frame));
		if (frame)
			check_frame(frame);
	}
}

static void take_warning(void *context, const char *message)
{
	(void)context;
	touch_text(message);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	SCOPED(parts_deinit) struct parts parts = { 0 };
	SCOPED(arena_deinit) struct arena texts = { 0 };
	struct symrig_options options = { .size = sizeof(options), .warn = take_warning };
	struct symrig_recording *recording = NULL;

	parts_init(&parts, data, size);
	options.flags |= READS_DWARF ? SYMRIG_INLINES | SYMRIG_SOURCE_LINES : 0;
	REQUIRE(!symrig_files_create(&options.files));
	for (size_t i = 0; i < parts.count; i++)
		add_part(&options, &parts.items[i], &texts);
	if (!refused(symrig_recording_open(&options, &recording)))
		resolve(recording);
	symrig_recording_close(recording);
	options.flags = 0;
	REQUIRE(rows_agree_with_frames(&options));
	symrig_files_destroy(options.files);
	return 0;
}

/* Changes one file, so that a short kallsyms gets as many turns as a long ELF file. */
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned int seed)
{
	SCOPED(parts_deinit) struct parts parts = { 0 };
	struct random random = { seed };

	parts_init(&parts, data, size);

	const struct part *part = &parts.items[random_below(&random, parts.count)];
	size_t heading = part_heading_size(part), length = part->size - heading;

	if (!length || size > max_size || random_below(&random, 8) == 0)
		return LLVMFuzzerMutate(data, size, max_size);

	size_t start = part->offset + heading, rest = size - start - length;
	size_t room = length + MIN(max_size - size, GROWTH);
	AUTO_FREE uint8_t *contents = memcpy(MUST(malloc(room)), data + start, length);
	bool is_elf = length > 4 && memcmp(contents, "\177ELF", 4) == 0;
	size_t changed = (is_elf ? mutate_elf : mutate_perf_data)(
		contents, length, room, random_next(&random), LLVMFuzzerMutate);

	memmove(data + start + changed, data + start + length, rest);
	memcpy(data + start, contents, changed);
	return start + changed + rest;
}
