/* The calls of simd_bits.h, eight bytes at a time in ordinary registers. */
#pragma once

#include "base/simd_bits.h"

#define EACH_BYTE(byte) (UINT64_C(0x0101010101010101) * (uint8_t)(byte))

struct block {
    uint64_t words[8];
};

static inline struct block block_load(const char *bytes)
{
    struct block block;
    memcpy(block.words, bytes, sizeof block.words);
    return block;
}

static inline uint64_t block_high(struct block block)
{
    uint64_t bits = 0;
    for (unsigned i = 0; i < 8; i++)
        bits |= (block.words[i] & EACH_BYTE(0x80)) * UINT64_C(0x0002040810204081) >> 56 << 8 * i;
    return bits;
}

static inline uint64_t block_equal(struct block block, char byte)
{
    for (unsigned i = 0; i < 8; i++) {
        uint64_t different = block.words[i] ^ EACH_BYTE(byte);
        block.words[i] = ~(((different & EACH_BYTE(0x7F)) + EACH_BYTE(0x7F)) | different);
    }
    return block_high(block);
}

static inline uint64_t block_at_least(struct block block, uint8_t byte)
{
    for (unsigned i = 0; i < 8; i++) {
        uint64_t word = block.words[i];
        uint64_t low_bits_reach = (word | EACH_BYTE(0x80)) - EACH_BYTE(byte & 0x7F);
        block.words[i] = byte & 0x80 ? word & low_bits_reach : word | low_bits_reach;
    }
    return block_high(block);
}

#define bits_prefix_xor bits_prefix_xor_by_shifts
#define bits_write bits_write_by_rounds
