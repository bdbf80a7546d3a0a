/*
 * The distinct causes of a hunt, each kept as one reduced scenario: FOLDER/NAME.scn, or
 * FOLDER/known/NAME.scn if the catalogue has it. A file that was there before is never changed.
 */
#pragma once

#include "fuzz/hunt/failure.h"

struct cause {
	struct signature signature;
	char *path;
	const char *known_as; /* a scenario of the catalogue, or NULL */
	bool is_known;
	bool is_new; /* this hunt wrote the file */
	uint64_t hits;
};

/* Only the folder has to be set. */
struct causes {
	const char *folder;
	VECTOR(struct cause) list;
};

/* Makes the folder, and takes up what earlier hunts left in it. */
MUST_USE struct symrig_error *causes_open(struct causes *causes, const struct subject *subject);
void causes_deinit(struct causes *causes);
/* The most specific cause that explains a failure, or NULL. */
struct cause *causes_find(const struct causes *causes, const struct signature *failure);
/* Saves a new one. It takes the place of those of this hunt that it explains. */
MUST_USE struct symrig_error *causes_add(struct causes *causes, struct specimen *specimen,
					 const char *origin, const char *known_as);
