/* The calls of simd_bits.h for AVX-512 with VBMI2. */
#pragma once

#include "base/simd_x86.h"

struct block {
    __m512i bytes;
};

static inline struct block block_load(const char *bytes)
{
    return (struct block){_mm512_loadu_si512(bytes)};
}

static inline uint64_t block_high(struct block block)
{
    return _mm512_movepi8_mask(block.bytes);
}

static inline uint64_t block_equal(struct block block, char byte)
{
    return _mm512_cmpeq_epi8_mask(block.bytes, _mm512_set1_epi8(byte));
}

static inline uint64_t block_at_least(struct block block, uint8_t byte)
{
    return _mm512_cmpge_epu8_mask(block.bytes, _mm512_set1_epi8((char)byte));
}

static inline uint32_t *bits_write(uint32_t *out, uint64_t bits, uint32_t base)
{
    const __m512i every_place =
        _mm512_set_epi64(0x3F3E3D3C3B3A3938, 0x3736353433323130, 0x2F2E2D2C2B2A2928, 0x2726252423222120,
                         0x1F1E1D1C1B1A1918, 0x1716151413121110, 0x0F0E0D0C0B0A0908, 0x0706050403020100);
    /* The form that zeroes the rest waits for its destination's old value on AMD. */
    __m512i places = _mm512_mask_compress_epi8(every_place, bits, every_place);
    uint32_t *end = out + bits_count(bits);
    do {
        __m512i sixteen = _mm512_cvtepu8_epi32(_mm512_castsi512_si128(places));
        _mm512_storeu_si512(out, _mm512_add_epi32(sixteen, _mm512_set1_epi32((int)base)));
        places = _mm512_alignr_epi32(places, places, 4);
        out += 16;
    } while (UNLIKELY(out < end));
    return end;
}
