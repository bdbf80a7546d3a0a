/* A scenario while it is being drawn: its text so far, and enough state to keep the rest valid. */
#pragma once

#include <inttypes.h>

#include "fixtures/model/world/image.h"
#include "fuzz/generate/generate.h"

enum {
	MOST_IMAGES = 20,
	MOST_SYMBOLS = 32,
	MODULE_SLOTS = 4,
	USER_SLOTS = 3,
	JIT_SLOTS = 4,
	MOST_PROCESSES = 3,
	MOST_CONTAINERS = 2,
	MOST_GUESTS = 3,
	FIRST_PID = 100,
	NAME_SIZE = 40,
};

/*
 * Each scenario draws from a few of these only. Leaving the rest out makes deep combinations
 * likely, and keeps one failure from hiding all others.
 */
enum theme {
	THEME_KERNEL = 1 << 0,
	THEME_MODULES = 1 << 1,
	THEME_KSYMBOLS = 1 << 2,
	THEME_USER = 1 << 3,
	THEME_JIT = 1 << 4,
	THEME_PROCESSES = 1 << 5,
	THEME_SECTIONS = 1 << 6,
	THEME_ODD_SYMBOLS = 1 << 7,
	THEME_LINKING = 1 << 8,
	THEME_STRIPPING = 1 << 9,
	THEME_VERSIONS = 1 << 10,
	THEME_BUILD_IDS = 1 << 11,
	THEME_REBOOT = 1 << 12,
	THEME_CONTAINERS = 1 << 13,
	THEME_DISORDER = 1 << 14,
	THEME_CHAINS = 1 << 15,
	THEME_HOST = 1 << 16,
	THEME_OLD_WRITERS = 1 << 17,
	THEME_COMPAT = 1 << 18,
	THEME_GUESTS = 1 << 19,
	THEME_FALSE_IDS = 1 << 20,
	THEME_BRANCHES = 1 << 21,
	THEME_OFF_CPU = 1 << 22,
	THEME_PACKAGING = 1 << 23, /* Go, zip files, no section headers, hugetlbfs */
	THEME_STACKS = 1 << 24,
	THEME_LINES = 1 << 25,
	THEME_NAMESPACES = 1 << 26,
	THEME_OUTSIDERS = 1 << 27,
	THEME_KVM = 1 << 28, /* guests that have symbols */
	THEME_EXACT = 1 << 29,
};

struct drawn_symbol {
	char name[NAME_SIZE];
	uint32_t size;
	bool is_data, is_in_trampoline, is_leaf;
};

struct drawn_image {
	char name[NAME_SIZE];
	enum image_kind kind;
	const struct drawn_image *twin; /* another version of the same file */
	char identity[2 * NAME_SIZE];	/* the options that both versions share */
	bool has_id, is_compat, is_fixed, is_jitted, is_stripped, has_debuglink, is_prelinked;
	bool is_static, has_trampoline, has_far_section;
	bool is_go, is_zipped, lacks_section_headers, is_exact;
	bool has_frames, has_dwarf, has_restorer, has_clone;
	char last_whole[NAME_SIZE]; /* a function that a later one can be part of */
	enum linker linker;
	bool shares_names; /* with its twin */
	struct drawn_symbol symbols[MOST_SYMBOLS];
	size_t symbol_count;
};

/* Code loads into slots that are far enough apart never to overlap, and get reused. */
struct address_slot {
	const struct drawn_image *image;
	struct drawn_symbol generated; /* if it has a name */
	bool has_data;
};

struct drawn_process {
	uint32_t pid, thread;
	bool is_running, is_compat, is_contained, is_outside;
	struct address_slot slots[USER_SLOTS + 1]; /* the program comes first */
	struct address_slot compiled[JIT_SLOTS];
};

struct drawn_container {
	bool exists, has_root;
};

struct drawn_guest {
	uint32_t pid;
	bool is_mounted;
	struct address_slot kernel, module, program;
};

