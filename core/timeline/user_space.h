/* The address space of one process. A zeroed one is empty. */
#pragma once

#include "base/arena.h"
#include "core/timeline/ranges.h"

struct user_space {
	struct ranges ranges;
	struct mapping *program, *jitdump;
};

void user_space_deinit(struct user_space *space);
/* `copy` starts empty. These two give false if memory ran out. */
MUST_USE bool user_space_copy(struct user_space *copy, const struct user_space *original);
/* Works out the kind of a user-mode MMAP, and adds it. Mappings that it infers go in `arena`. */
MUST_USE bool user_space_map(struct user_space *space, struct mapping *mapping,
			     struct arena *arena);
struct mapping *user_space_find(const struct user_space *space, uint64_t address);
