/* Copies that live as long as an arena. */
#pragma once

#include "base/tools/alloc.h"
#include "regress/subjects/answers.h"

/* NULL stays NULL. */
static inline const char *keep_text(struct arena *arena, const char *text)
{
	return text ? MUST(arena_strdup(arena, text)) : NULL;
}

static inline struct answer keep_answer(struct arena *arena, struct answer answer)
{
	answer.symbol = keep_text(arena, answer.symbol);
	answer.dso = keep_text(arena, answer.dso);
	return answer;
}
