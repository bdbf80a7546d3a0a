/* Compares failures. traits.c describes them. */
#include "fuzz/hunt/signature.h"

#include "base/tools/alloc.h"

enum {
	MOST_TELLING_FUNCTIONS = 6
};

static void subtract(const fact_set *set, const fact_set *other, fact_set *rest)
{
	vector_each(fact, set)
		if (!has_fact(other, *fact))
			vector_add(rest, *fact);
}

void signature_subtract(const struct signature *signature, const struct signature *other,
			struct trigger *trigger)
{
	subtract(&signature->traits, &other->traits, &trigger->traits);
	subtract(&signature->conditions, &other->conditions, &trigger->conditions);
}

void trigger_deinit(struct trigger *trigger)
{
	vector_deinit(&trigger->traits);
	vector_deinit(&trigger->conditions);
}

void signature_deinit(struct signature *signature)
{
	vector_deinit(&signature->functions);
	vector_deinit(&signature->traits);
	vector_deinit(&signature->conditions);
	vector_deinit(&signature->general_traits);
	vector_deinit(&signature->ingredients);
}

static bool is_subset(const fact_set *part, const fact_set *whole)
{
	vector_each(fact, part)
		if (!has_fact(whole, *fact))
			return false;
	return true;
}

/* Many causes need build-ids in the header, so that alone says nothing of other code. */
static bool is_general(const struct signature *signature)
{
	return signature->traits.count >
		       has_fact(&signature->traits, fact_of("build-id", "in the header")) &&
	       signature->traits.count == signature->general_traits.count;
}

bool signature_has_traits(const struct signature *signature, const fact_set *traits)
{
	return is_subset(traits, &signature->ingredients);
}

/* A scenario may differ from its control in more than it needs to. Then a condition will do. */
bool signature_has_trigger(const struct signature *signature, const struct trigger *trigger)
{
	return signature_has_traits(signature, &trigger->traits) ||
	       (trigger->conditions.count && signature_has_traits(signature, &trigger->conditions));
}

/* A program's fault reaches its stubs and the vdso, and that of any code a gap beside it. */
static bool reaches(const struct signature *cause, const struct signature *other)
{
	if (text_is(cause->site, other->site) || (cause->is_unwound && other->is_unwound))
		return true;
	if (is_one_of(cause->site, "kernel|module|bpf"))
		return text_is(other->site, "kernel-gap");
	return text_is(cause->site, "program") && is_one_of(other->site, "plt|vdso|user-gap");
}

static bool has_same_site(const struct signature *cause, const struct signature *other)
{
	return text_is(cause->site, other->site) || (cause->is_unwound && other->is_unwound) ||
	       (cause->traits.count && text_is(cause->site, "program") &&
		text_is(other->site, "vdso"));
}

static bool has_source_of(const struct signature *failure, const struct signature *cause)
{
	return text_is(cause->source, "file") ||
	       has_fact(&failure->ingredients, fact_of("source", cause->source));
}

bool signature_may_cover(const struct signature *reduced, const struct signature *failure)
{
	return (has_same_site(reduced, failure) || is_general(reduced)) &&
	       signature_has_traits(failure, &reduced->traits) && has_source_of(failure, reduced);
}

bool signature_covers(const struct signature *reduced, const struct signature *failure)
{
	if (reduced->is_one_of_a_kind)
		return text_is(reduced->symptom, failure->symptom);
	/* With no trait, only the circumstances keep it from covering everything. */
	return signature_may_cover(reduced, failure) &&
	       text_is(reduced->symptom, failure->symptom) &&
	       (reduced->traits.count || is_subset(&reduced->ingredients, &failure->ingredients));
}

static bool is_misnaming(enum verdict verdict)
{
	return verdict == VERDICT_LOST || verdict == VERDICT_WRONG;
}

bool signature_resembles(const struct signature *cause, const fact_set *trigger,
			 const struct signature *failure)
{
	return trigger->count && signature_has_traits(failure, trigger) &&
	       reaches(cause, failure) && has_source_of(failure, cause) &&
	       (cause->verdict == failure->verdict ||
		(is_misnaming(cause->verdict) && is_misnaming(failure->verdict)));
}

