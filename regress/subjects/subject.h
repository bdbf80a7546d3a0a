/*
 * A resolver under test: ours, a perf binary, another reader, or any command that speaks the
 * protocol of docs/subjects.md. A subject does not change once it is made, so threads may share it.
 *
 * What a subject does wrong is an outcome in its answers. An error means that it could not be
 * asked at all: no such program, a full disk, an interrupt (base/tools/interrupt.h).
 */
#pragma once

#include "core/symrig.h"
#include "fixtures/writers/bundle.h"
#include "regress/subjects/answers.h"

enum {
	BUNDLE_TIMEOUT = 10,
	RECORDING_TIMEOUT = 600,
};

struct subject_options {
	enum view view;	  /* matters to perf only, and only for bundles */
	uint64_t timeout; /* in seconds; 0 for the defaults above */
};

struct subject;

/* `spec` is a value of --subject, as docs/subjects.md lists them. `options` may be NULL. */
MUST_USE struct symrig_error *
subject_create(const char *spec, const struct subject_options *options, struct subject **subject);
void subject_destroy(struct subject *subject);
DEFINE_OWNED(struct subject, subject_destroy)

/* It shares all else with `subject`, so just free() it. */
struct subject *subject_with_timeout(const struct subject *subject, uint64_t seconds);
/* The same for a view that takes no other abilities than the subject's own. */
struct subject *subject_with_view(const struct subject *subject, enum view view);

/*
 * A subject may have several back ends for one job, such as two unwinders. Left to itself it
 * tries the first. This names each of the others that matters to a bundle with those features, from
 * index 0, and gives NULL after the last.
 */
const char *subject_backend(const struct subject *subject, unsigned int features, size_t index);
/* It uses only that one, or with NULL whichever it likes. Just free() it too. */
struct subject *subject_with_backend(const struct subject *subject, const char *backend);

/* It uses only the back ends that it tries first. Just free() it too. */
struct subject *subject_without_backends(const struct subject *subject);

/* What a subject's runs have taken so far. Once one has hung, the next hang is cut short. */
struct pace {
	_Atomic double slowest; /* of those that ended, in seconds */
	_Atomic bool has_hung;
};

/* How a hunt runs a subject. What this points to must outlive the subject. */
struct subject_harness {
	const char *setting;		/* NAME=VALUE for its environment, or NULL */
	const word_list *known_reports; /* of sanitizers: they no longer count as a crash */
	bool spares_sandbox;		/* where a symfs hides this machine's files anyway */
	struct fork_servers *servers;	/* of its program, or NULL */
	struct pace *pace;		/* or NULL, to wait out every hang in full */
};

/* Just free() it too. */
struct subject *subject_in_harness(const struct subject *subject, struct subject_harness harness);

const char *subject_label(const struct subject *subject);
/* The path of a perf or another reader, or the text after cmd:. NULL for builtin. */
const char *subject_program(const struct subject *subject);
/* What it calls itself. For people only, and maybe empty. */
const char *subject_version(const struct subject *subject);
const struct traits *subject_traits(const struct subject *subject);
bool subject_is_builtin(const struct subject *subject);
/* Without, it answers in every view as it does in VIEW_SCRIPT. */
bool subject_has_views(const struct subject *subject);
/* An optional library that the bundle needs and the subject was built without, or NULL. */
const char *subject_lacks(const struct subject *subject, const struct bundle *bundle);

/* Cut off from this machine. builtin makes no system call here. `answers` starts zeroed. */
MUST_USE struct symrig_error *subject_read_bundle(const struct subject *subject,
						  const struct bundle *bundle,
						  struct answers *answers);
/*
 * A recording on the disk, not demangled where the subject can do that. Of `recording`, only the
 * five paths, SYMRIG_NO_CALLCHAINS, SYMRIG_INLINES and SYMRIG_SOURCE_LINES count. `answers` starts
 * zeroed.
 */
MUST_USE struct symrig_error *subject_read_recording(const struct subject *subject,
						     const struct symrig_options *recording,
						     struct answers *answers);

/* A shell command for the bundle's folder, with which the subject shows the frames of a role. */
void subject_print_command(const struct subject *subject, const struct bundle *bundle,
			   enum frame_role role, struct buffer *out);
/* The same for a current perf. `program` is shell text that starts it, sandbox and all, or NULL. */
void perf_print_command(const char *program, const struct bundle *bundle, enum frame_role role,
			struct buffer *out);
