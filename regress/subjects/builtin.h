/* Between our resolver's own interface and that of a subject. */
#pragma once

#include "core/io/files.h"
#include "core/symrig.h"
#include "fixtures/bundle.h"
#include "regress/subjects/answers.h"

/* Borrows the frame's strings. */
struct answer answer_of_frame(const struct symrig_frame *frame);
/* Puts the bundle at the root of `files`, and staged files at their places too. */
MUST_USE struct symrig_error *builtin_load_bundle(const struct bundle *bundle,
						  struct symrig_files *files);