struct generator {
	struct chooser *chooser;
	struct buffer *text;
	unsigned int themes;
	const struct arch *arch;
	struct drawn_image images[MOST_IMAGES];
	size_t image_count;
	unsigned int serial; /* makes names unique */

	const struct drawn_image *kernel;
	uint64_t slide;
	struct address_slot modules[MODULE_SLOTS];
	struct drawn_process processes[MOST_PROCESSES];
	struct drawn_container containers[MOST_CONTAINERS];
	struct drawn_guest guests[MOST_GUESTS];
	size_t guest_count;
	struct address_slot
		departed; /* code that was unloaded: a garbled call chain may point there */
	bool has_lbr, has_raw_off_cpu;
	bool is_recording, is_pipe, has_rounds, has_times, has_second_event, has_compiled,
		has_rebooted;
};

#define SAY(gen, ...) buffer_printf((gen)->text, __VA_ARGS__)

static inline bool has_theme(const struct generator *gen, enum theme theme)
{
	return gen->themes & theme;
}

/* One time in `sides`, if the scenario has that theme. */
#define now_and_then(gen, theme, sides) (has_theme(gen, theme) && one_in((gen)->chooser, sides))

/* images.c */
void draw_images(struct generator *gen);
/* Of that kind, and for user space of that word size. NULL if there is none. */
const struct drawn_image *pick_image(struct generator *gen, enum image_kind kind, bool is_compat);
/* contents.c */
void draw_contents(struct generator *gen, struct drawn_image *image);

/* exact.c */
bool may_be_exact(const struct generator *gen, enum image_kind kind, bool is_compat);
/* Ends an `elf`, and says what is in it. */
void draw_exact_image(struct generator *gen, struct drawn_image *image);

/* actions.c */
void draw_boot(struct generator *gen, const struct drawn_image *kernel);
void draw_kernel_action(struct generator *gen);
void draw_reload(struct generator *gen);
void draw_exec(struct generator *gen, struct drawn_process *process);
void draw_user_action(struct generator *gen);
/* Ends a statement that makes a record, maybe out of order. */
void end_recorded(struct generator *gen);

/* samples.c */
/* One that is running, or NULL. */
struct drawn_process *pick_process(struct generator *gen);
void draw_sample(struct generator *gen);
/* One that holds code, or `otherwise`. */
const struct address_slot *pick_slot(struct generator *gen, const struct address_slot *slots,
				     size_t count, const struct address_slot *otherwise);
/* A function of the slot, or with `is_data` an object. NULL if it has none. */
const struct drawn_symbol *pick_symbol(struct generator *gen, const struct address_slot *slot,
				       bool is_data);
void say_symbol(struct generator *gen, const struct address_slot *slot,
		const struct drawn_symbol *symbol);

/* dwarf.c */
void fit_stack_theme(struct generator *gen);
void draw_table_options(struct generator *gen, struct drawn_image *image);
/* Ends a `func`, and says what is in it. */
void end_function(struct generator *gen, struct drawn_image *image, struct drawn_symbol *function);
/* Of .text: those that start a thread and end a signal handler, and what is discarded. */
void draw_last_functions(struct generator *gen, struct drawn_image *image);
/* The user frames of a sample. */
void say_stack(struct generator *gen, const struct drawn_process *process);

/* Says a place in one of the slot's functions, after a blank, and gives that function. */
const struct drawn_symbol *say_place(struct generator *gen, const struct address_slot *slot,
				     bool is_return);

/* machines.c */
/* The process may enter a container. */
void draw_entry(struct generator *gen, struct drawn_process *process);
void draw_outsider(struct generator *gen, struct drawn_process *process);
void draw_guests(struct generator *gen);
void draw_guest_sample(struct generator *gen);
void draw_machine_files(struct generator *gen);

/* provisions.c */
void draw_kallsyms(struct generator *gen);
void draw_provisions(struct generator *gen);
