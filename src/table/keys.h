/* The equality keys of a batch, made the same way for a table's rows and for the records that seek them. */
#pragma once

#include "base/hash.h"
#include "table/comparand.h"

struct keying {
    const struct comparand *parts; /* with none, every record has the same empty key */
    size_t count;
    bool match_empty;
    uint64_t seed;
};

/* Bytes that are equal exactly when all the parts are. `data` is NULL for a key that matches nothing. */
struct key {
    const char *data;
    uint32_t length;
    uint32_t hash;
};

static inline struct text key_text(struct key key)
{
    return (struct text){key.data, key.length};
}

static inline uint32_t key_hash(struct text key, uint64_t seed)
{
    return (uint32_t)text_hash(key, seed);
}

/* One key for each record, in the batch's arena; NULL if memory runs out. A bad value refuses its record. */
struct key *keys_read(const struct keying *keying, struct batch *batch);
