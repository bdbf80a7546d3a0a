/* The files that names come from. Each is read and parsed once, whoever asks for it. */
#pragma once

#include "core/elf/file.h"
#include "core/elf/kcore.h"
#include "core/resolve/store/store.h"
#include "core/symbols/jitdump.h"
#include "core/symbols/kallsyms.h"
#include "core/symbols/modules.h"
#include "core/symrig.h"

/* Where to look for a file. The strings live as long as the store. */
struct place {
	const char *root; /* NULL for an ordinary path */
	const char *path;
	bool given; /* by the user, who thereby vouches for it */
};

struct source {
	struct place place;
	const char *path;    /* with the root in front */
	const char *failure; /* why it cannot be read, or NULL */
	enum error_kind failure_kind;
	struct file *file;
	bool is_foreign;    /* it failed because it is of another format than ELF */
	const char *member; /* its name inside the zip file at `path`, or NULL */
	uint64_t member_offset;

	/* One of these, by the kind that it was loaded as. */
	struct elf_file *elf;
	struct kallsyms *kallsyms;
	struct module_list *modules;
	struct kcore *kcore;
	struct symbol_table *perf_map;
	struct jitdump *jitdump;

	enum elf_kind elf_kind;
	struct parsing *parsing; /* while source_preload() is at work on it */
};

/* Never NULL: check `failure`. */
const struct source *source_load(struct store *store, enum symrig_source_kind kind,
				 struct place place);
/* Like source_load(), but parses a large file on another thread. False if it can't be read. */
bool source_preload(struct store *store, enum symrig_source_kind kind, struct place place);
/* The ELF file that holds that offset of a foreign file, or NULL if that is no zip file. */
const struct source *source_load_member(struct store *store, const struct source *archive,
					uint64_t offset);
/* Like source_load, for an ELF image that is in memory already. */
const struct source *source_adopt(struct store *store, const char *name, const void *data,
				  size_t size);
/* Stands for a file that is refused without a look at it. */
const struct source *source_unread(struct store *store, struct place place);
void sources_deinit(struct store *store);

/* The failure, without the path in front. */
const char *source_failure_cause(const struct source *source);
/* Whether this is the very file that an MMAP2 record describes. */
bool source_has_identity(const struct source *source, const struct file_identity *recorded);
/* Whether it is on that file's device, but is another. */
bool source_has_other_inode(const struct source *source, const struct file_identity *recorded);
/* These two compare an open file with the recording's own, and are false if a time is unknown. */
bool source_is_newer(const struct source *source, struct file_times recording);
bool source_was_created_during(const struct source *source, struct file_times recording);
/* The symbols of an ELF file and its debug file, which may be NULL. On failure, NULL and why. */
const struct symbol_table *source_symbols(struct store *store, const struct source *binary,
					  const struct source *debug, const char **failure);

/* `place` with `suffix` after its path. */
struct place place_extend(struct store *store, struct place place, const char *suffix);
/* Another file in the same folder. */
struct place place_beside(struct store *store, struct place place, const char *name);
/* False if there is nothing. */
bool place_stat(struct store *store, struct place place, struct file_info *info);
/* Leaves `names` empty if there is no such folder. */
void place_list(struct store *store, struct place place, struct file_names *names);
/* The start of a file, and how many bytes that was: 0 if it cannot be read. */
size_t place_read(struct store *store, struct place place, void *bytes, size_t size);
