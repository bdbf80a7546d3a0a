/* From a frame to its name: the machine, the mapping, its binding, the address, the symbol. */
#include "core/resolve/resolver.h"

#include "base/pages.h"
#include "core/resolve/kernel/kernel.h"
#include "core/resolve/kernel/module.h"
#include "core/resolve/kernel/trampoline.h"
#include "core/resolve/machine/container.h"
#include "core/resolve/search/debug_image.h"
#include "core/resolve/search/sizeless.h"
#include "core/resolve/store/debuginfod.h"
#include "core/resolve/store/names.h"
#include "core/resolve/user/jit.h"
#include "core/resolve/user/outsider.h"
#include "core/resolve/user/program.h"
#include "core/resolve/user/vdso.h"

struct symrig_error *resolver_init(struct resolver *resolver, struct symrig_files *files,
				   const struct recording_facts *facts,
				   const struct symrig_options *options)
{
	*resolver = (struct resolver){
		.store.files = files,
		.store.on_disk = !options->files,
		.store.demangles = !(options->flags & SYMRIG_NO_DEMANGLE),
		.store.warn = options->warn,
		.store.warn_context = options->context,
		.dwarf_flags = options->flags & (SYMRIG_INLINES | SYMRIG_SOURCE_LINES),
	};
	if (resolver->dwarf_flags && !READS_DWARF)
		return error_create(
			ERROR_UNSUPPORTED,
			"inlined functions and source lines can't be given, as " NEEDS_LIBDW);
	if (options->flags & SYMRIG_DEBUGINFOD)
		TRY(servers_open(&resolver->store));
	TRY(machine_init_host(&resolver->host, &resolver->store, facts, options));
	return guests_init(&resolver->guests, &resolver->host, options);
}

void resolver_deinit(struct resolver *resolver)
{
	for (struct guest *guest = resolver->guests.first; guest; guest = guest->next)
		debug_images_deinit(&guest->machine);
	guests_deinit(&resolver->guests);
	debug_images_deinit(&resolver->host);
	machine_deinit(&resolver->host);
	sources_deinit(&resolver->store);
	servers_close(&resolver->store);
	store_deinit(&resolver->store);
}

struct symrig_error *resolver_apply(struct resolver *resolver, const struct record *record)
{
	if (record->kind != RECORD_OTHER &&
	    is_guest_mode(timeline_mode_of(resolver->host.timeline, record)))
		return guests_apply(&resolver->guests, record);
	if (record->kind == RECORD_FORK)
		births_note(&resolver->host, record);
	TRY_ALLOC(!resolver->store.out_of_memory);
	return timeline_apply(resolver->host.timeline, record);
}

/* NULL for the frames of a guest or the hypervisor. */
static struct machine *host_of(struct resolver *resolver, const struct sample_frame *frame)
{
	return frame->mode < CPU_MODE_HYPERVISOR ? &resolver->host : NULL;
}

/* kallsyms is one table for the kernel and all modules, and each may only use its own lines. */
static const struct symbol *alias_with_tag(const struct symbol_table *table,
					   const struct symbol *symbol, const char *tag)
{
	struct symbol_run aliases = symbol_table_aliases(table, symbol);

	for (size_t i = 0; i < aliases.count; i++)
		if (symbol_has_tag(&aliases.items[i], tag))
			return &aliases.items[i];
	return NULL;
}

static inline void find_addr(const struct elf_file *file, struct lookup *lookup)
{
	struct symrig_frame *frame = &lookup->frame;
	uint64_t address = lookup->address;

	if (lookup->binding->binary->elf_kind != ELF_PROGRAM) {
		if (!elf_file_section_at(file, address))
			return;
		address = elf_file_objdump_address(file, address);
	}
	frame->has_addr = true;
	frame->addr = address + (frame->ip - lookup->looked_up);
}

/* `symbol` is NULL, or has no size and so may reach over a function that has no symbol. */
static bool name_by_dwarf(struct machine *machine, const struct symbol *symbol,
			  struct lookup *lookup)
{
	const struct binding *binding = lookup->binding;
	const struct source *source = NULL;
	uint64_t start;

	if (!READS_DWARF || !binding->binary || lookup->frame.role == SYMRIG_ROLE_DATA ||
	    (symbol && binding->binary->elf_kind != ELF_PROGRAM))
		return false;
	/* .eh_frame can show that it does not, and is much quicker to ask. */
	if (symbol &&
	    (lookup->address == symbol->start || is_startup_code(symbol, lookup->address) ||
	     (elf_file_function_start(binding->binary->elf, lookup->address, &start) &&
	      start <= symbol->start)))
		return false;
	const struct symbol *function =
		debug_image_function(binding->debug, lookup->address, &source);

