#include "regress/subjects/perf/branches.h"

#include "regress/subjects/output.h"

/* A name may hold slashes and blanks, so only its offset shows where it ends. */
static bool take_end(char **text, struct answer *end)
{
	static const char unknown[] = "[unknown]/";

	if (starts_with(*text, unknown)) {
		*text += strlen(unknown);
		return true;
	}
	for (char *plus = *text; (plus = strstr(plus, "+0x")); plus++) {
		char *rest = plus + 1;

		if (!take_hex(&rest, &end->offset) || *rest != '/')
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
 * perf puts no blank after the name, so the first run's answer shows where that ends. But looking
 * at branches can change what perf has loaded, and so the name too.
 */
static bool skip_sampled(char **text, const struct answer *sampled)
{
	SCOPED(buffer_deinit) struct buffer first = { 0 };
	uint64_t ip;

	answer_print(sampled, &first);
	*text = skip_blanks(*text);
	if (!take_hex(text, &ip) || *(*text)++ != ' ')
		return false;
	const char *name = starts_with(*text, "[unknown]") ? "[unknown]" : buffer_text(&first);

	if (starts_with(*text, name)) {
		*text += strlen(name);
		return true;
	}
	char *plus = strstr(*text, "+0x");

	*text = plus ? plus + 1 : *text;
	return plus && take_hex(text, &ip);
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
