#include "core/elf/symbols.h"

#include "core/elf/dynamic.h"
#include "core/elf/go.h"
#include "core/elf/plt.h"

struct loader {
	const struct elf_file *file;	       /* the one that ran */
	const struct elf_file *debug;	       /* or NULL */
	const struct elf_section *descriptors; /* its .opd on ppc64 */
	struct symbol_builder symbols;
	struct symbol_builder ifuncs; /* one byte at each resolver; the names are in `symbols` */
};

static void loader_deinit(struct loader *loader)
{
	symbol_builder_deinit(&loader->symbols);
	symbol_builder_deinit(&loader->ifuncs);
}

/* $a, $d, $t and $x say what kind of bytes follow. RISC-V appends its ISA to $x. */
static bool is_mapping_symbol(uint16_t machine, const char *name)
{
	if (name[0] != '$' || !name[1] || !strchr("adtx", name[1]))
		return false;
	if (machine == EM_RISCV)
		return true;
	return (machine == EM_ARM || machine == EM_AARCH64) && (!name[2] || name[2] == '.');
}

static bool is_noise(const struct loader *loader, const struct elf_symbol *entry, const char *name)
{
	return !name[0] || is_mapping_symbol(loader->file->header.machine, name) ||
	       (entry->type == STT_NOTYPE &&
		(is_assembler_label(name) || starts_with(name, ".annobin")));
}

static bool is_function(const struct elf_symbol *entry)
{
	return entry->type == STT_FUNC || entry->type == STT_GNU_IFUNC;
}

static enum symbol_kind kind_of(const struct elf_symbol *entry, const char *name)
{
	if (entry->absolute || is_end_of_text(name))
		return SYMBOL_MARKER;
	if (is_function(entry))
		return SYMBOL_FUNCTION;
	if (entry->type == STT_OBJECT)
		return SYMBOL_OBJECT;
	return entry->size || elf_section_is_code(entry->section) ? SYMBOL_LABEL : SYMBOL_MARKER;
}

/* A ppc64 ELFv1 function symbol points at a descriptor, whose first word is the code's address. */
static void follow_descriptor(const struct loader *loader, uint64_t *start, uint64_t *limit)
{
	const struct elf_section *descriptors = loader->descriptors;

	if (!descriptors || *start - descriptors->address >= descriptors->size)
		return;

	struct cursor descriptor = elf_section_bytes(loader->file, descriptors);

	cursor_take(&descriptor, *start - descriptors->address);

	uint64_t code = cursor_u64(&descriptor);
	const struct elf_section *section = elf_file_section_at(loader->file, code);

	if (descriptor.overrun || !section)
		return;
	*start = code;
	*limit = section->address + section->size;
}

/* With no section headers, a function that is not in code shows where the descriptors are. */
static void follow_bare_descriptor(const struct loader *loader, uint64_t *start, uint64_t *limit)
{
	struct cursor descriptor = elf_loaded_bytes(loader->file, *start);

	*start = cursor_u64(&descriptor) ?: *start;
	const struct elf_section *section =
		loader->debug ? elf_file_section_at(loader->debug, *start) : NULL;

	*limit =
		section && elf_section_is_code(section) ? section->address + section->size : *start;
}

/* Sets the symbol's range. False if it is nowhere in memory that we know of. */
static bool locate(const struct loader *loader, const struct elf_symbol *entry, uint64_t shift,
		   struct symbol *symbol)
{
	const struct elf_section *section = entry->section;
	bool in_module = loader->file->info.kind == ELF_MODULE;

	symbol->start = symbol->end = entry->value;
	if (entry->absolute)
		return !in_module && is_kernel_landmark(symbol->name);
	if (!section || !section->placed)
		return false;
	if (loader->file->header.machine == EM_ARM && is_function(entry))
		symbol->start &= ~(uint64_t)1; /* the Thumb bit */
	if (in_module && symbol->start >= section->size)
		return false;
	symbol->start += in_module ? section->address : shift;

	uint64_t limit = section->address + section->size + shift;

	/* A linker script can define a symbol outside the section that it is counted to. */
	if (symbol->start < section->address + shift)
		limit = symbol->start;
	if (is_function(entry))
		follow_descriptor(loader, &symbol->start, &limit);
	if (is_function(entry) && loader->file->header.machine == EM_PPC64 &&
	    !loader->file->sections.count && !elf_section_is_code(section))
		follow_bare_descriptor(loader, &symbol->start, &limit);
	/* Without the descriptors' contents no function can be placed, so nothing ends a label. */
	if (loader->descriptors && loader->descriptors->type == SHT_NOBITS)
		limit = symbol->start;
	symbol->sized = entry->size > 0;
	symbol->end = symbol->sized ? end_of_range(symbol->start, entry->size) : limit;
	if (in_module)
		symbol->end = MIN(symbol->end, limit);
	return true;
}

static struct symrig_error *add_symbol(struct loader *loader, const struct elf_symbol *entry,
				       const char *name, uint64_t shift)
{
	struct symbol symbol = {
		.name = name,
		.binding = entry->binding == STB_LOCAL	? SYMBOL_LOCAL
			   : entry->binding == STB_WEAK ? SYMBOL_WEAK
							: SYMBOL_GLOBAL,
	};

	if (!is_function(entry) && entry->type != STT_OBJECT && entry->type != STT_NOTYPE)
		return NULL;
	if (is_noise(loader, entry, name) || !locate(loader, entry, shift, &symbol))
		return NULL;
	symbol.kind = kind_of(entry, name);
	TRY(symbol_builder_add(&loader->symbols, symbol));
	if (entry->type != STT_GNU_IFUNC)
		return NULL;
	symbol.end = end_of_range(symbol.start, 1);
	symbol.sized = true;
	return symbol_builder_add(&loader->ifuncs, symbol);
}

