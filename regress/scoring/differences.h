/*
 * Where a subject and builtin disagree on the sampled ips of a real recording. Neither is taken
 * for right. Aliases, symbol versions and demangling are no disagreement.
 */
#pragma once

#include "regress/subjects/subject.h"

/* Seen from the subject. */
enum disagreement {
	DISAGREE_WRONG,	  /* another function's name */
	DISAGREE_OFFSET,  /* the same name at another offset */
	DISAGREE_LOST,	  /* no name, where builtin has one */
	DISAGREE_EXTRA,	  /* a name, where builtin has none */
	DISAGREE_MISSING, /* the sample is not in its output */
	DISAGREE_SURPLUS, /* a sample that builtin does not find in the recording */
	DISAGREEMENT_COUNT,
};

/* The samples of a group that got the same two names, with the first of them as the example. */
struct diff_case {
	uint64_t count;
	uint64_t sample; /* as `symrig resolve` numbers them; for DISAGREE_SURPLUS, none */
	uint64_t time, ip;
	struct answer ours, theirs; /* `ours.symbol` is not demangled */
	enum symrig_status status;  /* builtin's */
};

struct diff_group {
	const char *dso; /* as builtin spells it */
	enum disagreement kind;
	uint64_t count;
	VECTOR(struct diff_case *) cases; /* most samples first */
};

/* A zeroed one is empty. */
struct diff {
	uint64_t samples, agreed;
	uint64_t hidden; /* guest samples, which perf does not print */
	uint64_t counts[DISAGREEMENT_COUNT];
	VECTOR(struct diff_group *) groups; /* most samples first */
	/* Unless the subject answered or only gave up midway, nothing was compared. */
	enum outcome outcome;
	const char *trouble;
	const char *damage; /* why builtin stopped before the end of the recording, or NULL */
	struct arena arena;
};

/* Fails if builtin can't read the recording, or the subject can't be asked. */
MUST_USE struct symrig_error *diff_recording(const struct subject *subject,
					     const struct symrig_options *files, struct diff *diff);
void diff_deinit(struct diff *diff);
/* For one frame that the subject answered. */
bool diff_disagrees(const struct symrig_frame *frame, const struct answer *theirs,
		    enum disagreement *kind);

/* "wrong", "lost" and so on. */
const char *disagreement_name(enum disagreement kind);
