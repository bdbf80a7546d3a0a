/* perf's own options for reading a recording, which several commands share. */
#pragma once

#include "core/symrig.h"
#include "regress/commands/command.h"

DEFINE_OWNED(struct symrig_recording, symrig_recording_close)

/* Entries for a table of command options. They fill the `struct symrig_options` given. */
/* clang-format off */
#define RECORDING_OPTIONS(options) \
	{ "input", 'i', "FILE", "the recording: a file, a folder or - (default: perf.data)", \
	  .text = &(options)->input }, \
	{ "symfs", 0, "DIR", "look for the recorded machine's files under DIR", \
	  .text = &(options)->symfs }, \
	{ "kallsyms", 0, "FILE", "a copy of /proc/kallsyms; modules and kcore go beside it", \
	  .text = &(options)->kallsyms }, \
	{ "vmlinux", 'k', "FILE", "the kernel's ELF file", .text = &(options)->vmlinux }, \
	{ "buildid-dir", 0, "DIR", "the build-id cache (default: SYMFS/.debug or ~/.debug)", \
	  .text = &(options)->buildid_dir }
/* clang-format on */

/*
 * Reads perf.data from the disk, and prints warnings to standard error. A command that shows
 * progress sets `context` to its `struct progress`, which is then wiped before each warning.
 */
struct symrig_options recording_options_default(void);
