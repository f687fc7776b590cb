/* The calls of simd_bits.h for NEON. */
#pragma once

#include "base/simd_bits.h"

#include <arm_neon.h>

struct block {
    uint8x16_t quarters[4];
};

static inline struct block block_load(const char *bytes)
{
    struct block block;
    for (size_t i = 0; i < 4; i++)
        block.quarters[i] = vld1q_u8((const uint8_t *)bytes + 16 * i);
    return block;
}

/* NEON has no move-mask: give each lane its own bit, and add neighbours until eight lanes share a byte. */
static inline uint64_t bits_of_lanes(struct block lanes)
{
    const uint8x16_t weights = vreinterpretq_u8_u64(vdupq_n_u64(UINT64_C(0x8040201008040201)));
    for (unsigned i = 0; i < 4; i++)
        lanes.quarters[i] = vandq_u8(lanes.quarters[i], weights);
    uint8x16_t sums = vpaddq_u8(vpaddq_u8(lanes.quarters[0], lanes.quarters[1]),
                                vpaddq_u8(lanes.quarters[2], lanes.quarters[3]));
    return vgetq_lane_u64(vreinterpretq_u64_u8(vpaddq_u8(sums, sums)), 0);
}

static inline uint64_t block_equal(struct block block, char byte)
{
    for (unsigned i = 0; i < 4; i++)
        block.quarters[i] = vceqq_u8(block.quarters[i], vdupq_n_u8((uint8_t)byte));
    return bits_of_lanes(block);
}

static inline uint64_t block_at_least(struct block block, uint8_t byte)
{
    for (unsigned i = 0; i < 4; i++)
        block.quarters[i] = vcgeq_u8(block.quarters[i], vdupq_n_u8(byte));
    return bits_of_lanes(block);
}

static inline uint64_t block_high(struct block block)
{
    return block_at_least(block, 0x80);
}

#define bits_prefix_xor bits_prefix_xor_by_shifts
#define bits_write bits_write_by_rounds
