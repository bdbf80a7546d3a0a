/*
 * The address space of a symbol table, cut into pieces that each have one owner or none.
 *
 * In a large table a binary search is mostly cache misses. So the pieces are grouped into zones
 * with no large gap, such as the kernel's text or one module, and each zone is cut into equal
 * buckets, of a few pieces each. A lookup reads just one bucket, which is one cache line.
 */
#pragma once

#include "base/vector.h"
#include "core/symbols/table.h"

/* A zeroed one is empty. The functions that return bool give false if memory ran out. */
struct pieces {
	VECTOR(struct piece) list;
	VECTOR(struct zone) zones;
	struct bucket *buckets;
	const struct symbol *symbols;
};

void pieces_deinit(struct pieces *pieces);
/* From `start` on, addresses are `owner`'s, which may be NULL. Starts must not decrease. */
MUST_USE bool pieces_cut(struct pieces *pieces, uint64_t start, const struct symbol *owner);
/* Call once, after the last cut. `symbols` is the array that holds the owners. */
MUST_USE bool pieces_index(struct pieces *pieces, const struct symbol *symbols);
struct symbol_probe pieces_probe(const struct pieces *pieces, uint64_t address);
const struct symbol *pieces_find(const struct pieces *pieces, uint64_t address,
				 struct symbol_probe probe);
