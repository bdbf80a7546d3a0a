/* What a recording says about itself, whether in a file's header or in a pipe's records. */
#pragma once

#include "core/recording/events.h"
#include "core/recording/recording.h"

struct metadata {
	struct recording_facts facts;
	struct events events;
	struct arena arena;
};

void metadata_init(struct metadata *metadata);
void metadata_deinit(struct metadata *metadata);

bool metadata_wants_feature(uint64_t feature);
MUST_USE struct symrig_error *metadata_add_feature(struct metadata *metadata, uint64_t feature,
						   struct cursor data);
/* Takes any record, and ignores those that say nothing about the recording. */
MUST_USE struct symrig_error *metadata_add_record(struct metadata *metadata,
						  const struct raw_record *raw);
MUST_USE struct symrig_error *metadata_add_kernel_mmap(struct metadata *metadata,
						       const struct record *record);
/* Completes the facts with what follows from the events. */
MUST_USE struct symrig_error *metadata_finish(struct metadata *metadata);