/* prelink moves a library, and leaves its debug file where it was. */
static uint64_t prelink_shift(const struct elf_file *file, const struct elf_file *source)
{
	const struct elf_section *here = elf_file_section_named(file, ".text");
	const struct elf_section *there = elf_file_section_named(source, ".text");

	if (!file->sections.count && file->segments.count && source->segments.count)
		return file->segments.items[0].address - source->segments.items[0].address;
	return here && there && file->info.kind != ELF_MODULE ? here->address - there->address : 0;
}

/* One copy of the string table serves all the names, however they overlap. */
static bool keep_strings(struct loader *loader, struct cursor *strings)
{
	strings->at = (const uint8_t *)arena_strndup(&loader->symbols.strings,
						     (const char *)strings->at, strings->left);
	return strings->at;
}

static struct symrig_error *add_table(struct loader *loader, const struct elf_file *source,
				      uint32_t type)
{
	uint64_t shift = prelink_shift(loader->file, source);
	struct elf_symtab symtab;
	struct elf_symbol entry;

	TRY(elf_symtab_open(source, type, &symtab));
	if (!symtab.count)
		return NULL;
	struct cursor strings = symtab.strings;

	TRY_ALLOC(keep_strings(loader, &strings) &&
		  symbol_builder_reserve(&loader->symbols, symtab.count));
	for (size_t i = 1; elf_symtab_get(&symtab, i, &entry); i++)
		TRY(add_symbol(loader, &entry, elf_string(strings, entry.name), shift));
	return NULL;
}

static struct symrig_error *add_dynamic_segment(struct loader *loader)
{
	struct dynamic_symbols symbols;
	struct elf_symbol entry;

	TRY(dynamic_symbols_open(loader->file, &symbols));
	TRY_ALLOC(!symbols.entries.left || keep_strings(loader, &symbols.strings));
	while (dynamic_symbols_next(&symbols, &entry))
		TRY(add_symbol(loader, &entry, elf_string(symbols.strings, entry.name), 0));
	return NULL;
}

static struct symrig_error *add_debug_file(struct loader *loader, const struct elf_file *debug)
{
	const struct elf_header *ours = &loader->file->header, *theirs = &debug->header;

	if (ours->machine != theirs->machine || (ours->type == ET_REL) != (theirs->type == ET_REL))
		return error_create(ERROR_INVALID, "it is for another machine or kind of file");
	return add_table(loader, debug, SHT_SYMTAB);
}

static struct symrig_error *add_mini_debug_info(struct loader *loader)
{
	const struct elf_section *section = elf_file_section_named(loader->file, ".gnu_debugdata");
	struct cursor packed = elf_section_bytes(loader->file, section);
	OWNED(elf_file_destroy) struct elf_file *debug = NULL;

	if (!section || section->type == SHT_NOBITS)
		return NULL;
	if (packed.overrun)
		return error_create(ERROR_TRUNCATED, "it ends past the end of the file");
	TRY(elf_file_open(packed.at, packed.left, &debug));
	return add_debug_file(loader, debug);
}

static void note(struct symrig_error **first, struct symrig_error *error)
{
	if (*first)
		error_destroy(error);
	else
		*first = error;
}

struct symrig_error *elf_symbols_load(const struct elf_file *file, const struct elf_file *debug,
				      struct symbol_table **out, struct symrig_error **warning)
{
	SCOPED(loader_deinit) struct loader loader = { .file = file, .debug = debug };
	OWNED(symbol_table_destroy) struct symbol_table *ifuncs = NULL;
	OWNED(error_destroy) struct symrig_error *trouble = NULL;

	*warning = NULL;
	loader.symbols.follows_kallsyms = file->info.kind != ELF_PROGRAM;
	if (file->header.machine == EM_PPC64 && file->info.kind != ELF_MODULE)
		loader.descriptors = elf_file_section_named(file, ".opd");
	TRY(add_table(&loader, file, SHT_SYMTAB));
	TRY(add_table(&loader, file, SHT_DYNSYM));
	if (debug)
		TRY(error_prefix(add_debug_file(&loader, debug), "debug file"));
	if (!debug || !debug->info.has_symtab)
		note(&trouble, error_prefix(add_mini_debug_info(&loader), ".gnu_debugdata"));
	if (!file->sections.count)
		note(&trouble, error_prefix(add_dynamic_segment(&loader), "the dynamic segment"));
	if (!file->info.has_symtab && (!debug || !debug->info.has_symtab))
		note(&trouble, error_prefix(go_add_symbols(file, &loader.symbols), ".gopclntab"));
	TRY(symbol_table_create(&loader.ifuncs, INNERMOST_WINS, &ifuncs));
	note(&trouble, error_prefix(plt_add_symbols(file, ifuncs, &loader.symbols), "PLT"));
	if (trouble && trouble->kind == ERROR_NO_MEMORY)
		return TAKE(trouble);
	TRY(symbol_table_create(&loader.symbols, INNERMOST_WINS, out));
	*warning = TAKE(trouble);
	return NULL;
}
