/*
 * An ELF file in memory, of either class and byte order, perhaps compressed with gzip, xz or zstd.
 *
 * An "address" here is a link-time address. A module has none, so there it is the distance from
 * the module's base, with the code sections placed as the kernel's loader places them.
 */
#pragma once

#include "base/error.h"
#include "core/io/cursor.h"

enum elf_kind {
	ELF_PROGRAM, /* an executable, a shared library or a vdso */
	ELF_KERNEL,
	ELF_MODULE, /* any relocatable file */
};

struct elf_section {
	const char *name;
	uint32_t type, link, info;
	uint64_t flags, offset, size, alignment, entry_size;
	uint64_t header_address; /* sh_addr, which objdump and addr2line count from */
	uint64_t address;	 /* only if `placed` */
	struct cursor unpacked;	 /* the contents of a table that is stored compressed */
	bool placed;		 /* it is in memory at run time, and we know where */
};

/* A PT_LOAD. */
struct elf_segment {
	uint64_t offset, address, file_size, memory_size, alignment;
	uint32_t flags;
};

struct elf_info {
	enum elf_kind kind;
	uint16_t type, machine; /* ET_ and EM_ */
	bool is_64, big_endian;
	bool has_symtab;
	bool is_dynamic; /* it is linked at run time, as no kernel is */
	bool has_code;	 /* false for a separate debug file */
	/* A module's code follows stubs of unknown size, and addresses count from the code. */
	bool has_stubs_first;
	/* From this address on, a module's layout depends on the kernel or the CPU. 0 if never. */
	uint64_t guessed_from;
	const uint8_t *build_id;
	size_t build_id_size;	 /* 0 without one */
	const char *module_name; /* from .modinfo, or NULL */
	const char *debuglink;	 /* a file name without a folder, or NULL */
	uint32_t debuglink_crc;
	const struct elf_section *sections; /* by their index in the file */
	size_t section_count;
	const struct elf_segment *segments;
	size_t segment_count;
	uint64_t eh_frame_index, eh_frame_index_size; /* of PT_GNU_EH_FRAME; 0 without one */
};

struct elf_file;

/* `data` is borrowed until elf_file_destroy, and never written to. */
MUST_USE struct symrig_error *elf_file_open(const void *data, size_t size, struct elf_file **out);
void elf_file_destroy(struct elf_file *file);
DEFINE_OWNED(struct elf_file, elf_file_destroy)

const struct elf_info *elf_file_info(const struct elf_file *file);
/* The checksum that a debuglink to this file holds. It reads the whole file. */
uint32_t elf_file_crc(const struct elf_file *file);

/* From `ip - map start + pgoff` to an address, and back. False if nothing loads it. */
bool elf_file_address_of_offset(const struct elf_file *file, uint64_t offset, uint64_t *address);
bool elf_file_offset_of_address(const struct elf_file *file, uint64_t address, uint64_t *offset);
/* How many bytes from that offset on have consecutive addresses, at least. */
uint64_t elf_file_rest_of_span(const struct elf_file *file, uint64_t offset);
/* NULL if there is none. */
const struct elf_section *elf_file_section_at(const struct elf_file *file, uint64_t address);
const struct elf_section *elf_file_section_named(const struct elf_file *file, const char *name);
bool elf_section_is_plt(const struct elf_section *section);
/* What objdump calls `address`. That is another number only in a module. */
uint64_t elf_file_objdump_address(const struct elf_file *file, uint64_t address);
/* Where .eh_frame says that the function around `address` starts. False if it knows of none. */
bool elf_file_function_start(const struct elf_file *file, uint64_t address, uint64_t *start);
/* From `address` to the end of its section. Empty if the file has no bytes there. */
struct cursor elf_file_bytes_from(const struct elf_file *file, uint64_t address);
/* Copies up to `size` bytes from `address` on, and returns how many. */
size_t elf_file_read(const struct elf_file *file, uint64_t address, void *out, size_t size);
