/*
 * A scenario's text. What parses must print as text that parses to the same statements, and
 * prints the same again.
 * Covers: fixtures/language
 */
#include "fixtures/language/scenario.h"
#include "fuzz/support/target.h"

static void require_same(const struct statement *a, const struct statement *b)
{
	REQUIRE(a->keyword == b->keyword);
	REQUIRE(a->words.count == b->words.count && a->settings.count == b->settings.count);
	for (size_t i = 0; i < a->words.count; i++)
		REQUIRE(text_is(a->words.items[i].text, b->words.items[i].text));
	for (size_t i = 0; i < a->settings.count; i++) {
		const struct setting *ours = &a->settings.items[i], *theirs = &b->settings.items[i];

		REQUIRE(ours->rule == theirs->rule &&
			text_is(ours->text ?: "", theirs->text ?: ""));
	}
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	OWNED(scenario_destroy) struct scenario *first = NULL;
	OWNED(scenario_destroy) struct scenario *second = NULL;
	SCOPED(buffer_deinit) struct buffer printed = { 0 };
	SCOPED(buffer_deinit) struct buffer again = { 0 };

	if (refused(scenario_parse("fuzz.scn", data, size, &first)))
		return 0;
	scenario_print(first, &printed);
	REQUIRE(!scenario_parse("fuzz.scn", printed.data, printed.size, &second));
	REQUIRE(first->statements.count == second->statements.count);
	for (size_t i = 0; i < first->statements.count; i++)
		require_same(&first->statements.items[i], &second->statements.items[i]);

	OWNED(scenario_destroy) struct scenario *copy = scenario_copy(second);

	scenario_print(copy, &again);
	REQUIRE(text_is(buffer_text(&printed), buffer_text(&again)));
	return 0;
}
