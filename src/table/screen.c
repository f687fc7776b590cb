/* A hash's high bits pick a word, and its low ones two bits of that, so sorted slots fill words in turn. */
#include "table/screen.h"

enum { KEYS_PER_WORD = 8 };

struct screen {
    uint64_t size;
    uint64_t words[];
};

static inline size_t word_of(uint32_t hash, uint64_t size)
{
    return hash * size >> 32;
}

static inline uint64_t bits_of(uint32_t hash)
{
    return (uint64_t)1 << hash % 64 | (uint64_t)1 << hash / 64 % 64;
}

struct screen *screen_create(const struct index *index, const struct table *table, struct error *error)
{
    const uint64_t size = MIN(index->key_count / KEYS_PER_WORD + 1, UINT32_MAX);
    struct screen *screen = memory_allocate(1, sizeof *screen + size * sizeof *screen->words, error);
    if (!screen)
        return NULL;
    screen->size = size;
    for (uint32_t number = 0; number < INDEX_PARTITIONS; number++) {
        const struct index_partition partition = index->partitions[number];
        const uint64_t *slots = table_at(table, partition.slots);
        for (size_t i = 0; i < partition.size || slots[i] != UINT64_MAX; i++) {
            const uint32_t hash = number << INDEX_TAG_BITS | (uint32_t)(slots[i] >> REGION_OFFSET_BITS);
            /* A free slot sets the bits of its partition's last hash, which is cheaper than a branch. */
            screen->words[word_of(hash, size)] |= bits_of(hash);
        }
    }
    return screen;
}

size_t screen_keys(const struct screen *screen, struct key *keys, size_t count, uint32_t *places)
{
    const uint64_t size = screen->size;
    for (size_t i = 0; i < count; i++)
        prefetch_far(&screen->words[word_of(keys[i].hash, size)]);
    size_t left = 0;
    for (size_t i = 0; i < count; i++) {
        const struct key key = keys[i];
        keys[left] = key;
        places[left] = (uint32_t)i;
        left += !(bits_of(key.hash) & ~screen->words[word_of(key.hash, size)]);
    }
    return left;
}