	if (!function || (symbol && function->start <= symbol->start))
		return false;
	lookup->symbol = function;
	lookup->named_by = source;
	lookup->is_named_by_dwarf = true;
	lookup->frame.status =
		binding_is_guess_at(binding, lookup->address) ? SYMRIG_UNVERIFIED : binding->trust;
	lookup->frame.symbol = names_readable(machine->store, function->name);
	return true;
}

static inline __attribute__((always_inline)) void
look_up_in(struct machine *machine, const struct binding *binding, struct lookup *lookup)
{
	struct symrig_frame *frame = &lookup->frame;

	if (!binding)
		return;
	lookup->binding = binding;
	frame->dso = binding->dso;
	frame->status = binding->symbols ? SYMRIG_NO_SYMBOL : binding->refusal;
	if (!binding->symbols || !binding_place(binding, lookup->unaliased, &lookup->address))
		return;
	lookup->placed = true;
	if (binding->binary)
		find_addr(binding->binary->elf, lookup);

	const struct symbol *symbol = symbol_table_find(binding->symbols, lookup->address);

	if (symbol && !symbol_has_tag(symbol, binding->tag))
		symbol = alias_with_tag(binding->symbols, symbol, binding->tag);
	if (((!symbol || !symbol->sized) && name_by_dwarf(machine, symbol, lookup)) || !symbol)
		return;
	frame->status =
		symbol->sized ? binding->trust : sizeless_status(binding, symbol, lookup->address);
	if (frame->status == SYMRIG_NO_SYMBOL)
		return;
	if (binding_is_guess_at(binding, lookup->address))
		frame->status = SYMRIG_UNVERIFIED;
	lookup->table = binding->symbols;
	lookup->named_by = binding->named_by;
	lookup->symbol = symbol;
	frame->symbol = names_of_symbol(machine->store, binding->symbols, symbol);
}

static void look_up_in_kernel(struct machine *machine, struct lookup *lookup)
{
	const struct binding *binding = kernel_binding(machine);

	if (binding)
		lookup->unaliased =
			trampoline_unalias(machine, binding, lookup->mapping, lookup->looked_up);
	look_up_in(machine, binding, lookup);
}

/* The kernel has code that no record covers: .init.text, extra sections, the entry aliases. */
static void look_up_unrecorded(struct machine *machine, struct lookup *lookup)
{
	struct lookup tried = *lookup;

	look_up_in_kernel(machine, &tried);
	lookup->binding = tried.binding;
	if (tried.unaliased != tried.looked_up ||
	    (tried.symbol && tried.symbol->kind != SYMBOL_OBJECT))
		*lookup = tried;
}

static void look_up_ksymbol(struct machine *machine, struct mapping *mapping, struct lookup *lookup)
{
	struct symbol *symbol = mapping->state ?: store_alloc(machine->store, sizeof(*symbol));

	if (!symbol)
		return;
	*symbol = (struct symbol){ .start = mapping->start,
				   .end = mapping->end,
				   .name = mapping->path };
	mapping->state = symbol;
	lookup->symbol = symbol;
	lookup->address = lookup->looked_up;
	lookup->placed = true;
	lookup->frame.dso = mapping->is_bpf ? "[bpf]" : machine->kernel->name;
	lookup->frame.status = SYMRIG_UNVERIFIED;
	lookup->frame.symbol = symbol->name;
}

/* A runtime may map code that was compiled ahead, in a format of its own, and list that too. */
static void look_up_in_foreign(struct machine *machine, const struct record *sample,
			       struct binding *binding, struct lookup *lookup)
{
	struct lookup tried = *lookup;

	if (!binding->id)
		jit_look_up(machine, sample, &tried);
	if (tried.symbol) {
		*lookup = tried;
		return;
	}
	look_up_in(machine, binding, lookup);
	if (!tried.placed && !binding->has_warned)
		store_warn(machine->store, "%s: not used: %s", binding->foreign->path,
			   source_failure_cause(binding->foreign));
	binding->has_warned |= !tried.placed;
}

/* A memfd holds a JIT compiler's code, unless a build-id shows that it holds an ELF file. */
static void look_up_in_file(struct machine *machine, const struct record *sample,
			    struct mapping *mapping, struct lookup *lookup)
{
	if (!mapping->state)
		mapping->state = is_vdso(mapping) ? vdso_bind(machine, mapping, sample->pid)
						  : program_bind(machine, mapping);
	struct binding *binding = mapping->state;

