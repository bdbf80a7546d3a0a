/*
 * The failures that a subject is known to have: a version line, then "SCENARIO VIEW VERDICT" for
 * each. A comment stays with the line below it when the file is updated.
 */
#pragma once

#include "base/error.h"
#include "regress/scoring/verdict.h"
#include "regress/subjects/answers.h"

struct baseline;

/* With `may_be_missing`, a file that isn't there gives an empty baseline. */
MUST_USE struct symrig_error *baseline_load(const char *path, bool may_be_missing,
					    struct baseline **baseline);
MUST_USE struct symrig_error *baseline_parse(const char *path, const void *text, size_t size,
					     struct baseline **baseline);
void baseline_destroy(struct baseline *baseline);
DEFINE_OWNED(struct baseline, baseline_destroy)

/* VERDICT_PASS for what is not listed. */
enum verdict baseline_get(const struct baseline *baseline, const char *scenario, enum view view);
/* VERDICT_PASS takes the entry out. */
void baseline_set(struct baseline *baseline, const char *scenario, enum view view,
		  enum verdict verdict);

/* Sorted by view and scenario. */
void baseline_print(const struct baseline *baseline, struct buffer *out);
MUST_USE struct symrig_error *baseline_save(const struct baseline *baseline);
