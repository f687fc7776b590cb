/* What AVX2 and AVX-512 share. */
#pragma once

#include "base/simd_bits.h"

#include <immintrin.h>

static inline uint64_t bits_prefix_xor(uint64_t bits)
{
    __m128i product = _mm_clmulepi64_si128(_mm_cvtsi64_si128((long long)bits), _mm_set1_epi8(-1), 0);
    return (uint64_t)_mm_cvtsi128_si64(product);
}