	if (binding && !binding->binary && sample->pid != mapping->pid && !is_vdso(mapping))
		binding = program_bind_for_heir(machine, mapping, sample->pid) ?: binding;
	if (binding && binding->foreign)
		look_up_in_foreign(machine, sample, binding, lookup);
	else if (binding && !binding->binary && !binding->id &&
		 starts_with(mapping->path, "/memfd:"))
		jit_look_up(machine, sample, lookup);
	else
		look_up_in(machine, binding, lookup);
}

/* The heap may go on where .bss ends, so only a symbol shows that an address is the file's. */
static bool look_up_in_zeros(struct machine *machine, struct mapping *mapping,
			     struct lookup *lookup)
{
	if (!mapping->follows || lookup->frame.role != SYMRIG_ROLE_DATA)
		return false;
	struct lookup tried = *lookup;

	if (!mapping->state)
		mapping->state = program_bind_zeros(machine, mapping);
	look_up_in(machine, mapping->state, &tried);
	if (tried.symbol)
		*lookup = tried;
	return tried.symbol;
}

static void look_up_in_mapping(struct machine *machine, const struct record *sample,
			       struct mapping *mapping, struct lookup *lookup)
{
	switch (mapping->kind) {
	case MAPPING_USER:
		look_up_in_file(machine, sample, mapping, lookup);
		break;
	case MAPPING_ANONYMOUS:
		if (!look_up_in_zeros(machine, mapping, lookup))
			jit_look_up(machine, sample, lookup);
		break;
	case MAPPING_KERNEL:
	case MAPPING_TRAMPOLINE:
		look_up_in_kernel(machine, lookup);
		break;
	case MAPPING_MODULE:
		look_up_in(machine, module_binding(machine, mapping), lookup);
		break;
	case MAPPING_KSYMBOL:
		look_up_ksymbol(machine, mapping, lookup);
		break;
	}
}

/* A guest's module list is no use if the kallsyms beside it is of another boot. */
static struct mapping *find_listed_module(struct machine *machine, uint64_t address)
{
	struct mapping *module = guest_listed_module(machine, address);
	const struct binding *kernel = module ? kernel_binding(machine) : NULL;

	return kernel && (kernel->binary || !kernel->shift) ? module : NULL;
}

static inline void begin_lookup(struct machine *machine, const struct sample_frame *frame,
				uint64_t address, struct lookup *lookup)
{
	/* In small parts, since gcc zeroes a large one with a slow string instruction. */
#pragma GCC unroll 8
	for (size_t at = 0; at < sizeof(*lookup); at += CACHE_LINE)
		memset((char *)lookup + at, 0, MIN(CACHE_LINE, sizeof(*lookup) - at));
	lookup->frame.ip = frame->ip;
	lookup->frame.space = SYMRIG_SPACE_GUEST;
	lookup->frame.status = SYMRIG_GUEST;
	lookup->frame.role = frame->role;
	lookup->frame.index = frame->index;
	lookup->frame.method = frame->method;
	lookup->machine = machine;
	lookup->looked_up = lookup->unaliased = address;
}

static inline void end_lookup(struct lookup *lookup)
{
	if (!lookup->symbol)
		return;
	lookup->frame.raw_symbol = lookup->symbol->name;
	lookup->frame.offset =
		lookup->address - lookup->symbol->start + lookup->frame.ip - lookup->looked_up;
}

static void look_up_at(struct machine *machine, const struct record *sample,
		       const struct sample_frame *frame, uint64_t address, struct lookup *lookup)
{
	begin_lookup(machine, frame, address, lookup);
	if (!machine)
		return;
	lookup->frame.space =
		frame->mode == CPU_MODE_KERNEL ? SYMRIG_SPACE_KERNEL : SYMRIG_SPACE_USER;
	lookup->frame.status = SYMRIG_NO_MAP;
	struct mapping *mapping = timeline_find(machine->timeline, sample, frame, address);

	if (machine->host && frame->mode == CPU_MODE_KERNEL)
		mapping = find_listed_module(machine, address) ?: mapping;
	lookup->mapping = mapping;
	lookup->is_timeless = sample->time >= OFF_CPU_TOTALS_TIME;
	if (mapping)
		look_up_in_mapping(machine, sample, mapping, lookup);
	else if (frame->mode == CPU_MODE_KERNEL)
		look_up_unrecorded(machine, lookup);
	end_lookup(lookup);
}

/* A 32-bit kernel lies from 1 GiB up, where a 64-bit one has processes. */
static void look_up_in_small_kernel(struct machine *machine, const struct record *sample,
				    struct sample_frame end, struct lookup *lookup)
{
	struct lookup tried;

