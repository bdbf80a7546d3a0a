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

#define NO_OWNER UINT32_MAX

/* A zeroed one is empty. The functions that return bool give false if memory ran out. */
struct pieces {
	VECTOR(struct piece) list;
	VECTOR(struct zone) zones;
	struct bucket *buckets;
};

void pieces_deinit(struct pieces *pieces);
MUST_USE bool pieces_reserve(struct pieces *pieces, size_t cuts);
/* From `start` on, addresses belong to the symbol of that index. Starts must not decrease. */
MUST_USE bool pieces_cut(struct pieces *pieces, uint64_t start, uint32_t owner);
/* Call once, after the last cut. */
MUST_USE bool pieces_index(struct pieces *pieces);
struct symbol_probe pieces_probe(const struct pieces *pieces, uint64_t address);
uint32_t pieces_find(const struct pieces *pieces, uint64_t address, struct symbol_probe probe);
