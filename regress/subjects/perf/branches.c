#include "regress/subjects/perf/branches.h"

#include "regress/subjects/output.h"

#define UNKNOWN "[unknown]"

/* Moves past " (dso)". At the end of a branch, old perfs print no blank, or no dso at all. */
static char *skip_dso(char *text)
{
	char *end = text + (*text == ' ');
	size_t depth = 0;

	if (*end != '(')
		return text;
	do
		depth += (size_t)((*end == '(') - (*end == ')'));
	while (*++end && depth);
	return end;
}

/* A name may hold slashes and blanks, so only its offset shows where it ends. */
static bool take_end(char **text, struct answer *end)
{
	if (starts_with(*text, UNKNOWN)) {
		*text = skip_dso(*text + strlen(UNKNOWN));
		return *(*text)++ == '/';
	}
	for (char *plus = *text; (plus = strstr(plus, "+0x")); plus++) {
		char *rest = plus + 1;

		if (!take_hex(&rest, &end->offset) || *(rest = skip_dso(rest)) != '/')
			continue;
		*plus = '\0';
		end->symbol = *text;
		end->has_offset = true;
		*text = rest + 1;
		return true;
	}
	return false;
}

/*
 * The first run's answer shows where an odd name ends. But looking at branches can change what
 * perf has loaded, and so the name too.
 */
static bool skip_sampled(char **text, const struct answer *sampled)
{
	SCOPED(buffer_deinit) struct buffer first = { 0 };
	uint64_t number;

	answer_print(sampled, &first);
	*text = skip_blanks(*text);
	if (!take_hex(text, &number) || *(*text)++ != ' ')
		return false;
	const char *name = starts_with(*text, UNKNOWN) ? UNKNOWN : buffer_text(&first);
	char *plus = strstr(*text, "+0x");

	if (starts_with(*text, name) && (*text)[strlen(name)] == ' ')
		*text += strlen(name);
	else if (plus)
		*text = plus + strcspn(plus, " ");
	else
		return false;
	*text = skip_dso(*text);
	return true;
}

bool branches_read(char *text, struct answered_sample *sample, struct answers *answers)
{
	if (!sample)
		return true;
	if (!skip_sampled(&text, sampled_answer(answers, sample)))
		return false;
	for (uint32_t index = 1; *(text = skip_blanks(text)); index++) {
		for (enum frame_role role = FRAME_FROM; role <= FRAME_TO; role++) {
			struct answer end = { .id = { role, .index = index } };

			if (!take_end(&text, &end))
				return false;
			answers_add_frame(answers, sample, end);
		}
		text += strcspn(text, " "); /* the flags */
	}
	return true;
}