bool signature_explains(const struct signature *cause, const struct signature *other)
{
	size_t count = cause->traits.count;
	bool is_equal = count == other->traits.count;
	size_t common = 0;

	if (cause->is_one_of_a_kind)
		return text_is(cause->symptom, other->symptom);
	vector_each(function, &cause->functions)
		common += has_fact(&other->functions, *function);
	/*
	 * The subject's own code decides, where the two have most of it in common or none. A long
	 * list comes of a control that lacks a whole feature, and is the same for many causes.
	 */
	if (common && common <= MOST_TELLING_FUNCTIONS &&
	    3 * common > cause->functions.count + other->functions.count)
		return true;
	if (!common && cause->functions.count && other->functions.count)
		return false;
	if (!is_subset(&cause->traits, &other->traits))
		return false;
	/* With the same traits, whether a name is lost or wrong depends on what lies next to it. */
	if (cause->verdict != other->verdict &&
	    !((is_equal || (cause->is_unwound && other->is_unwound)) &&
	      is_misnaming(cause->verdict) && is_misnaming(other->verdict)))
		return false;
	if (is_general(cause) && (is_equal || text_is(cause->symptom, other->symptom)))
		return true;
	if (!text_is(cause->source, other->source))
		return false;
	/* Having no trait is no likeness: it would explain everything. */
	if (!count)
		return is_equal && text_is(cause->site, other->site);
	return is_equal ? reaches(cause, other) : has_same_site(cause, other);
}

static bool is_in_kernel(const struct signature *signature)
{
	return is_one_of(signature->site, "kernel|module|bpf|kernel-gap");
}

static bool is_on_same_side(const struct signature *a, const struct signature *b)
{
	return text_is(a->site, "run") || text_is(b->site, "run") ||
	       is_in_kernel(a) == is_in_kernel(b);
}

/* Unless they are the point of a scenario, these are only how it gets to that. */
static bool may_be_means(const struct signature *signature, uint64_t trait)
{
	return trait == fact_of("build-id", "in the header") || trait == fact_of("form", "exact") ||
	       trait == fact_of("linked at", "an address") || trait == fact_of("defer", "") ||
	       (trait == fact_of("stack", "") && !signature->is_unwound);
}

bool signature_underlies(const struct signature *cause, const struct trigger *trigger,
			 const struct signature *other)
{
	const uint64_t comes_first = fact_of("module", "comes first");
	size_t needs = 0, general_needs = 0;

	vector_each(trait, &cause->traits) {
		if (may_be_means(cause, *trait) && !has_fact(&trigger->traits, *trait))
			continue;
		if (!has_fact(&other->traits, *trait))
			return false;
		needs++;
		general_needs += has_fact(&cause->general_traits, *trait);
	}
	if (!needs)
		return has_fact(&cause->conditions, comes_first) &&
		       has_fact(&other->conditions, comes_first);
	/* A crash is news, even where a name was known to be lost. */
	if (!is_misnaming(other->verdict) && cause->verdict != other->verdict)
		return false;
	/* One trait, such as stripping, is too common to tell a cause in other code. */
	return needs == general_needs || reaches(cause, other) ||
	       (needs > 1 && (general_needs || is_on_same_side(cause, other)));
}

static bool is_common(uint64_t trait)
{
	return trait == fact_of("stack", "") || trait == fact_of("strip", "") ||
	       trait == fact_of("inline", "") || trait == fact_of("branch", "") ||
	       trait == fact_of("outside", ".text") || trait == fact_of("another", "version");
}

bool signature_is_commonplace(const struct signature *signature)
{
	vector_each(trait, &signature->traits)
		if (!is_common(*trait) && !may_be_means(signature, *trait))
			return false;
	return true;
}

bool signature_may_underlie(const struct signature *failure, const struct signature *other)
{
	vector_each(trait, &failure->traits)
		if (!may_be_means(failure, *trait) && has_fact(&other->traits, *trait) &&
		    (is_on_same_side(failure, other) || has_fact(&failure->general_traits, *trait)))
			return true;
	return false;
}

bool signature_keeps_trigger(const struct signature *reduced, const struct trigger *trigger)
{
	vector_each(trait, &trigger->traits)
		if (!may_be_means(reduced, *trait) && !has_fact(&reduced->ingredients, *trait))
			return signature_has_trigger(reduced, trigger);
	return true;
}

bool signature_may_explain(const struct signature *failure, const struct trigger *trigger,
			   const struct signature *other)
{
	if (reaches(failure, other))
		return true;
	if (trigger->traits.count)
		return is_subset(&trigger->traits, &failure->general_traits);
	vector_each(trait, &failure->general_traits)
		if (has_fact(&other->traits, *trait))
			return true;
	return false;
}

uint32_t signature_hash(const struct signature *signature)
{
	uint64_t hash = 0;

	vector_each(ingredient, &signature->ingredients)
		hash = hash * 31 + *ingredient;
	return (uint32_t)(hash >> 24);
}
