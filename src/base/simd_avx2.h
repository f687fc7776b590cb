/* The calls of simd_bits.h for AVX2. */
#pragma once

#include "base/simd_x86.h"

struct block {
    __m256i first, second;
};

static inline struct block block_load(const char *bytes)
{
    const __m256i_u *halves = (const void *)bytes;
    return (struct block){_mm256_loadu_si256(halves), _mm256_loadu_si256(halves + 1)};
}

static inline uint64_t block_high(struct block block)
{
    uint64_t first = (uint32_t)_mm256_movemask_epi8(block.first);
    uint64_t second = (uint32_t)_mm256_movemask_epi8(block.second);
    return first | second << 32;
}

static inline uint64_t block_equal(struct block block, char byte)
{
    __m256i all = _mm256_set1_epi8(byte);
    return block_high(
        (struct block){_mm256_cmpeq_epi8(block.first, all), _mm256_cmpeq_epi8(block.second, all)});
}

static inline uint64_t block_at_least(struct block block, uint8_t byte)
{
    __m256i all = _mm256_set1_epi8((char)byte);
    struct block capped = {_mm256_min_epu8(block.first, all), _mm256_min_epu8(block.second, all)};
    return block_equal(capped, (char)byte);
}

#define bits_write bits_write_by_rounds
