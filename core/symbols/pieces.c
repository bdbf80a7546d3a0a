#include "core/symbols/pieces.h"

#define ZONE_GAP ((uint64_t)1 << 20)
#define PIECES_PER_BUCKET 4
#define COUNTED_PIECES 8
#define CACHE_LINE 64

struct piece {
	uint64_t start;
	const struct symbol *owner;
};

struct zone {
	uint64_t start;
	uint32_t first_bucket, last_bucket;
	unsigned int shift; /* a bucket has 1 << shift addresses */
};

/* It reaches the piece of the next bucket. */
struct bucket {
	uint32_t piece;	 /* the one in which it starts */
	uint32_t symbol; /* an owner close by */
};

void pieces_deinit(struct pieces *pieces)
{
	vector_deinit(&pieces->list);
	vector_deinit(&pieces->zones);
	vector_deinit(&pieces->buckets);
}

bool pieces_cut(struct pieces *pieces, uint64_t start, const struct symbol *owner)
{
	if (pieces->list.count) {
		struct piece *last = vector_last(&pieces->list);

		if (last->start == start)
			last->owner = owner;
		if (last->owner == owner)
			return true;
	}
	return vector_append(&pieces->list, (struct piece){ start, owner });
}

static bool add_bucket(struct pieces *pieces, uint32_t piece)
{
	const struct symbol *owner = pieces->list.items[piece].owner;
	uint32_t previous = pieces->buckets.count ? vector_last(&pieces->buckets)->symbol : 0;

	return vector_append(
		&pieces->buckets,
		(struct bucket){ piece, owner ? (uint32_t)(owner - pieces->symbols) : previous });
}

static bool add_zone(struct pieces *pieces, uint32_t first, uint32_t last)
{
	const struct piece *list = pieces->list.items;
	struct zone zone = { list[first].start, .first_bucket = (uint32_t)pieces->buckets.count };
	uint64_t span = list[last].start - zone.start;
	uint32_t piece = first;

	while (span >> zone.shift > (last - first) / PIECES_PER_BUCKET + 1)
		zone.shift++;
	for (uint64_t i = 0; i <= span >> zone.shift; i++) {
		while (piece < last && list[piece + 1].start - zone.start <= i << zone.shift)
			piece++;
		if (!add_bucket(pieces, piece))
			return false;
	}
	zone.last_bucket = (uint32_t)pieces->buckets.count - 1;
	return add_bucket(pieces, last) && vector_append(&pieces->zones, zone);
}

bool pieces_index(struct pieces *pieces, const struct symbol *symbols)
{
	const struct piece *list = pieces->list.items;

	pieces->symbols = symbols;
	for (uint32_t first = 0, last = 0; last < pieces->list.count; last++) {
		if (last + 1 < pieces->list.count &&
		    list[last + 1].start - list[last].start < ZONE_GAP)
			continue;
		if (!add_zone(pieces, first, last))
			return false;
		first = last + 1;
	}
	/* A lookup reads this far past its bucket. */
	if (!vector_reserve(&pieces->list, COUNTED_PIECES))
		return false;
	memset(pieces->list.items + pieces->list.count, 0xff, COUNTED_PIECES * sizeof(*list));
	return true;
}

/* NULL if the address is below every piece. */
static inline const struct bucket *find_bucket(const struct pieces *pieces, uint64_t address)
{
	const struct zone *zone = pieces->zones.items;

	if (!zone || address < zone->start)
		return NULL;
	/* This form of binary search compiles to a loop without branches. */
	for (size_t left = pieces->zones.count; left > 1; left -= left / 2)
		zone += zone[left / 2].start <= address ? left / 2 : 0;
	uint64_t index = (address - zone->start) >> zone->shift;

	return &pieces->buckets.items[zone->first_bucket +
				      MIN(index, zone->last_bucket - zone->first_bucket)];
}

/* Starts all the misses of a lookup at once: the pieces, and the symbols that they lead to. */
static inline __attribute__((always_inline)) void prefetch_bucket(const struct pieces *pieces,
								  const struct bucket *bucket)
{
	uintptr_t symbols = (uintptr_t)&pieces->symbols[bucket->symbol];

	__builtin_prefetch(&pieces->list.items[bucket[0].piece]);
	__builtin_prefetch(&pieces->list.items[bucket[1].piece]);
	for (size_t i = 0; i < PIECES_PER_BUCKET; i++)
		__builtin_prefetch((const void *)(symbols + i * CACHE_LINE));
}

void pieces_prefetch(const struct pieces *pieces, uint64_t address)
{
	const struct bucket *bucket = find_bucket(pieces, address);

	if (bucket)
		prefetch_bucket(pieces, bucket);
}

const struct symbol *pieces_find(const struct pieces *pieces, uint64_t address)
{
	const struct bucket *bucket = find_bucket(pieces, address);

	if (!bucket)
		return NULL;
	const struct piece *piece = &pieces->list.items[bucket->piece];

	prefetch_bucket(pieces, bucket);
	/* It ends in a fixed number of independent loads, with no branch to guess wrongly. */
	size_t left = bucket[1].piece - bucket[0].piece + 1, passed = 0;

	for (; left > COUNTED_PIECES; left -= left / 2)
		piece += piece[left / 2].start <= address ? left / 2 : 0;
#pragma GCC unroll 8
	for (size_t i = 1; i < COUNTED_PIECES; i++)
		passed += piece[i].start <= address;
	return piece[MIN(passed, left - 1)].owner;
}