	if (end.mode != CPU_MODE_USER || end.ip >> 32 || !(end.ip >> 30))
		return;
	end.mode = CPU_MODE_KERNEL;
	look_up_at(machine, sample, &end, end.ip, &tried);
	if (tried.mapping || tried.symbol)
		*lookup = tried;
}

/* The kernel names the padding in front of each function. No call is made from there. */
static inline bool is_in_padding(const struct lookup *lookup)
{
	const struct symbol *symbol = lookup->symbol;

	return symbol && lookup->address + 1 == symbol->end &&
	       lookup->frame.space == SYMRIG_SPACE_KERNEL &&
	       (starts_with(symbol->name, "__pfx_") || starts_with(symbol->name, "__cfi_"));
}

static void find_on(struct machine *machine, const struct record *sample,
		    const struct sample_frame *frame, struct lookup *lookup)
{
	bool looks_back = frame_looks_back(frame);

	look_up_at(machine, sample, frame, frame->ip - looks_back, lookup);
	if (!lookup->mapping && (frame->role == SYMRIG_ROLE_FROM || frame->role == SYMRIG_ROLE_TO))
		look_up_in_small_kernel(machine, sample, *frame, lookup);
	/* So this is no return address: an interrupt came at the function's first instruction. */
	if (looks_back && is_in_padding(lookup))
		look_up_at(machine, sample, frame, frame->ip, lookup);
}

static void find_in_guest(struct guest *guest, const struct record *sample,
			  const struct sample_frame *frame, struct lookup *lookup)
{
	struct sample_frame inside = *frame;

	inside.mode = mode_inside(frame->mode);
	find_on(guest ? &guest->machine : NULL, sample, &inside, lookup);
	lookup->frame.space = SYMRIG_SPACE_GUEST;
	lookup->is_in_guest_kernel = inside.mode == CPU_MODE_KERNEL;
	lookup->guest_pid = sample->pid;
	if (!guest || lookup->symbol)
		return;
	if (lookup->is_in_guest_kernel ? !guest->is_described && !lookup->placed
				       : !lookup->mapping) {
		lookup->frame.status = SYMRIG_GUEST;
		lookup->frame.dso = NULL;
	}
}

void resolver_find(struct resolver *resolver, const struct record *sample,
		   const struct sample_frame *frame, struct lookup *lookup)
{
	if (is_guest_mode(frame->mode)) {
		find_in_guest(guests_find(&resolver->guests, sample->pid), sample, frame, lookup);
		return;
	}
	find_on(host_of(resolver, frame), sample, frame, lookup);
	if (sample->pid != OUTSIDER_PID || lookup->frame.space != SYMRIG_SPACE_USER)
		return;
	if (lookup->mapping)
		outsider_doubt(lookup);
	lookup->is_of_outsider = true;
}

static void set_place(const struct resolver *resolver, const struct source_level *level,
		      struct symrig_frame *frame)
{
	if (resolver->dwarf_flags & SYMRIG_SOURCE_LINES) {
		frame->file = level->file;
		frame->line = level->file ? level->line : 0;
	}
}

static void add_levels(struct resolver *resolver, const struct sample_frame *frame,
		       struct lookup *lookup)
{
	if (!resolver->dwarf_flags || !lookup_is_in_file(lookup) ||
	    frame->role == SYMRIG_ROLE_DATA ||
	    !(lookup->levels = debug_image_levels(lookup->binding->debug, lookup->address)))
		return;
	uint32_t innermost = lookup->levels->count - 1;

	if (resolver->dwarf_flags & SYMRIG_INLINES)
		lookup->frame.inline_count = innermost;
	set_place(resolver, &lookup->levels->items[innermost - lookup->frame.inline_count],
		  &lookup->frame);
}

void resolver_look_up(struct resolver *resolver, const struct record *sample,
		      const struct sample_frame *frame, struct lookup *lookup)
{
	resolver_find(resolver, sample, frame, lookup);
	add_levels(resolver, frame, lookup);
}

void resolver_look_inside(struct resolver *resolver, const struct lookup *outer, uint32_t level,
			  struct lookup *lookup)
{
	const struct source_level *inlined = &outer->levels->items[level];

	*lookup = *outer;
	lookup->table = NULL; /* so it has no aliases */
	lookup->frame.inline_level = level;
	lookup->frame.raw_symbol = inlined->name;
	lookup->frame.symbol =
		inlined->name ? names_readable(&resolver->store, inlined->name) : NULL;
	if (!inlined->name)
		lookup->frame.status = SYMRIG_NO_SYMBOL;
	else if (!outer->symbol)
		lookup->frame.status =
			outer->is_of_outsider ? SYMRIG_UNVERIFIED : outer->binding->trust;
	set_place(resolver, inlined, &lookup->frame);
}
