/*
 * A machine that was recorded: a root of files, a kernel and a pid space. Every search for symbols
 * is made on one, and reaches files only through its root or its host's. The host is a machine, and
 * so is each guest (guests.h) and each container (container.h).
 */
#pragma once

#include "core/resolve/store/binding.h"
#include "core/timeline/timeline.h"

#define KERNEL_DSO "[kernel.kallsyms]"

/* Machines that run on one kernel share this. */
struct machine_kernel {
	const char *name; /* as a dso */
	/* The user's; with a NULL path if there is none. Only a guest has `modules`. */
	struct place kallsyms, vmlinux, modules;
	struct table relocations, trampolines, installed_modules;
	bool knows_installed_modules;
	bool has_preloaded;
	const struct binding *unrecorded; /* serves while no record has mapped the kernel */
};

struct machine {
	struct store *store;
	const struct recording_facts *facts;

	struct machine *host; /* NULL for the host itself */
	const char *root;     /* NULL for "/" */
	const char *voucher;  /* the option with which the user vouches for the root, or NULL */
	bool is_local;	      /* the root is a live one of the machine that this runs on */
	const char
		*chroot; /* where a container's root is in its mount namespace, unless at the top */
	const char *outer_root; /* with `chroot`: that top */
	struct place cache;	/* of build-ids; with a NULL path if there is none */
	struct table recorded_ids, images, debug_images;

	struct machine_kernel *kernel;

	/* The pid space. */
	struct timeline *timeline;
	struct table births, jit_processes;

	/* What the host has found in /proc. */
	struct table live_processes, containers;
	bool knows_live_processes;
	const char *root_key;
};

static inline bool machine_is_container(const struct machine *machine)
{
	return machine->host && machine->host->kernel == machine->kernel;
}

static inline bool machine_is_guest(const struct machine *machine)
{
	return machine->host && machine->host->kernel != machine->kernel;
}

/* One frame, and how it got its name. */
struct lookup {
	struct symrig_frame frame;
	struct machine *machine;       /* NULL if the frame is on none that is known */
	const struct mapping *mapping; /* NULL if none holds the address */
	const struct binding *binding; /* NULL if no source was looked for */
	const struct source *named_by;
	const struct symbol_table *table; /* NULL if the symbol is in none */
	const struct symbol *symbol;
	uint64_t looked_up; /* ip, or ip - 1 for a return address */
	uint64_t unaliased; /* the same, unless that is in a CPU's alias of the entry code */
	uint64_t address;   /* what the source calls it, if `placed` */
	const struct jit_code *jitted;	    /* if a jitdump has the symbol */
	const struct source_levels *levels; /* NULL unless they were asked for, and are known */
	bool placed, is_jit, is_named_by_dwarf, is_timeless;
	bool is_of_outsider, is_in_guest_kernel;
	int32_t guest_pid; /* the host's process that runs the frame's guest */
};

/* Whether `address` is one of the binding's binary. */
static inline bool lookup_is_in_file(const struct lookup *lookup)
{
	return lookup->placed && lookup->binding && lookup->binding->binary;
}

/* Fails if a file that the options name cannot be read. `store` and `facts` are borrowed. */
MUST_USE struct symrig_error *machine_init_host(struct machine *machine, struct store *store,
						const struct recording_facts *facts,
						const struct symrig_options *options);
void machine_init_container(struct machine *machine, struct machine *host, const char *root);
/* It starts with the host's root, for which nobody vouches. False if memory ran out. */
bool machine_init_guest(struct machine *machine, struct machine *host,
			const struct recording_facts *facts);
/* Also takes a machine that is zeroed, or whose init failed. */
void machine_deinit(struct machine *machine);
/* One of the machine's paths, from a format, under its root. */
#define machine_place(machine, ...)               \
	((struct place){ .root = (machine)->root, \
			 .path = store_printf((machine)->store, __VA_ARGS__) })

/* A copy of an option's path, which is NULL if that is NULL or empty. The checks pass over it. */
struct place option_place(struct store *store, const char *text);
MUST_USE struct symrig_error *option_check_folder(struct store *store, const char *path);
MUST_USE struct symrig_error *option_check_file(struct store *store, enum symrig_source_kind kind,
						struct place place);
