/*
 * Deferred user chains (`--call-graph fp,defer`): a sample's chain ends in a cookie, and the user
 * part follows in a record of its own when the task leaves the kernel. Samples may share one.
 */
#pragma once

#include "core/recording/decode.h"

/* A zeroed one is empty. */
struct deferred_chains {
	struct table by_cookie;
	struct arena arena;
};

void deferred_chains_deinit(struct deferred_chains *chains);
/* Keeps a copy of a CALLCHAIN_DEFERRED record's chain. */
MUST_USE struct symrig_error *deferred_chains_add(struct deferred_chains *chains,
						  const struct raw_record *raw);
/* The rest of a sample's chain, or NULL. */
const struct stored_array *deferred_chains_find(const struct deferred_chains *chains,
						const struct decoded_record *sample);
