#include "base/vector.h"

/* The item type is unknown here, so the pointer is moved with memcpy. */

bool vector_grow(void *items, size_t *capacity, size_t count, size_t extra, size_t item_size)
{
	size_t wanted;
	void *old;

	if (__builtin_add_overflow(count, extra, &wanted) || wanted > SIZE_MAX / 2)
		return false;
	wanted = MAX(wanted, MAX(*capacity * 2, 4));
	memcpy(&old, items, sizeof(old));
	void *grown = reallocarray(old, wanted, item_size);

	if (!grown)
		return false;
	memcpy(items, &grown, sizeof(grown));
	*capacity = wanted;
	return true;
}

void vector_deinit(void *vector)
{
	VECTOR(void) any;

	memcpy(&any, vector, sizeof(any));
	free(any.items);
	memset(vector, 0, sizeof(any));
}
