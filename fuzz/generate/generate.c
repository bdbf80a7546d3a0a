/* The outline of a random scenario: the machine, the recording, and what happens around it. */
#include <elf.h>

#include "base/tools/alloc.h"
#include "fuzz/generate/generator.h"

static void draw_themes(struct generator *gen)
{
	static const struct {
		enum theme theme;
		uint8_t sides;
	} extras[] = {
		{ THEME_KSYMBOLS, 5 },	 { THEME_JIT, 6 },	   { THEME_PROCESSES, 3 },
		{ THEME_SECTIONS, 3 },	 { THEME_ODD_SYMBOLS, 4 }, { THEME_LINKING, 3 },
		{ THEME_STRIPPING, 4 },	 { THEME_VERSIONS, 3 },	   { THEME_BUILD_IDS, 6 },
		{ THEME_REBOOT, 4 },	 { THEME_CONTAINERS, 5 },  { THEME_DISORDER, 5 },
		{ THEME_CHAINS, 5 },	 { THEME_HOST, 12 },	   { THEME_OLD_WRITERS, 8 },
		{ THEME_COMPAT, 12 },	 { THEME_GUESTS, 20 },	   { THEME_FALSE_IDS, 10 },
		{ THEME_BRANCHES, 8 },	 { THEME_OFF_CPU, 10 },	   { THEME_PACKAGING, 8 },
		{ THEME_STACKS, 3 },	 { THEME_LINES, 4 },	   { THEME_NAMESPACES, 8 },
		{ THEME_OUTSIDERS, 16 }, { THEME_KVM, 8 },	   { THEME_EXACT, 3 },
	};

	gen->themes = PICK(gen->chooser, unsigned int, THEME_KERNEL, THEME_KERNEL | THEME_MODULES,
			   THEME_KERNEL | THEME_MODULES, THEME_USER, THEME_USER, THEME_USER,
			   THEME_KERNEL | THEME_MODULES | THEME_USER);
	for (size_t i = 0; i < ARRAY_SIZE(extras); i++)
		if (one_in(gen->chooser, extras[i].sides))
			gen->themes |= extras[i].theme;
	if (has_theme(gen, THEME_NAMESPACES | THEME_OUTSIDERS))
		gen->themes |= THEME_PROCESSES;
	/* A running container shows only where there is no symfs. */
	if (has_theme(gen, THEME_NAMESPACES) && !one_in(gen->chooser, 4))
		gen->themes |= THEME_HOST;
}

static void draw_machine(struct generator *gen)
{
	const char *name = "x86-64";

	if (one_in(gen->chooser, 4))
		name = PICK_TEXT(gen->chooser, "i386", "arm", "arm64", "ppc64", "ppc64le", "s390x",
				 "riscv64");
	gen->arch = arch_named(name);
	if (gen->arch->bits == 32 || !gen->arch->compat_elf_machine)
		gen->themes &= ~(unsigned int)THEME_COMPAT;
	/* The reader can't be running on a machine of the other byte order. */
	if (gen->arch->big_endian)
		gen->themes &= ~(unsigned int)THEME_HOST;
	/* Its kernel has the addresses of a process, and it records no branches. */
	if (gen->arch->elf_machine == EM_S390)
		gen->themes &= ~(unsigned int)THEME_BRANCHES;
	fit_stack_theme(gen);
	SAY(gen, "scenario %d\nmachine %s\n", SCENARIO_VERSION, name);
}

static void draw_fields(struct generator *gen)
{
	const char *choices = grammar_option(KEYWORD_RECORD, OPTION_FIELDS)->choices;
	const char *separator = " fields=";

	for (size_t length; *choices; choices += length + (choices[length] == '|')) {
		length = strcspn(choices, "|");
		/* With a user stack, perf unwinds it and leaves the recorded chain aside. */
		if (!one_in(gen->chooser, 6) ||
		    (starts_with(choices, "stack-user") && has_theme(gen, THEME_CHAINS)))
			continue;
		SAY(gen, "%s%.*s", separator, (int)length, choices);
		separator = ",";
	}
}

