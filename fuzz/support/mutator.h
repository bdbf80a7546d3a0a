/*
 * Mutations that keep a file's framing valid. In perf.data, the records still fill the data section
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
/* Mostly changes a few bytes and moves none, since ELF finds everything by its offset. */
size_t mutate_elf(uint8_t *data, size_t size, size_t max_size, uint64_t seed,
		  byte_mutator *mutate_bytes);
