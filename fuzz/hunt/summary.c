/* The page that a hunt ends with. */
#include <inttypes.h>

#include "base/tools/alloc.h"
#include "base/tools/escape.h"
#include "fuzz/hunt/hunt.h"

static int by_hits(const void *left, const void *right)
{
	const struct cause *a = left, *b = right;

	return COMPARE(a->is_known, b->is_known) ?: COMPARE(cause_hits(b), cause_hits(a)) ?: strcmp(a->spellings.items->path, b->spellings.items->path);
}

static void print_cause(const struct cause *cause)
{
	const struct spelling *first = cause->spellings.items;

	printf("%-5s %8" PRIu64 "  ",
	       cause->is_known ? "known"
	       : first->is_new ? "new"
			       : "again",
	       cause_hits(cause));
	print_escaped(stdout, first->path);
	if (cause->spellings.count > 1)
		printf("  and %zu alike", cause->spellings.count - 1);
	if (cause->known_as) {
		fputs("  as ", stdout);
		print_escaped(stdout, cause->known_as);
	}
	putchar('\n');
}

bool hunt_report(struct hunt *hunt, double seconds)
{
	size_t counts[2] = { 0 }; /* of causes that are not known, and that are */

	vector_sort(&hunt->causes.list, by_hits);
	vector_each(cause, &hunt->causes.list) {
		if (!cause_hits(cause))
			continue;
		counts[cause->is_known]++;
		print_cause(cause);
	}
	vector_each(path, &hunt->causes.unfinished) {
		printf("%-16s", "unfinished");
		print_escaped(stdout, *path);
		putchar('\n');
	}
	printf("%" PRIu64 " scenarios in %.1f s (%.0f a second), seed %" PRIu64, hunt->drawn,
	       seconds, (double)hunt->drawn / seconds, hunt->plan.seed);
	const char *separator = ":";

	for (enum verdict verdict = 0; verdict < VERDICT_COUNT; verdict++) {
		if (hunt->verdicts[verdict]) {
			printf("%s %" PRIu64 " %s", separator, hunt->verdicts[verdict],
			       verdict_name(verdict));
			separator = ",";
		}
	}
	if (hunt->shared)
		printf("%s %" PRIu64 " no worse than before", separator, hunt->shared);
	if (hunt->guide.span)
		printf("\n%zu of %zu edges reached, and %zu scenarios in the corpus",
		       hunt->guide.edge_count, hunt->edges.all.count, hunt->corpus.tapes.count);
	printf("\n%zu finding%s, and %zu that the catalogue has\n", counts[0],
	       counts[0] == 1 ? "" : "s", counts[1]);
	if (hunt->fickle)
		printf("%" PRIu64 " failure%s did not come back when tried again\n", hunt->fickle,
		       hunt->fickle == 1 ? "" : "s");
	/* A subject that reads nothing has not passed. */
	bool read_nothing = hunt->verdicts[VERDICT_UNSUPPORTED] && !hunt->verdicts[VERDICT_PASS];

	return counts[0] || hunt->has_suspect || hunt->fickle || read_nothing;
}
