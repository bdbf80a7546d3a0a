/*
 * Reads perf.data in its file, pipe and directory forms, and delivers the records in time order,
 * with ties in file order.
 *
 * Opening reads the recording once, so the facts are complete before the first record, even where
 * a pipe holds its build-ids at the end. Damage after the header does not fail the open: every
 * complete record is delivered, and then comes the error.
 */
#pragma once

#include "core/recording/batch.h"
#include "core/recording/replacements.h"

struct recording;

/* An entry of the build-id table. */
struct recorded_file {
	const char *path;
	struct recorded_id build_id;
	enum cpu_mode mode;
	int32_t pid; /* -1 for the host; otherwise it tells guests apart */
	/* As stored. They differ from the above where `perf inject` got them wrong. */
	const char *stored_path;
	enum cpu_mode stored_mode;
};

/* An MMAP or MMAP2 of the host's kernel or of one of its modules. */
struct kernel_mmap {
	const char *path;
	uint64_t start, time;
	struct recorded_id build_id;
};

/* What the recording says about itself. A text that it lacks is "", and a number 0. */
struct recording_facts {
	const char *path;   /* of the file with the header: DIR/data for a directory */
	const char *folder; /* DIR for a directory, which may hold kcore_dir; otherwise "" */
	const char *arch, *os_release, *hostname, *perf_version;
	struct file_times times; /* of its files: the first creation and the last write */
	uint32_t cpu_count;	 /* available, online or not */
	bool big_endian;
	bool is_pipe;
	size_t file_count;    /* that hold records */
	uint32_t compression; /* the type of its compressed records, or 0 */
	bool has_clock_id;    /* times come from `clock_id`, not from perf's own clock */
	int32_t clock_id;
	bool has_data_addresses; /* in the samples of every event */
	bool has_user_stacks;	 /* --call-graph dwarf */
	bool has_branches;	 /* in the samples of some event */
	bool has_off_cpu;
	uint64_t sample_count;
	uint64_t lost_count; /* records that the kernel dropped */
	VECTOR(const struct recorded_event *) events;
	VECTOR(struct recorded_file) files;	 /* in file order; a path may come more than once */
	VECTOR(struct kernel_mmap) kernel_mmaps; /* in file order */
	struct replacements replacements;
};

/* `path` is a file, a directory, a FIFO or "-". */
MUST_USE struct symrig_error *recording_open(struct symrig_files *files, const char *path,
					     struct recording **recording);
void recording_close(struct recording *recording);
DEFINE_OWNED(struct recording, recording_close)

const struct recording_facts *recording_facts(const struct recording *recording);
/* Call these before the first record is read. With this one, each sample has just one frame. */
void recording_omit_callers(struct recording *recording);
/* A sample's frames then include the ends of its branches. */
void recording_list_branches(struct recording *recording);

/*
 * The next record, or NULL at the end. It and what it points to are valid until the next call.
 * After an error, there are no more.
 */
MUST_USE struct symrig_error *recording_next(struct recording *recording,
					     const struct record **record);
/*
 * The other way to read: it replaces the batch's records with the next ones, and with none at the
 * end. They are good even if there is an error, after which there are no more.
 */
MUST_USE struct symrig_error *recording_read(struct recording *recording,
					     struct record_batch *batch);
/* Starts again from the first record. */
void recording_rewind(struct recording *recording);
