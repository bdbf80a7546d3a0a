/*
 * Scope guards.
 *
 *	AUTO_FREE char *path = NULL;
 *	SCOPED(buffer_deinit) struct buffer text = { 0 };	an embedded object
 *	OWNED(bundle_destroy) struct bundle *bundle = NULL;	a heap object
 *	*out = TAKE(bundle);					ownership moves on
 */
#pragma once

#include <stdlib.h>

#define SCOPED(deinit) __attribute__((cleanup(deinit)))
#define OWNED(destroy) SCOPED(destroy##_owned)
#define AUTO_FREE SCOPED(free_owned)

/* Goes after the declaration of `destroy`, to allow OWNED(destroy). */
#define DEFINE_OWNED(type, destroy)                       \
	static inline void destroy##_owned(type **object) \
	{                                                 \
		if (*object)                              \
			destroy(*object);                 \
	}

#define TAKE(pointer)                           \
	({                                      \
		__auto_type taken_ = (pointer); \
		(pointer) = NULL;               \
		taken_;                         \
	})

static inline void free_owned(void *pointer)
{
	free(*(void **)pointer);
}
