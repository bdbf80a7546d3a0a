/*
 * The field brstacksym of perf script: "from+0x10 (dso)/to+0x0 (dso)/P/-/-/0 " for each branch. It
 * follows the sampled ip and its name, which perf adds by itself in a pipe, with no blank between.
 * So the dso is asked for too, or else a name's first letters could be the offset's last digits.
 */
#pragma once

#include "regress/subjects/answers.h"

/* Adds the ends to `sample`, which may be NULL. False if the text is not such a list. */
bool branches_read(char *text, struct answered_sample *sample, struct answers *answers);
