#include "core/resolve/recent.h"

#define MOST_BITS 13

struct recent_frame {
	uint64_t key;
	struct lookup lookup;
};

/* Parts of two hashes: of the frame that has a place, and of the last one that asked for it. */
struct recent_tags {
	uint16_t owner, visitor;
};

bool recent_frames_init(struct recent_frames *recent, struct resolver *resolver)
{
	unsigned int bits = recent_bits(resolver->host.facts, MOST_BITS);

	recent->resolver = resolver;
	recent->shift = 64 - bits;
	recent->tags = calloc((size_t)1 << bits, sizeof(*recent->tags));
	recent->places = calloc((size_t)1 << bits, sizeof(*recent->places));
	return recent->tags && recent->places;
}

void recent_frames_deinit(struct recent_frames *recent)
{
	free(recent->tags);
	free(recent->places);
}

/* A module's names depend on the kernel's mapping too. */
void recent_frames_note(struct recent_frames *recent, const struct record *record)
{
	recent->kernel_version += record->kind == RECORD_MMAP && record->mode != CPU_MODE_USER;
}

/* With the ip and its mapping, this is all that an answer depends on. */
static uint64_t key_of(const struct recent_frames *recent, int32_t pid, bool is_kernel,
		       bool is_return_address)
{
	return (uint64_t)(is_kernel ? recent->kernel_version : (uint32_t)pid) << 3 | 4 |
	       (is_kernel ? 2U : 0) | is_return_address;
}

static uint64_t hash_of(uint64_t ip, uint64_t key)
{
	return (ip ^ key << 24) * 0x9e3779b97f4a7c15;
}

static uint16_t tag_of(uint64_t hash)
{
	return (uint16_t)(hash >> 32);
}

/* A JIT's code changes with no record. */
static bool lasts(const struct lookup *lookup, const struct sample_frame *frame)
{
	return (frame->mode == CPU_MODE_KERNEL || lookup_is_in_file(lookup)) && !lookup->is_jit &&
	       lookup->looked_up == frame->ip - frame_looks_back(frame);
}

const struct lookup *recent_frames_look_up(struct recent_frames *recent,
					   const struct record *sample,
					   const struct sample_frame *frame)
{
	bool is_kernel = frame->mode == CPU_MODE_KERNEL;
	const struct mapping *mapping =
		frame_is_plain(sample, frame)
			? timeline_find(recent->resolver->host.timeline, sample, frame,
					frame->ip - frame_looks_back(frame))
			: NULL;

	if (!mapping) {
		resolver_look_up(recent->resolver, sample, frame, &recent->once);
		return &recent->once;
	}
	uint64_t key = key_of(recent, sample->pid, is_kernel, frame->is_return_address);
	uint64_t hash = hash_of(frame->ip, key);
	struct recent_tags *tags = &recent->tags[hash >> recent->shift];
	struct recent_frame *place = &recent->places[hash >> recent->shift];
	struct symrig_frame *kept = &place->lookup.frame;

	if (tags->owner == tag_of(hash) && place->key == key && kept->ip == frame->ip &&
	    place->lookup.mapping == mapping) {
		kept->role = frame->role;
		kept->index = frame->index;
		kept->method = frame->method;
		return &place->lookup;
	}
	resolver_look_up(recent->resolver, sample, frame, &recent->once);
	if (tags->visitor == tag_of(hash) && lasts(&recent->once, frame)) {
		*place = (struct recent_frame){ key, recent->once };
		tags->owner = tag_of(hash);
	}
	tags->visitor = tag_of(hash);
	return &recent->once;
}
