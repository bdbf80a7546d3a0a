/* The table that a cmd: subject prints: the columns of `symrig resolve`, or some of them. */
#pragma once

#include "regress/subjects/answers.h"

/* Cuts `output` up. What breaks the protocol is OUTCOME_GARBLED. */
void protocol_parse(struct buffer *output, struct answers *answers);
