/*
 * What the rest of the tree may use of the core besides its public interface. It is not installed,
 * and may change in any release.
 */
#pragma once

/* The readers, for copying a recording and its files without a second parser. */
#include "core/dwarf/cfi.h"
#include "core/dwarf/debug_info.h"
#include "core/elf/decompress.h"
#include "core/elf/go.h"
#include "core/elf/header.h"
#include "core/elf/plt.h"
#include "core/elf/symbols.h"
#include "core/elf/zip.h"
#include "core/recording/stored.h"
#include "core/recording/user_stack.h"
#include "core/resolve/row.h"
#include "core/symbols/demangle.h"
#include "core/symbols/jitdump.h"
#include "core/symbols/kallsyms.h"
#include "core/symbols/modules.h"
#include "core/symbols/perf_map.h"
#include "core/symbols/proc_files.h"
#include "core/symrig.h"
#include "core/unwind/arch.h"

#ifdef HAVE_LIBDW
#include <dwarf.h>

#include "core/dwarf/expression.h"
#endif

DEFINE_OWNED(struct symrig_recording, symrig_recording_close)

/*
 * Resolves the current sample's frames in turn, whatever their roles. With SYMRIG_INLINES, the
 * functions that are inlined into each come before it, innermost first. NULL after the last.
 */
MUST_USE struct symrig_error *symrig_recording_next_frame(struct symrig_recording *recording,
							  const struct symrig_frame **frame);

/*
 * The quick way through a whole recording: read a batch as with recording_read(), and then turn it
 * into rows. One thread may read while another names an earlier batch.
 */
MUST_USE struct symrig_error *symrig_recording_read_batch(struct symrig_recording *recording,
							  struct record_batch *batch);
/* Replaces the namer's rows with those of the batch. They are good even if there is an error. */
MUST_USE struct symrig_error *symrig_recording_name_batch(struct symrig_recording *recording,
							  const struct record_batch *batch,
							  bool with_data, struct namer *namer);

const struct recording *symrig_recording_reader(const struct symrig_recording *recording);
/* The current sample's, with its unwound frames. */
const struct record *symrig_recording_record(const struct symrig_recording *recording);
/* The next file that was read for a name, or NULL. `*cursor` starts at 0. The order is no use. */
const char *symrig_recording_next_source(const struct symrig_recording *recording, size_t *cursor);

/* A sample's registers and stack, and the parts of the stack that decided its frames. */
struct sampled_stack {
	const struct user_stack *stack; /* NULL if it was not unwound */
	const struct stack_read *reads; /* in the order read; one may come twice */
	size_t read_count;
};

/* The current sample's. It is valid until the next sample. */
struct sampled_stack symrig_recording_stack_reads(struct symrig_recording *recording);

/* Where a frame lies. */
struct frame_origin {
	const char *path;	      /* of its mapping, as recorded; NULL if it has none */
	const struct recorded_id *id; /* that the recording gives the mapping, or NULL */
	int32_t mapped_by;
	uint64_t file_offset;
	uint64_t address; /* what its source calls it; 0 without one */
	bool is_in_zip;	  /* its ELF file is a member of the file at `path` */
	bool is_guessed;  /* the mapping does not fit its file, so that address is a guess */
};

struct frame_origin symrig_frame_origin(const struct symrig_frame *frame);

/* The DWARF that gave a frame its line or its name. It lives as long as the recording. */
struct frame_source {
	struct debug_info *dwarf; /* NULL if none did */
	const char *path;
	uint64_t address;
};

struct frame_source symrig_frame_source(const struct symrig_frame *frame);
/*
 * Why another reader's name for the frame, or with NULL its lack of one, is right for all anyone
 * can tell: it is a matter of convention, or it can't be checked. NULL if the evidence is against
 * it.
 */
const char *symrig_frame_excuse(const struct symrig_frame *frame, const char *name);
