/*
 * Scanners see 64 bytes as a `struct block`, and ask questions that are answered one bit a byte. Each
 * simd_SET.h gives the same few calls for one instruction set:
 *
 *   block_load(bytes)             needs no alignment
 *   block_equal(block, byte)      the bytes that are `byte`
 *   block_at_least(block, byte)   those that are `byte` or more, unsigned
 *   block_high(block)             those outside ASCII
 *   bits_prefix_xor(bits)         each bit becomes the parity of those up to it
 *   bits_write(out, bits, base)   writes base + the place of each set bit, and up to 64 entries of junk
 *
 * This file has the last two in plain C, for the sets that can do no better.
 */
#pragma once

#include "base/text.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "the first byte must be the lowest");

enum { BLOCK_SIZE = 64 };

static inline unsigned bits_count(uint64_t bits)
{
    return (unsigned)__builtin_popcountll(bits);
}

/* With no bit set, the answer is junk. */
static inline unsigned bits_first(uint64_t bits)
{
    return (unsigned)__builtin_ctzll(bits | (uint64_t)1 << 63);
}

/* The bits of a block that lie inside the `remaining` bytes. */
static inline uint64_t bits_within(size_t remaining)
{
    return remaining >= BLOCK_SIZE ? UINT64_MAX : ((uint64_t)1 << remaining) - 1;
}

static inline uint64_t bits_prefix_xor_by_shifts(uint64_t bits)
{
#pragma GCC unroll 6
    for (unsigned shift = 1; shift < 64; shift *= 2)
        bits ^= bits << shift;
    return bits;
}

/* Writes in rounds of fixed size, so that the loop's end is easy to predict. */
static inline uint32_t *bits_write_by_rounds(uint32_t *out, uint64_t bits, uint32_t base)
{
    uint32_t *end = out + bits_count(bits);
    do {
#pragma GCC unroll 10
        for (unsigned i = 0; i < 10; i++, bits &= bits - 1)
            *out++ = base + bits_first(bits);
    } while (bits);
    return end;
}
