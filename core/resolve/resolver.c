/* From a frame to its answer: the mapping, its binding, the address there, and the symbol. */
#include "core/resolve/resolver.h"

#include "core/resolve/kernel/kernel.h"
#include "core/resolve/kernel/module.h"
#include "core/resolve/kernel/trampoline.h"
#include "core/resolve/names.h"
#include "core/resolve/user/jit.h"
#include "core/resolve/user/program.h"
#include "core/resolve/user/vdso.h"

struct symrig_error *resolver_apply(struct resolver *resolver, const struct record *record)
{
	if (record->kind == RECORD_FORK)
		jit_note_fork(resolver, record);
	TRY_ALLOC(!resolver->out_of_memory);
	return timeline_apply(resolver->timeline, record);
}

static bool has_tag(const struct symbol *symbol, const char *tag)
{
	return symbol->module && tag ? text_is(symbol->module, tag) : !symbol->module && !tag;
}

/* kallsyms is one table for the kernel and all modules, and each may only use its own lines. */
static const struct symbol *alias_with_tag(const struct symbol_table *table,
					   const struct symbol *symbol, const char *tag)
{
	struct symbol_run aliases = symbol_table_aliases(table, symbol);

	for (size_t i = 0; i < aliases.count; i++)
		if (has_tag(&aliases.items[i], tag))
			return &aliases.items[i];
	return NULL;
}

static bool place_address(const struct binding *binding, uint64_t ip, uint64_t *address)
{
	*address = ip - binding->shift;
	if (binding->placement == PLACEMENT_FILE_OFFSET)
		return elf_file_address_of_offset(binding->binary->elf, *address, address);
	return binding->placement == PLACEMENT_ADDRESS;
}

static void find_addr(const struct elf_file *file, struct answer *answer)
{
	struct symrig_frame *frame = &answer->frame;
	uint64_t address = answer->address;

	if (answer->binding->binary->elf_kind != ELF_PROGRAM) {
		if (!elf_file_section_at(file, address))
			return;
		address = elf_file_objdump_address(file, address);
	}
	frame->has_addr = true;
	frame->addr = address + (frame->ip - answer->looked_up);
}

static void answer_from(struct resolver *resolver, const struct binding *binding,
			struct answer *answer)
{
	struct symrig_frame *frame = &answer->frame;

	if (!binding)
		return;
	answer->binding = binding;
	frame->dso = binding->dso;
	frame->status = binding->symbols ? SYMRIG_NO_SYMBOL : binding->refusal;
	if (!binding->symbols || !place_address(binding, answer->unaliased, &answer->address))
		return;
	answer->placed = true;
	if (binding->binary)
		find_addr(binding->binary->elf, answer);

	const struct symbol *symbol = symbol_table_find(binding->symbols, answer->address);

	if (symbol && !has_tag(symbol, binding->tag))
		symbol = alias_with_tag(binding->symbols, symbol, binding->tag);
	if (!symbol)
		return;
	answer->table = binding->symbols;
	answer->named_by = binding->named_by;
	answer->symbol = symbol;
	frame->status = binding->trust;
	frame->symbol = names_of_symbol(resolver, binding->symbols, symbol);
}

/* The kernel has code that no record covers: .init.text, extra sections, the entry aliases. */
static void answer_in_kernel(struct resolver *resolver, struct answer *answer)
{
	const struct binding *binding = kernel_binding(resolver);

	if (binding)
		answer->unaliased =
			trampoline_unalias(resolver, binding, answer->mapping, answer->looked_up);
	answer_from(resolver, binding, answer);
	if (answer->mapping || answer->unaliased != answer->looked_up)
		return;
	if (answer->symbol && answer->symbol->kind != SYMBOL_OBJECT)
		return;
	*answer = (struct answer){
		.frame = { .ip = answer->frame.ip,
			   .space = SYMRIG_SPACE_KERNEL,
			   .status = SYMRIG_NO_MAP },
		.binding = binding,
		.looked_up = answer->looked_up,
		.unaliased = answer->looked_up,
	};
}

static void answer_from_ksymbol(struct resolver *resolver, struct mapping *mapping,
				struct answer *answer)
{
	struct symbol *symbol = mapping->state ?: resolver_alloc(resolver, sizeof(*symbol));

	if (!symbol)
		return;
	*symbol = (struct symbol){ .start = mapping->start,
				   .end = mapping->end,
				   .name = mapping->path };
	mapping->state = symbol;
	answer->symbol = symbol;
	answer->address = answer->looked_up;
	answer->placed = true;
	answer->frame.dso = mapping->is_bpf ? "[bpf]" : KERNEL_DSO;
	answer->frame.status = SYMRIG_UNVERIFIED;
	answer->frame.symbol = symbol->name;
}

