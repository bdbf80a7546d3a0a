/*
 * Mutations that keep a perf.data file's framing valid: the records still fill the data section,
 * and the sections behind it are still found. Inserting a byte at random would end the parse there.
 */
#pragma once

#include "base/macros.h"

/* The engine's own mutator. It returns the new size, which is at most `max_size`. */
typedef size_t byte_mutator(uint8_t *data, size_t size, size_t max_size);

/* Returns the new size; or 0, with `data` unchanged, if it has no framing or would grow too long.
 */
size_t mutate_framed(uint8_t *data, size_t size, size_t max_size, uint64_t seed,
		     byte_mutator *mutate_bytes);
/* Mostly that, and otherwise plain bytes, since broken framing needs testing too. */
size_t mutate_perf_data(uint8_t *data, size_t size, size_t max_size, uint64_t seed,
			byte_mutator *mutate_bytes);
