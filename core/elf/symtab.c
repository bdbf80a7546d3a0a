#include "core/elf/internal.h"

static struct symrig_error *open_section_indexes(struct elf_symtab *symtab, size_t symtab_index)
{
	size_t count;

	vector_each(section, &symtab->file->sections)
		if (section->type == SHT_SYMTAB_SHNDX && section->link == symtab_index)
			return elf_section_entries(symtab->file, section, ELF_T_WORD,
						   &symtab->section_indexes, &count);
	return NULL;
}

struct symrig_error *elf_symtab_open(const struct elf_file *file, uint32_t type,
				     struct elf_symtab *symtab)
{
	const struct elf_section *section = elf_section_of_type(file, type);

	*symtab = (struct elf_symtab){ .file = file };
	if (!section || !section->size)
		return NULL;

	size_t index = (size_t)(section - file->sections.items);

	symtab->strings = elf_strings(file, section->link);
	if (symtab->strings.overrun)
		return error_create(ERROR_INVALID,
				    "section %zu: its string table is missing or cut off", index);
	TRY(open_section_indexes(symtab, index));
	return elf_section_entries(file, section, ELF_T_SYM, &symtab->entries, &symtab->count);
}

bool elf_symtab_get(const struct elf_symtab *symtab, size_t index, struct elf_symbol *symbol)
{
	Elf32_Word section = 0;
	GElf_Sym entry;

	if (index >= symtab->count || !gelf_getsymshndx(symtab->entries, symtab->section_indexes,
							(int)index, &entry, &section))
		return false;
	if (entry.st_shndx != SHN_XINDEX)
		section = entry.st_shndx < SHN_LORESERVE ? entry.st_shndx : 0;
	*symbol = (struct elf_symbol){
		.name = entry.st_name,
		.value = entry.st_value,
		.size = entry.st_size,
		.type = GELF_ST_TYPE(entry.st_info),
		.binding = GELF_ST_BIND(entry.st_info),
		.absolute = entry.st_shndx == SHN_ABS,
	};
	if (section && section < symtab->file->sections.count)
		symbol->section = &symtab->file->sections.items[section];
	return true;
}
