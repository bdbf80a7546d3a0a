#include "regress/reduce/control.h"

#include "regress/reduce/passes.h"

static struct symrig_error *try_step(struct oracle *oracle, const struct scenario *failing,
				     const struct edit *edits, size_t count,
				     struct scenario **control)
{
	SCOPED(candidate_deinit)
	struct candidate candidate = { .scenario = scenario_copy(failing) };
	uint32_t misfit;

	edits_apply(edits, count, candidate.scenario);
	if (!oracle_admits(oracle, &candidate, &misfit))
		return NULL;
	TRY(oracle_ask(oracle, &candidate));
	if (candidate.passes)
		*control = scenario_copy(candidate.scenario);
	return NULL;
}

struct symrig_error *control_find(struct oracle *oracle, const struct candidate *failing,
				  struct scenario **control)
{
	for (const struct pass *pass = shrinking_passes; pass->name && !*control; pass++) {
		SCOPED(edits_deinit) struct edits edits = { 0 };

		pass->list(failing->fixture, &edits);
		for (size_t start = 0, end; start < edits.list.count && !*control; start = end) {
			for (end = start + 1;
			     end < edits.list.count && edits.list.items[end].joins_previous;)
				end++;
			TRY(try_step(oracle, failing->scenario, &edits.list.items[start],
				     end - start, control));
		}
	}
	return NULL;
}