static void draw_container(struct generator *gen)
{
	const char *format = PICK_TEXT(gen->chooser, "file", "file", "pipe", "directory");

	gen->is_pipe = text_is(format, "pipe");
	gen->has_rounds = !text_is(format, "directory");
	SAY(gen, " format=%s", format);
	if (one_in(gen->chooser, 3)) {
		SAY(gen, " compress=%s", PICK_TEXT(gen->chooser, "zstd", "zstd", "zstd2"));
		SAY(gen, " block=%d", PICK(gen->chooser, int, 32768, 200, 57));
	}
	if (one_in(gen->chooser, 3))
		draw_fields(gen);
	if (one_in(gen->chooser, 6))
		SAY(gen, " attr-size=%d", PICK(gen->chooser, int, 96, 112, 128, 136));
	gen->has_second_event = one_in(gen->chooser, 4);
}

static void draw_old_writer(struct generator *gen, bool has_ids_in_mmap)
{
	if (!has_ids_in_mmap && one_in(gen->chooser, 3))
		SAY(gen, " maps=mmap");
	if (!has_ids_in_mmap && one_in(gen->chooser, 3))
		SAY(gen, " unsized-ids");
	if (gen->has_rounds && !gen->has_second_event && one_in(gen->chooser, 5)) {
		SAY(gen, " no-sample-id");
		gen->has_times = false;
	} else if (one_in(gen->chooser, 5)) {
		SAY(gen, " no-rounds");
	}
	if (gen->kernel && !gen->slide && one_in(gen->chooser, 4))
		SAY(gen, " ref=none");
	else if (one_in(gen->chooser, 2))
		SAY(gen, " ref=_stext");
	/* The first line of kallsyms, once taken for the kernel's start, is at 0 on x86-64. */
	else if (gen->kernel && gen->arch->elf_machine == EM_X86_64 && one_in(gen->chooser, 3))
		SAY(gen, " kernel-start=0");
}

static void draw_record(struct generator *gen)
{
	const char *build_ids =
		PICK_TEXT(gen->chooser, "", "", "usual", "all", "all", "mmap", "none");

	gen->has_rounds = gen->has_times = gen->is_recording = true;
	SAY(gen, "record%s%s", *build_ids ? " buildids=" : "", build_ids);
	if (now_and_then(gen, THEME_PROCESSES, 2))
		SAY(gen, " target=system");
	if (now_and_then(gen, THEME_FALSE_IDS, 2))
		SAY(gen, " id-fault=%s",
		    !*build_ids || text_is(build_ids, "mmap") ? "first-module" : "stray-flag");
	if (has_theme(gen, THEME_STACKS))
		SAY(gen, " stack=%d", PICK(gen->chooser, int, 8192, 8192, 8192, 2048, 128));
	gen->has_lbr = has_theme(gen, THEME_CHAINS) && !has_theme(gen, THEME_STACKS) &&
		       now_and_then(gen, THEME_BRANCHES, 2);
	gen->has_raw_off_cpu = now_and_then(gen, THEME_OFF_CPU, 2);
	if (!gen->has_lbr && !has_theme(gen, THEME_STACKS | THEME_OLD_WRITERS) &&
	    now_and_then(gen, THEME_CHAINS, 4))
		SAY(gen, " defer");
	SAY(gen, "%s", gen->has_lbr ? " lbr" : "");
	if (has_theme(gen, THEME_CONTAINERS))
		draw_container(gen);
	if (has_theme(gen, THEME_OLD_WRITERS))
		draw_old_writer(gen, text_is(build_ids, "mmap"));
	else if (gen->kernel && one_in(gen->chooser, 24))
		SAY(gen, " kptr-restrict%s",
		    one_in(gen->chooser, 2) ? " restricted-map=zeroed" : "");
	if (!has_theme(gen, THEME_OLD_WRITERS) && gen->kernel && gen->kernel->has_trampoline &&
	    one_in(gen->chooser, 2))
		SAY(gen, " trampolines");
	SAY(gen, "\n");
	if (gen->has_second_event) {
		SAY(gen, "event task-clock");
		draw_fields(gen);
		SAY(gen, "\n");
	}
}

