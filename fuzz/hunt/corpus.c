#include "fuzz/hunt/corpus.h"

#include <dirent.h>
#include <errno.h>
#include <inttypes.h>

#include "base/table.h"
#include "base/tools/alloc.h"
#include "base/tools/disk.h"

#define FIRST_LINE "symrig-tape 1\n"
#define SUFFIX ".tape"
#define DIGITS "0123456789abcdef"

enum {
	LONGEST_FILE = 1 << 20,
	MOST_MUTATIONS = 8,
	LEAST_CORPUS = 96, /* until then, fresh draws find more */
	/* In percent. */
	MUTATED_SHARE = 80,
	REDRAWN_TRACKS = 40,
	ADDED_THEMES = 12,
};

/* What a later release's longer tracks hold beyond ours is left aside. */
static struct symrig_error *parse(const char *path, const char *text, struct tape *tape)
{
	if (!starts_with(text, FIRST_LINE))
		return error_create(ERROR_INVALID, "%s:1: expected 'symrig-tape 1'", path);
	text += strlen(FIRST_LINE);
	for (size_t track = 0; *text && track < TRACK_COUNT; track++) {
		size_t digits = strspn(text, DIGITS);

		if (digits % 2 || text[digits] != '\n')
			return error_create(ERROR_INVALID,
					    "%s:%zu: expected a line of bytes in hex", path,
					    track + 2);
		tape->lengths[track] = (uint16_t)MIN(digits / 2, TRACK_SIZE);
		for (size_t i = 0; i < tape->lengths[track]; i++)
			tape->choices[track][i] = (uint8_t)strtoul(
				(char[]){ text[2 * i], text[2 * i + 1], 0 }, NULL, 16);
		text += digits + 1;
	}
	return NULL;
}

static struct symrig_error *load(struct corpus *corpus, const char *name)
{
	SCOPED(buffer_deinit) struct buffer text = { 0 };
	AUTO_FREE char *path = must_printf("%s/%s", corpus->folder, name);

	TRY(disk_read(path, LONGEST_FILE, &text));
	return parse(path, buffer_text(&text),
		     *vector_add(&corpus->tapes, must_calloc(1, sizeof(struct tape))));
}

static int is_tape(const struct dirent *entry)
{
	return ends_with(entry->d_name, SUFFIX);
}

struct symrig_error *corpus_open(struct corpus *corpus, const char *folder, size_t span)
{
	AUTO_FREE struct dirent **entries = NULL;
	struct symrig_error *error = NULL;

	corpus->folder = must_printf("%s/corpus", folder);
	corpus->edges = must_calloc(span, sizeof(*corpus->edges));
	corpus->span = span;
	int count = scandir(corpus->folder, &entries, is_tape, alphasort);

	if (count < 0 && errno != ENOENT)
		return error_from_errno(errno, "%s", corpus->folder);
	for (int i = 0; i < count; i++) {
		error = error ?: load(corpus, entries[i]->d_name);
		free(entries[i]);
	}
	return error;
}

void corpus_deinit(struct corpus *corpus)
{
	vector_each(tape, &corpus->tapes)
		free(*tape);
	vector_deinit(&corpus->tapes);
	free(corpus->edges);
	free(corpus->folder);
}

bool corpus_learn(struct corpus *corpus, const uint8_t *map, size_t tape)
{
	size_t before = corpus->edge_count;

	/* The first place only tells AFL that the program ran. */
	for (size_t i = 1; i < corpus->span; i++) {
		if (map[i] && !corpus->edges[i].runs++) {
			corpus->edges[i].tape = tape;
			corpus->edge_count++;
		}
	}
	return corpus->edge_count > before;
}

struct symrig_error *corpus_add(struct corpus *corpus, const struct tape *tape)
{
	SCOPED(buffer_deinit) struct buffer text = { 0 };

	buffer_puts(&text, FIRST_LINE);
	for (size_t track = 0; track < TRACK_COUNT; track++) {
		for (size_t i = 0; i < tape->lengths[track]; i++)
			buffer_printf(&text, "%02x", tape->choices[track][i]);
		buffer_putc(&text, '\n');
	}
	TRY_ALLOC(!text.failed);
	/* The names keep the order, and the hash keeps those of two hunts apart. */
	AUTO_FREE char *path = must_printf("%s/%06zu-%016" PRIx64 SUFFIX, corpus->folder,
					   corpus->tapes.count, hash_bytes(text.data, text.size));

	**vector_add(&corpus->tapes, must_calloc(1, sizeof(*tape))) = *tape;
	TRY(disk_make_folders(corpus->folder));
	return disk_write(path, text.data, text.size, REPLACE_EXISTING);
}

static bool by_chance(struct random *random, uint64_t percent)
{
	return random_below(random, 100) < percent;
}

bool corpus_is_due(const struct corpus *corpus, struct random *random)
{
	return corpus->tapes.count >= LEAST_CORPUS && by_chance(random, MUTATED_SHARE);
}

static const struct tape *pick_any(const struct corpus *corpus, struct random *random)
{
	return corpus->tapes.items[random_below(random, corpus->tapes.count)];
}

static uint64_t rarity_of(const struct edge_visits *edge)
{
	return edge->runs ? UINT32_MAX / edge->runs : 0;
}

/* What no run has reached mostly lies next to what few have. */
static const struct tape *pick_rare(const struct corpus *corpus, struct random *random)
{
	const struct edge_visits *edge = corpus->edges;
	uint64_t total = 0;

	for (size_t i = 0; i < corpus->span; i++)
		total += rarity_of(&edge[i]);
	if (!total)
		return pick_any(corpus, random);
	for (uint64_t left = random_below(random, total); left >= rarity_of(edge); edge++)
		left -= rarity_of(edge);
	return corpus->tapes.items[edge->tape];
}

static void mutate_once(const struct corpus *corpus, struct random *random, struct tape *tape)
{
	size_t track = random_below(random, TRACK_COUNT);

	for (size_t i = 0; i < TRACK_COUNT && !tape->lengths[track]; i++)
		track = random_below(random, TRACK_COUNT);
	size_t position = random_below(random, tape->lengths[track]);
	const struct tape *donor = pick_any(corpus, random);

	switch (random_below(random, 4)) {
	case 0:
		tape->lengths[track] = (uint16_t)position;
		break;
	case 1:
		memcpy(tape->choices[track], donor->choices[track], TRACK_SIZE);
		tape->lengths[track] = donor->lengths[track];
		break;
	default:
		tape->choices[track][position] = (uint8_t)random_next(random);
	}
}

void corpus_mutate(const struct corpus *corpus, struct random *random, struct tape *tape)
{
	*tape = *pick_rare(corpus, random);
	/* So a mutation gets to mixtures that a fresh draw hardly ever has. */
	for (size_t i = 1; i < tape->lengths[TRACK_THEMES]; i++)
		if (by_chance(random, ADDED_THEMES))
			tape->choices[TRACK_THEMES][i] = ALWAYS_ONE_IN;
	for (size_t track = TRACK_THEMES + 1; track < TRACK_COUNT; track++)
		if (by_chance(random, REDRAWN_TRACKS))
			tape->lengths[track] = 0;
	for (uint64_t count = 1 + random_below(random, MOST_MUTATIONS); count; count--)
		mutate_once(corpus, random, tape);
}
