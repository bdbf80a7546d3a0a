/* A scenario, judged on a subject, with a signature for each way in which it fails. */
#pragma once

#include "fuzz/hunt/signature.h"
#include "regress/reduce/reducer.h"

struct failure {
	struct signature signature;
	uint32_t line; /* of the sample; 0 if the whole run failed */
};

/* A zeroed one is empty. */
struct examination {
	enum verdict verdict;
	VECTOR(struct failure) failures; /* one for each failing sample; none for `unsupported` */
};

/* A scenario that needs a library which this build lacks is `skipped`. */
MUST_USE struct symrig_error *examine(const struct subject *subject,
				      const struct scenario *scenario,
				      struct examination *examination);
void examination_deinit(struct examination *examination);

/* One failure, reduced. A zeroed one is empty. */
struct specimen {
	struct reduction reduction; /* its scenario is NULL if the failure did not come back */
	struct signature signature;
};

MUST_USE struct symrig_error *specimen_init(struct specimen *specimen,
					    const struct scenario *scenario,
					    const struct reduce_options *options);
void specimen_deinit(struct specimen *specimen);