static void draw_action(struct generator *gen)
{
	if (has_theme(gen, THEME_USER) && (!gen->kernel || one_in(gen->chooser, 2)))
		draw_user_action(gen);
	else
		draw_kernel_action(gen);
}

static void draw_recording(struct generator *gen)
{
	bool starts_running = has_theme(gen, THEME_USER) && one_in(gen->chooser, 4);

	for (size_t i = has_theme(gen, THEME_MODULES | THEME_KSYMBOLS) ? 1 + choose(gen->chooser, 4)
								       : 0;
	     i; i--)
		draw_kernel_action(gen);
	if (starts_running) {
		draw_exec(gen, gen->processes);
		for (size_t i = choose(gen->chooser, 6); i; i--)
			draw_user_action(gen);
	}
	chooser_turn_to(gen->chooser, TRACK_RECORD);
	draw_record(gen);
	/* Short recordings are quick to reduce, so only a mutation has a long one. */
	size_t growth = choose_growth(gen->chooser, 64);

	chooser_turn_to(gen->chooser, TRACK_RECORDING);
	if (has_theme(gen, THEME_USER) && !starts_running)
		draw_exec(gen, gen->processes);
	for (size_t steps = choose(gen->chooser, 14) + growth; steps; steps--) {
		/* Modules seldom come and go while a recording runs. */
		if (one_in(gen->chooser, has_theme(gen, THEME_USER | THEME_KSYMBOLS) ? 2 : 8))
			draw_action(gen);
		else
			draw_sample(gen);
		if (gen->has_times && now_and_then(gen, THEME_DISORDER, 4))
			SAY(gen, "round\n");
	}
	draw_sample(gen);
	gen->is_recording = false;
}

/* Between the recording and the report, modules are rebuilt and machines reboot. */
static void draw_aftermath(struct generator *gen)
{
	if (!gen->kernel)
		return;
	if (now_and_then(gen, THEME_REBOOT, 4))
		draw_kallsyms(gen);
	if (has_theme(gen, THEME_VERSIONS) && !one_in(gen->chooser, 4))
		draw_reload(gen);
	if (has_theme(gen, THEME_REBOOT))
		draw_boot(gen, gen->kernel->twin && one_in(gen->chooser, 2) ? gen->kernel->twin
									    : gen->kernel);
	while (one_in(gen->chooser, 4))
		draw_kernel_action(gen);
}

static void draw_listings(struct generator *gen)
{
	size_t which = choose(gen->chooser, 4);
	const char *where = now_and_then(gen, THEME_NAMESPACES, 3) ? " copied" : "";

	if (which != 2)
		SAY(gen, "provide perf-map%s\n", where);
	if (which >= 2)
		SAY(gen, "provide jitdump%s\n", where);
}

void generate_text(struct chooser *chooser, struct buffer *text)
{
	AUTO_FREE struct generator *gen = must_calloc(1, sizeof(*gen));

	gen->chooser = chooser;
	gen->text = text;
	for (uint32_t i = 0; i < MOST_PROCESSES; i++)
		gen->processes[i].pid = FIRST_PID + i;
	draw_themes(gen);
	chooser_turn_to(chooser, TRACK_MACHINE);
	draw_machine(gen);
	draw_images(gen);
	chooser_turn_to(chooser, TRACK_BOOT);
	if (has_theme(gen, THEME_KERNEL))
		draw_boot(gen, pick_image(gen, IMAGE_KERNEL, false));
	draw_guests(gen);
	chooser_turn_to(chooser, TRACK_BEFORE);
	draw_recording(gen);
	chooser_turn_to(chooser, TRACK_AFTER);
	if (gen->has_compiled && !one_in(chooser, 8))
		draw_listings(gen);
	draw_aftermath(gen);
	chooser_turn_to(chooser, TRACK_FILES);
	draw_provisions(gen);
	draw_machine_files(gen);
	chooser_turn_to(chooser, TRACK_SUBJECT);
}

struct symrig_error *generate_scenario(struct chooser *chooser, const char *path,
				       struct scenario **scenario)
{
	SCOPED(buffer_deinit) struct buffer text = { 0 };

	generate_text(chooser, &text);
	TRY_ALLOC(!text.failed);
	return scenario_parse(path, text.data, text.size, scenario);
}
