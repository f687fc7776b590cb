#pragma once

#include "base/text.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

static inline uint64_t text_hash(struct text text, uint64_t seed)
{
    return XXH3_64bits_withSeed(text.data, text.length, seed);
}

/* A seed that nobody can foresee, so that keys cannot be made to collide. */
uint64_t hash_seed(void);
