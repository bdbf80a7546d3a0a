/* The records of a recording, decoded: in host byte order, whatever their layout in the file. */
#pragma once

#include "core/io/cursor.h"
#include "core/io/files.h"

#define RECORDED_ID_MAX 20

/* A build-id as perf stores it: a longer one is cut to RECORDED_ID_MAX bytes. */
struct recorded_id {
	uint8_t bytes[RECORDED_ID_MAX]; /* zero after `size` */
	uint8_t size;			/* 0 if there is none */
	bool padded; /* an old writer gave no size, so trailing zeros may be padding */
};

/* The values are those of PERF_RECORD_MISC_CPUMODE_MASK. */
enum cpu_mode {
	CPU_MODE_UNKNOWN,
	CPU_MODE_KERNEL,
	CPU_MODE_USER,
	CPU_MODE_HYPERVISOR,
	CPU_MODE_GUEST_KERNEL,
	CPU_MODE_GUEST_USER,
};

/* One of the things that were counted. Lives as long as the recording. */
struct recorded_event {
	const char *name; /* as recorded, or else made from its type and config */
	size_t index;	  /* among the recording's events */
};

struct sample_frame {
	uint64_t ip;
	enum cpu_mode mode;
	enum symrig_role role;
	uint32_t index;
	/* False for the first frame of each context: that is where the CPU was interrupted. */
	bool is_return_address;
	uint8_t method; /* an enum symrig_method */
};

/* As it ends, `perf record --off-cpu` adds up the waits of each stack, at times from this one on.
 */
#define OFF_CPU_TOTALS_TIME (UINT64_MAX << 32)

struct record_sample {
	const struct recorded_event *event;
	uint64_t period;
	/* First the stack: the sampled ip, once, and its callers. Then the other roles. */
	const struct sample_frame *frames;
	size_t frame_count, list_size; /* of the stack, at least 1; and of all frames */
	size_t branch_count;	       /* the two ends of each come right after the stack */
};

/* MMAP and MMAP2. */
struct record_mmap {
	uint64_t start, size, offset;
	const char *path;
	struct file_identity identity; /* zero unless an MMAP2 had it */
	struct recorded_id build_id;   /* only what the record itself holds */
	bool executable;
	bool is_mmap2;
	bool is_hugetlb;
};

struct record_comm {
	const char *name;
	bool is_exec;
};

/* FORK and EXIT. */
struct record_task {
	int32_t parent_pid, parent_tid;
	bool was_running; /* perf made this FORK up for a task that was already there */
};

struct record_ksymbol {
	uint64_t start, size;
	const char *name;
	bool is_bpf;
	bool is_removal;
};

enum record_kind {
	RECORD_SAMPLE,
	RECORD_MMAP,
	RECORD_COMM,
	RECORD_FORK,
	RECORD_EXIT,
	RECORD_KSYMBOL,
	RECORD_OTHER, /* only its place and bytes are given, without any payload that follows it */
};

struct record_place {
	const char *path; /* lives as long as the recording */
	uint64_t offset;  /* of the record, or of the compressed record in which it ends */
	bool compressed;
};

struct record {
	enum record_kind kind;
	enum cpu_mode mode;
	uint64_t time;	  /* 0 where the record has none */
	int32_t pid, tid; /* 0 where the record has none; the kernel's maps have pid -1 */
	struct record_place place;
	/* As stored, header included, after decompression. */
	const uint8_t *bytes;
	size_t size;
	union {
		struct record_sample sample;
		struct record_mmap mmap;
		struct record_comm comm;
		struct record_task task;
		struct record_ksymbol ksymbol;
	};
};
