#include "core/symbols/pieces.h"

#include "base/pages.h"

#define ZONE_GAP ((uint64_t)1 << 20)
#define PIECES_PER_BUCKET 3
#define BUCKET_ROOM 8

struct piece {
	uint64_t start;
	uint32_t owner;
};

struct zone {
	uint64_t start;
	uint32_t first_piece, last_piece;
	uint32_t first_bucket, last_bucket;
	unsigned int shift; /* a bucket has 1 << shift addresses */
};

/* One cache line. It has a copy of its pieces, or if they are too many, their place in the list. */
struct __attribute__((aligned(CACHE_LINE))) bucket {
	uint32_t crowd;			  /* how many they are then, or else 0 */
	uint32_t starts[BUCKET_ROOM - 1]; /* of the second and later ones, from the bucket's own */
	union {
		uint32_t owners[BUCKET_ROOM];
		uint32_t first_piece;
	};
};

void pieces_deinit(struct pieces *pieces)
{
	vector_deinit(&pieces->list);
	vector_deinit(&pieces->zones);
	free(TAKE(pieces->buckets));
}

bool pieces_reserve(struct pieces *pieces, size_t cuts)
{
	return vector_reserve(&pieces->list, cuts);
}

bool pieces_cut(struct pieces *pieces, uint64_t start, uint32_t owner)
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

static uint32_t count_crowded(const struct pieces *pieces, const struct zone *zone)
{
	const struct piece *list = pieces->list.items;
	uint32_t count = 0;

	for (uint32_t i = zone->first_piece; i + BUCKET_ROOM <= zone->last_piece; i++)
		count += (list[i].start - zone->start) >> zone->shift ==
			 (list[i + BUCKET_ROOM].start - zone->start) >> zone->shift;
	return count;
}

static struct zone zone_of(const struct pieces *pieces, uint32_t first, uint32_t last,
			   uint32_t first_bucket)
{
	struct zone zone = { pieces->list.items[first].start, first, last,
			     .first_bucket = first_bucket };
	uint64_t span = pieces->list.items[last].start - zone.start;

	while (span >> zone.shift > (last - first) / PIECES_PER_BUCKET + 1)
		zone.shift++;
	/* Code is often much denser than the data beside it. */
	for (int i = 0; i < 2 && zone.shift && count_crowded(pieces, &zone) > (last - first) / 16;
	     i++)
		zone.shift--;
	zone.last_bucket = first_bucket + (uint32_t)(span >> zone.shift);
	return zone;
}

static void fill_bucket(struct bucket *bucket, const struct pieces *pieces, uint64_t start,
			uint32_t first, uint32_t count)
{
	const struct piece *list = pieces->list.items + first;

	bucket->crowd = count > BUCKET_ROOM ? count : 0;
	bucket->first_piece = first;
	if (bucket->crowd)
		return;
	memset(bucket->starts, 0xff, sizeof(bucket->starts));
	bucket->owners[0] = list->owner;
	for (uint32_t i = 1; i < count; i++) {
		bucket->owners[i] = list[i].owner;
		bucket->starts[i - 1] = (uint32_t)(list[i].start - start);
	}
}

static void fill_buckets(struct pieces *pieces, const struct zone *zone)
{
	const struct piece *list = pieces->list.items;
	uint32_t last = zone->first_piece;

	for (uint64_t i = 0; i <= zone->last_bucket - zone->first_bucket; i++) {
		uint32_t first = last;

		while (last < zone->last_piece &&
		       (list[last + 1].start - zone->start) >> zone->shift == i)
			last++;
		fill_bucket(&pieces->buckets[zone->first_bucket + i], pieces,
			    zone->start + (i << zone->shift), first, last - first + 1);
	}
}

bool pieces_index(struct pieces *pieces)
{
	const struct piece *list = pieces->list.items;
	uint32_t count = 0;

	for (uint32_t first = 0, last = 0; last < pieces->list.count; last++) {
		if (last + 1 < pieces->list.count &&
		    list[last + 1].start - list[last].start < ZONE_GAP)
			continue;
		if (!vector_append(&pieces->zones, zone_of(pieces, first, last, count)))
			return false;
		count = vector_last(&pieces->zones)->last_bucket + 1;
		first = last + 1;
	}
	pieces->buckets = pages_alloc(count * sizeof(struct bucket));
	if (!pieces->buckets)
		return false;
	vector_each(zone, &pieces->zones)
		fill_buckets(pieces, zone);
	return true;
}

struct symbol_probe pieces_probe(const struct pieces *pieces, uint64_t address)
{
	const struct zone *zone = pieces->zones.items;

	if (!zone || address < zone->start)
		return (struct symbol_probe){ 0 };
	/* This form of binary search compiles to a loop without branches. */
	for (size_t left = pieces->zones.count; left > 1; left -= left / 2)
		zone += zone[left / 2].start <= address ? left / 2 : 0;
	uint64_t index =
		MIN((address - zone->start) >> zone->shift, zone->last_bucket - zone->first_bucket);
	const struct bucket *bucket = &pieces->buckets[zone->first_bucket + index];

	__builtin_prefetch(bucket);
	return (struct symbol_probe){ bucket,
				      (uint32_t)MIN(address - zone->start - (index << zone->shift),
						    UINT32_MAX - 1) };
}

uint32_t pieces_find(const struct pieces *pieces, uint64_t address, struct symbol_probe probe)
{
	const struct bucket *bucket = probe.bucket;
	size_t passed = 0;

	if (!bucket)
		return NO_OWNER;
	if (bucket->crowd) {
		const struct piece *piece = &pieces->list.items[bucket->first_piece];

		for (size_t left = bucket->crowd; left > 1; left -= left / 2)
			piece += piece[left / 2].start <= address ? left / 2 : 0;
		return piece->owner;
	}
	/* A fixed number of independent loads has no branch to guess wrongly. */
#pragma GCC unroll 8
	for (size_t i = 0; i < BUCKET_ROOM - 1; i++)
		passed += bucket->starts[i] <= probe.offset;
	return bucket->owners[passed];
}
