/*
 * The resolver gives each mapping a binding, once, when the first frame falls into it. A binding
 * depends only on the recording and the files, so no answer depends on the order of lookups.
 *
 * A source that is missing or damaged is a finding, not a failure. So the one failure below this
 * header is running out of memory, which sets a flag that the caller checks after each answer.
 */
#pragma once

#include "base/table.h"
#include "core/resolve/binding.h"
#include "core/timeline/timeline.h"

struct resolver {
	struct symrig_files *files;
	const struct recording_facts *facts;
	struct timeline *timeline;

	const char *symfs;
	struct place kallsyms, vmlinux, cache; /* with a NULL path if there is none */
	bool on_disk, demangles;
	void (*warn)(void *context, const char *message);
	void *warn_context;

	struct arena arena;
	bool out_of_memory;

	/* What has been worked out so far. */
	struct table warnings;
	struct table sources, symbol_tables, recorded_ids;
	struct table images, relocations, trampolines, installed_modules, jit_processes, births;
	bool knows_installed_modules;
	const struct binding *unrecorded_kernel;
	struct table demangled;
	struct table names; /* for each symbol table, an array with a place for each symbol */
};

struct answer {
	struct symrig_frame frame;
	const struct mapping *mapping; /* NULL if none holds the address */
	const struct binding *binding; /* NULL if no source was looked for */
	const struct source *named_by;
	const struct symbol_table *table; /* NULL if the symbol is in none */
	const struct symbol *symbol;
	uint64_t looked_up;    /* ip, or ip - 1 for a return address */
	uint64_t unaliased;    /* the same, unless that is in a CPU's alias of the entry code */
	uint64_t address;      /* what the source calls it, if `placed` */
	const uint8_t *jitted; /* the symbol's code, if a jitdump holds it */
	bool placed;
};

/* Fails if a file that the options name cannot be read. `facts` is borrowed. */
MUST_USE struct symrig_error *resolver_init(struct resolver *resolver, struct symrig_files *files,
					    const struct recording_facts *facts,
					    const struct symrig_options *options);
/* Also takes a resolver that is zeroed, or whose init failed. */
void resolver_deinit(struct resolver *resolver);

/* Takes the records between the samples, in time order. */
MUST_USE struct symrig_error *resolver_apply(struct resolver *resolver,
					     const struct record *record);
void resolver_answer(struct resolver *resolver, const struct record *sample,
		     const struct sample_frame *frame, struct answer *answer);
/* Lets the cache misses of all of a sample's frames overlap. It loads no source. */
void resolver_prefetch(struct resolver *resolver, const struct record *sample);

/* For the modules below. What these return lives as long as the resolver. */

/* Zeroed memory, or NULL. */
void *resolver_alloc(struct resolver *resolver, size_t size);
/* Never NULL. */
PRINTF_LIKE(2, 3) const char *resolver_printf(struct resolver *resolver, const char *format, ...);
PRINTF_LIKE(2, 0)
const char *resolver_vprintf(struct resolver *resolver, const char *format, va_list arguments);
/* The message of an error, which this destroys. */
const char *resolver_message(struct resolver *resolver, struct symrig_error *error);
/* Says it once. */
PRINTF_LIKE(2, 3) void resolver_warn(struct resolver *resolver, const char *format, ...);
/* A path of the recording machine: in the symfs if there is one. */
PRINTF_LIKE(2, 3) struct place resolver_place(struct resolver *resolver, const char *format, ...);

/* Passes on the result of a call that allocates. */
static inline bool resolver_allocated(struct resolver *resolver, bool succeeded)
{
	resolver->out_of_memory |= !succeeded;
	return succeeded;
}
