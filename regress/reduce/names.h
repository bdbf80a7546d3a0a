/* The names in a scenario: where each is given, and where it is used. */
#pragma once

#include "base/table.h"
#include "fixtures/language/scenario.h"

#define STUB_SUFFIX "@plt"

/* A name means one thing within a kind, and may mean another in the next. */
enum name_kind {
	NAME_IMAGE,  /* an image's handle, or the name of a module */
	NAME_SYMBOL, /* also of a section, or of generated code */
	NAME_PATH,
	NAME_OTHER, /* of a thread, an event or a release */
	NAME_KIND_COUNT,
};

/* Text for text, by kind. A zeroed one is empty. It borrows its texts. */
struct name_map {
	struct table by_kind[NAME_KIND_COUNT];
};

void name_map_deinit(struct name_map *map);

struct mention {
	enum name_kind kind;
	const char *name;
	bool is_definition;
	const char *option; /* whose value holds it; NULL for a word */
	size_t word;
};

/* Gives the name to put there instead, or NULL to leave it. */
typedef const char *name_visitor(void *context, const struct statement *statement,
				 const struct mention *mention);

/* In the order of the text. A place such as demo:work+0x10 holds two names. */
void scenario_visit_names(struct scenario *scenario, name_visitor *visit, void *context);
void scenario_rename(struct scenario *scenario, const struct name_map *map);

/* The "+OFFSET" at the end of a place, or the empty string there. */
const char *place_offset(const char *place);
/* Whether kernels and tools go by this very name, as by _text, $x or .L0. */
bool name_is_well_known(const char *name);
