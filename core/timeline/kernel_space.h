/* The kernel's address space: its image and modules, and the ranges that lie over them. */
#pragma once

#include "core/timeline/ranges.h"
#include "core/timeline/timeline.h"

/* A zeroed one is empty. */
struct kernel_space {
	struct mapping *image;
	mapping_list modules; /* by start; each reaches no further than the next */
	struct ranges trampolines;
	struct ranges ksymbols;
};

void kernel_space_deinit(struct kernel_space *space);
/* Works out the kind of a kernel-mode MMAP, and adds it. These three fail if memory ran out. */
MUST_USE bool kernel_space_map(struct kernel_space *space, struct mapping *mapping);
MUST_USE bool kernel_space_add_ksymbol(struct kernel_space *space, struct mapping *mapping);
MUST_USE bool kernel_space_remove_ksymbol(struct kernel_space *space, uint64_t start);
struct mapping *kernel_space_find(const struct kernel_space *space, uint64_t address);
