/*
 * Puts records in time order without holding them.
 *
 * A recording is a series of runs that are each in order already: one CPU's buffer at a time.
 * The first reading notes where each run is and when it starts. The second merges the runs, and
 * loads each only when its time has come. This trusts no FINISHED_ROUND, so a record may be
 * any distance from its place, and the memory needed is that of the runs that overlap in time.
 */
#pragma once

#include "core/recording/decode.h"
#include "core/recording/stream.h"

struct order;

/* `events` is borrowed. */
MUST_USE struct symrig_error *order_create(const struct events *events, struct order **order);
void order_destroy(struct order *order);

/* The first reading: each file's area, followed by its records. */
MUST_USE struct symrig_error *order_add_area(struct order *order, const struct record_area *area);
MUST_USE struct symrig_error *order_add_record(struct order *order,
					       const struct decoded_record *decoded,
					       const struct record_place *place);
/* The quick way to add the samples that follow a sample. Returns how many it took. */
size_t order_add_samples(struct order *order, struct stream *stream);
MUST_USE struct symrig_error *order_finish(struct order *order);

/*
 * The second reading. `*decoded` is NULL at the end, and valid until the next call. The bytes that
 * it points to stay, until a later call gives them to the caller in `spent`.
 */
MUST_USE struct symrig_error *order_next(struct order *order, block_list *spent,
					 struct decoded_record **decoded);
void order_rewind(struct order *order);
