/* Tells a frame of a real recording, also among fewer records. */
#pragma once

#include <stddef.h>
#include <stdint.h>

struct frame_key {
	uint64_t time, sampled_ip;
	size_t depth;
	uint64_t ip;
};
