/* Jitted code in anonymous memory, named by a jitdump or by /tmp/perf-PID.map. */
#pragma once

#include "core/resolve/resolver.h"

void jit_note_fork(struct resolver *resolver, const struct record *fork);
/* Completes an answer whose mapping is anonymous, or a memfd. */
void jit_answer(struct resolver *resolver, const struct record *sample, struct answer *answer);
