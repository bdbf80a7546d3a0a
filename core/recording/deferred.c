#include "core/recording/deferred.h"

void deferred_chains_deinit(struct deferred_chains *chains)
{
	table_deinit(&chains->by_cookie);
	arena_deinit(&chains->arena);
}

struct symrig_error *deferred_chains_add(struct deferred_chains *chains,
					 const struct raw_record *raw)
{
	struct cursor body = raw_record_body(raw);
	uint64_t cookie = cursor_u64(&body), count = cursor_u64(&body);
	const uint8_t *ips = cursor_take_array(&body, count, 8);

	if (body.overrun)
		return error_create(ERROR_INVALID,
				    "the CALLCHAIN_DEFERRED record's fields don't fit its %u bytes",
				    raw->size);
	size_t size = (size_t)count * 8;
	struct stored_array *chain = arena_alloc(&chains->arena, sizeof(*chain) + size);

	TRY_ALLOC(chain && table_put(&chains->by_cookie, cookie, chain));
	*chain = (struct stored_array){ memcpy(chain + 1, ips, size), size };
	return NULL;
}

const struct stored_array *deferred_chains_find(const struct deferred_chains *chains,
						const struct decoded_record *sample)
{
	const struct stored_array *chain = &sample->chain;

	if (chain->size < 16)
		return NULL;
	struct cursor end = { chain->bytes + chain->size - 16, 16, sample->big_endian, false };

	if (cursor_u64(&end) != (uint64_t)CONTEXT_USER_DEFERRED)
		return NULL;
	return table_get(&chains->by_cookie, cursor_u64(&end));
}
