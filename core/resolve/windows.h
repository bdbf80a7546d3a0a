/*
 * A cache in the manner of a TLB. A window is a stretch of a process's addresses that all lie at
 * one distance from those of a bound file. One cache line then stands for the process, its ranges,
 * the mapping, the binding and the file's segments.
 */
#pragma once

#include "base/pages.h"
#include "core/resolve/store/binding.h"
#include "core/timeline/timeline.h"

enum {
	WINDOW_BITS = 18, /* addresses share a place if only that many last bits differ */
	WINDOW_COUNT_BITS = 11,
	VERSION_COUNT = 1024,
};

struct address_window {
	uint64_t start, size;
	uint64_t owner; /* the pid, and its version */
	uint64_t shift; /* ip - shift is an address of the file */
	const struct binding *binding;
	const struct symbol_table *symbols; /* these two are the binding's */
	const char *dso;
} __attribute__((aligned(CACHE_LINE)));

/* By the last bits of a pid: how often its addresses have changed. */
typedef uint32_t window_versions[VERSION_COUNT];

struct windows {
	struct address_window *items; /* NULL until the first is added; free() them */
	const uint32_t *versions;
};

/* Takes the records between the samples. Each changes only the addresses of its own process. */
static inline void windows_note(window_versions versions, const struct record *record)
{
	versions[(uint32_t)record->pid % VERSION_COUNT]++;
}

static inline uint64_t windows_owner(const struct windows *windows, int32_t pid)
{
	return (uint64_t)windows->versions[(uint32_t)pid % VERSION_COUNT] << 32 | (uint32_t)pid;
}

static inline struct address_window *windows_place(const struct windows *windows, uint64_t owner,
						   uint64_t address)
{
	uint64_t key = address >> WINDOW_BITS ^ (uint64_t)(uint32_t)owner << 32;

	return &windows->items[key * 0x9e3779b97f4a7c15 >> (64 - WINDOW_COUNT_BITS)];
}

/* NULL if none holds the address. */
static inline const struct address_window *windows_find(const struct windows *windows, int32_t pid,
							uint64_t address)
{
	if (!windows->items)
		return NULL;
	uint64_t owner = windows_owner(windows, pid);
	const struct address_window *window = windows_place(windows, owner, address);

	return window->owner == owner && address - window->start < window->size ? window : NULL;
}

/* Keeps one for an address that lies in a bound file, if it can. */
void windows_add(struct windows *windows, struct timeline *timeline, int32_t pid, uint64_t address);
