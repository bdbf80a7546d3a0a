/* The frame of the scenario: the machine, the container, and the order of the story. */
#include <inttypes.h>

#include "base/tools/alloc.h"
#include "core/recording/events.h"
#include "core/resolve/kernel/module_name.h"
#include "core/resolve/sources/build_id.h"
#include "regress/reduce/capture/teller.h"

/* x86-64 maps its entry code once for each CPU. */
#define FIRST_TRAMPOLINE UINT64_C(0xfffffe0000006000)
#define TRAMPOLINE_STRIDE 0x2c000

enum {
	LARGEST_BODY = 256
};

static const struct arch *arch_of(const struct recording_facts *facts)
{
	static const char *const prefixes[][2] = {
		{ "aarch64", "arm64" },	  { "arm64", "arm64" }, { "arm", "arm" },
		{ "ppc64le", "ppc64le" }, { "ppc64", "ppc64" }, { "s390", "s390x" },
		{ "riscv", "riscv64" },	  { "i", "i386" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(prefixes); i++)
		if (starts_with(facts->arch, prefixes[i][0]))
			return arch_named(prefixes[i][1]);
	return arch_named("x86-64");
}

static void tell_machine(struct teller *teller)
{
	const struct recording_facts *facts = teller->resolver->facts;
	struct draft *draft = &teller->draft;

	draft_add(draft, PARAGRAPH_IMAGES, KEYWORD_SCENARIO, "1");
	draft_add(draft, PARAGRAPH_IMAGES, KEYWORD_MACHINE, teller->arch->name);
	if (facts->big_endian != teller->arch->big_endian)
		draft_text(draft, "endian", facts->big_endian ? "big" : "little");
	draft_text(draft, "release", *facts->os_release ? facts->os_release : NULL);
}

static const char *build_id_policy(const struct capture *capture)
{
	const char *policy = "none";

	vector_each(note, &capture->notes)
		if (note->record.kind == RECORD_MMAP && note->record.mmap.build_id.size)
			return "mmap";
	vector_each(entry, &capture->resolver.facts->files) {
		if (entry->mode == CPU_MODE_KERNEL &&
		    (module_file_suffix(entry->path) ||
		     (entry->path[0] == '[' && !starts_with(entry->path, "[kernel."))))
			return "all";
		policy = "usual";
	}
	return policy;
}

static const char *compression_of(struct capture *capture)
{
	struct record_place place = capture->sample_place;
	OWNED(file_close) struct file *file = NULL;
	uint8_t type[4];
	size_t got = 0;

	if (!place.compressed)
		return NULL;
	error_destroy(file_open(capture->disk, NULL, place.path, &file)
			      ?: file_read(file, place.offset, type, sizeof(type), &got));
	struct cursor cursor = cursor_over(type, got, capture->resolver.facts->big_endian);

	return cursor_u32(&cursor) == TYPE_COMPRESSED2 ? "zstd2" : "zstd";
}

/* The bits of sample_type that the language has a name for. */
static void tell_fields(struct draft *draft, uint64_t fields)
{
	static const char *const names[] = {
		[3] = "addr",
		[4] = "read",
		[6] = "id",
		[7] = "cpu",
		[9] = "stream-id",
		[10] = "raw",
		[11] = "branch-stack",
		[12] = "regs-user",
		[13] = "stack-user",
		[14] = "weight",
		[15] = "data-src",
		[16] = "identifier",
		[17] = "transaction",
		[18] = "regs-intr",
		[19] = "phys-addr",
		[20] = "aux",
		[21] = "cgroup",
		[22] = "data-page-size",
		[23] = "code-page-size",
	};
	SCOPED(buffer_deinit) struct buffer list = { 0 };

	for (size_t bit = 0; bit < ARRAY_SIZE(names); bit++)
		if (names[bit] && fields >> bit & 1)
			buffer_printf(&list, "%s%s", list.size ? "," : "", names[bit]);
	draft_text(draft, "fields", list.data);
}

static void tell_record(struct teller *teller)
{
	struct capture *capture = teller->capture;
	const struct recording_facts *facts = teller->resolver->facts;
	/* What the facts describe is the first member of an event. */
	const struct event *event = (const struct event *)facts->events.items[0];
	const char *home = capture->sample_place.path;
	struct draft *draft = &teller->draft;

	draft_add(draft, PARAGRAPH_STORY, KEYWORD_RECORD, NULL);
	draft_text(draft, "buildids", build_id_policy(capture));
	draft_text(draft, "format",
		   facts->is_pipe			 ? "pipe"
		   : home && !text_is(home, facts->path) ? "directory"
							 : NULL);
	draft_text(draft, "compress", compression_of(capture));
	draft_flag(draft, "no-sample-id", !event->trailer_size);
	draft_number(draft, "attr-size", align_up(event->attr_size, 8));
	tell_fields(draft, event->fields);
	vector_each(note, &capture->notes)
		if (note->mapping && !note->mapping->is_mmap2)
			draft_text(draft, "maps", "mmap");
	vector_each(entry, &facts->files)
		draft_flag(draft, "unsized-ids", entry->build_id.padded);
}

/* Its type and its size, and nothing of what it holds. */
static void tell_unknown(struct teller *teller, const struct note *note)
{
	int size = (int)MIN(note->record.size - RECORD_HEADER_SIZE, LARGEST_BODY);

	draft_add(&teller->draft, PARAGRAPH_STORY, KEYWORD_RAW_RECORD,
		  arena_printf(&teller->arena, "%u", note->type));
	if (size)
		draft_text(&teller->draft, "body",
			   arena_printf(&teller->arena, "%0*d", 2 * size, 0));
}

struct narrators {
	struct kernel_teller *kernel;
	struct user_teller *user;
};

static bool is_in_kernel(const struct note *note)
{
	return note->answer.frame.space == SYMRIG_SPACE_KERNEL;
}

static const char *place_of(struct narrators narrators, const struct note *note)
{
	return is_in_kernel(note) ? kernel_place(narrators.kernel, &note->answer)
				  : user_place(narrators.user, note);
}

static const char *address_of(struct teller *teller, const struct note *note)
{
	return arena_printf(&teller->arena, "%#" PRIx64, note->answer.frame.ip);
}

/* With the callers that follow the note, if the telling has chains. */
static void tell_sample(struct teller *teller, struct narrators narrators, const struct note *note)
{
	static const char *const modes[] = { [CPU_MODE_KERNEL] = "kernel",
					     [CPU_MODE_USER] = "user",
					     [CPU_MODE_HYPERVISOR] = "hypervisor",
					     [CPU_MODE_GUEST_KERNEL] = "guest-kernel",
					     [CPU_MODE_GUEST_USER] = "guest-user" };
	const struct note *last = vector_last(&teller->capture->notes);
	const char *place = place_of(narrators, note);
	SCOPED(vector_deinit) VECTOR(const char *) callers = { 0 };
	struct draft *draft = &teller->draft;
	bool has_process = !is_in_kernel(note);

	for (const struct note *caller = note + 1;
	     teller->telling->has_chains && caller <= last && caller->is_caller; caller++) {
		if (!caller->is_wanted)
			continue;
		vector_add(&callers, place_of(narrators, caller) ?: address_of(teller, caller));
		has_process |= !is_in_kernel(caller);
	}
	draft_add(draft, PARAGRAPH_STORY, KEYWORD_SAMPLE, place ?: address_of(teller, note));
	vector_each(caller, &callers)
		draft_word(draft, *caller);
	draft_text(draft, "mode", place ? NULL : modes[note->record.mode]);
	if (has_process)
		user_tell_ids(narrators.user, &note->record);
	if (place && note->answer.unaliased != note->answer.looked_up) {
		draft_flag(draft, "trampoline", true);
		draft_number(draft, "cpu",
			     (note->answer.frame.ip - FIRST_TRAMPOLINE) / TRAMPOLINE_STRIDE);
	}
}

static void tell_story(struct teller *teller)
{
	struct kernel_teller *kernel = kernel_teller_create(teller);
	struct user_teller *user = user_teller_create(teller);
	bool is_recording = false;

	kernel_tell_start(kernel);
	vector_each(note, &teller->capture->notes) {
		const struct record *record = &note->record;
		bool is_sample = record->kind == RECORD_SAMPLE;

		if (!note->is_wanted || (note->is_caller && teller->telling->has_chains))
			continue;
		/* What perf made up for the start has no time. */
		if (!is_recording && (is_sample || record->time || record->kind == RECORD_OTHER)) {
			tell_record(teller);
			kernel_tell_recording(kernel);
			is_recording = true;
		}
		if (is_sample)
			tell_sample(teller, (struct narrators){ kernel, user }, note);
		else if (record->kind == RECORD_OTHER)
			tell_unknown(teller, note);
		else if (record->kind == RECORD_KSYMBOL)
			kernel_tell_ksymbol(kernel, &record->ksymbol);
		else
			user_tell(user, note);
	}
	if (!is_recording)
		tell_record(teller);
	/* The failure needs no sample, but a scenario does. */
	if (!scenario_find(teller->draft.scenario, KEYWORD_SAMPLE))
		draft_add(&teller->draft, PARAGRAPH_STORY, KEYWORD_SAMPLE, "0x1000");
	kernel_tell_end(kernel);
	kernel_teller_destroy(kernel);
	user_teller_destroy(user);
}

struct scenario *capture_tell(struct capture *capture, const struct telling *telling)
{
	struct teller teller = {
		.capture = capture,
		.resolver = &capture->resolver,
		.telling = telling,
		.arch = arch_of(capture->resolver.facts),
		.draft.scenario = scenario_create("captured.scn"),
	};
	uint32_t line = 0;

	tell_machine(&teller);
	tell_story(&teller);
	vector_each(statement, &teller.draft.scenario->statements)
		statement->line = ++line;
	vector_each(object, &teller.objects)
		object_deinit(*object);
	vector_deinit(&teller.objects);
	table_deinit(&teller.handles);
	arena_deinit(&teller.arena);
	return teller.draft.scenario;
}
