/* What each architecture's PLT stubs look like, as GNU ld, lld and mold write them. */
#pragma once

#include "core/elf/header.h"

/* Where a stub might begin. */
struct stub_site {
	struct cursor code; /* from there to the end of the section */
	uint64_t address;
	uint64_t got; /* what i386 has in %ebx */
	const struct elf_header *header;
};

struct plt_format {
	uint16_t machine;
	uint32_t jump_slot, glob_dat, irelative; /* its relocation types */
	uint32_t header_size, entry_size;	 /* of a classic .plt */
	uint32_t alignment;			 /* of every stub */
	/* Returns the most bytes that the stub can have, and its GOT slot; or 0 for no stub. */
	uint32_t (*decode)(struct stub_site site, uint64_t *slot);
};

/* NULL for a machine whose stubs we do not name. */
const struct plt_format *plt_format_of(uint16_t machine);