static const struct binding *user_binding(struct resolver *resolver, const struct record *sample,
					  struct mapping *mapping)
{
	if (!mapping->state)
		mapping->state = is_vdso(mapping) ? vdso_bind(resolver, mapping, sample->pid)
						  : program_bind(resolver, mapping);
	return mapping->state;
}

/* A memfd holds a JIT compiler's code, unless a build-id shows that it holds an ELF file. */
static void answer_in_file(struct resolver *resolver, const struct record *sample,
			   struct mapping *mapping, struct answer *answer)
{
	const struct binding *binding = user_binding(resolver, sample, mapping);

	if (binding && !binding->binary && !binding->id && starts_with(mapping->path, "/memfd:"))
		jit_answer(resolver, sample, answer);
	else
		answer_from(resolver, binding, answer);
}

static void answer_in_mapping(struct resolver *resolver, const struct record *sample,
			      struct mapping *mapping, struct answer *answer)
{
	switch (mapping->kind) {
	case MAPPING_USER:
		answer_in_file(resolver, sample, mapping, answer);
		break;
	case MAPPING_ANONYMOUS:
		jit_answer(resolver, sample, answer);
		break;
	case MAPPING_KERNEL:
	case MAPPING_TRAMPOLINE:
		answer_in_kernel(resolver, answer);
		break;
	case MAPPING_MODULE:
		answer_from(resolver, module_binding(resolver, mapping), answer);
		break;
	case MAPPING_KSYMBOL:
		answer_from_ksymbol(resolver, mapping, answer);
		break;
	}
}

static enum symrig_space space_of(enum cpu_mode mode)
{
	if (mode == CPU_MODE_KERNEL)
		return SYMRIG_SPACE_KERNEL;
	if (mode == CPU_MODE_USER || mode == CPU_MODE_UNKNOWN)
		return SYMRIG_SPACE_USER;
	return SYMRIG_SPACE_GUEST;
}

void resolver_prefetch(struct resolver *resolver, const struct record *sample)
{
	const struct mapping *mapping = NULL;

	for (size_t depth = 0; depth < sample->sample.frame_count; depth++) {
		const struct sample_frame *frame = &sample->sample.frames[depth];
		uint64_t address;

		if (!mapping || frame->ip < mapping->start || frame->ip >= mapping->end)
			mapping = timeline_find(resolver->timeline, sample, frame, frame->ip);
		const struct binding *binding =
			mapping && mapping->kind != MAPPING_KSYMBOL ? mapping->state : NULL;

		if (binding && binding->symbols && place_address(binding, frame->ip, &address))
			symbol_table_prefetch(binding->symbols, address);
	}
}

static void answer_at(struct resolver *resolver, const struct record *sample,
		      const struct sample_frame *frame, uint64_t address, struct answer *answer)
{
	struct mapping *mapping = timeline_find(resolver->timeline, sample, frame, address);
	enum symrig_space space = space_of(frame->mode);

	/* In two parts, since gcc zeroes the whole with a slow string instruction. */
	answer->frame = (struct symrig_frame){
		.ip = frame->ip,
		.space = space,
		.status = space == SYMRIG_SPACE_GUEST ? SYMRIG_GUEST : SYMRIG_NO_MAP,
	};
	memset(&answer->mapping, 0, sizeof(*answer) - offsetof(struct answer, mapping));
	answer->mapping = mapping;
	answer->looked_up = answer->unaliased = address;
	if (mapping)
		answer_in_mapping(resolver, sample, mapping, answer);
	else if (space == SYMRIG_SPACE_KERNEL)
		answer_in_kernel(resolver, answer);
	if (answer->symbol) {
		answer->frame.raw_symbol = answer->symbol->name;
		answer->frame.offset =
			answer->address - answer->symbol->start + frame->ip - address;
	}
}

/* The kernel names the padding in front of each function. No call is made from there. */
static bool is_in_padding(const struct answer *answer)
{
	const struct symbol *symbol = answer->symbol;

	return symbol && answer->address + 1 == symbol->end &&
	       answer->frame.space == SYMRIG_SPACE_KERNEL &&
	       (starts_with(symbol->name, "__pfx_") || starts_with(symbol->name, "__cfi_"));
}

void resolver_answer(struct resolver *resolver, const struct record *sample,
		     const struct sample_frame *frame, struct answer *answer)
{
	bool looks_back = frame->is_return_address && frame->ip;

	answer_at(resolver, sample, frame, frame->ip - looks_back, answer);
	/* So this is no return address: an interrupt came at the function's first instruction. */
	if (looks_back && is_in_padding(answer))
		answer_at(resolver, sample, frame, frame->ip, answer);
}
