#include "table/seal.h"

#include "base/hash.h"
#include "base/thread.h"

enum {
    TASK_BLOCKS = 4096,
    BLOCKS_FOR_THREADS = 4 * TASK_BLOCKS,
    SLOTS_GUESSED = 3,
    SLOTS_READ_AHEAD = 8, /* no fewer than index_find counts at once */
};

struct pass {
    const struct seal *seal;
    uint32_t *sums; /* NULL to compare them instead */
};

static inline uint32_t sum_of(const struct seal *seal, uint64_t block)
{
    uint64_t hash = XXH3_64bits(seal->base + block * SEAL_BLOCK, SEAL_BLOCK);
    return (uint32_t)((hash ^ (seal->seed + block) * UINT64_C(0x9E3779B97F4A7C15)) >> 32);
}

static bool pass_over(void *context, unsigned worker, size_t task, struct error *error)
{
    (void)worker;
    const struct pass *pass = context;
    const struct seal *seal = pass->seal;
    uint64_t end = MIN((task + 1) * TASK_BLOCKS, seal->size / SEAL_BLOCK);
    for (uint64_t block = task * TASK_BLOCKS; block < end; block++) {
        uint32_t sum = sum_of(seal, block);
        if (pass->sums)
            pass->sums[block] = sum;
        else if (sum != seal->sums[block])
            return fail(error, "a checksum is wrong");
    }
    return true;
}

static bool run_pass(struct pass *pass, unsigned threads, struct error *error)
{
    uint64_t blocks = pass->seal->size / SEAL_BLOCK;
    return parallel_for(blocks < BLOCKS_FOR_THREADS ? 1 : threads, (blocks + TASK_BLOCKS - 1) / TASK_BLOCKS,
                        pass_over, pass, error);
}

bool seal_make(const struct seal *seal, uint32_t *sums, unsigned threads, struct error *error)
{
    return run_pass(&(struct pass){seal, sums}, threads, error);
}

bool seal_check_all(struct seal *seal, unsigned threads)
{
    struct error error;
    seal->whole = seal->whole || run_pass(&(struct pass){seal, NULL}, threads, &error);
    return seal->whole;
}

bool seal_check(struct seal *seal, const void *bytes, size_t size)
{
    uint64_t start = (uint64_t)((const char *)bytes - seal->base), end = start + size;
    if (seal->whole || end > seal->size)
        return seal->whole;
    for (uint64_t block = start / SEAL_BLOCK; block * SEAL_BLOCK < end; block++) {
        if (block + 1 != seal->after_last && sum_of(seal, block) != seal->sums[block])
            return false;
        seal->after_last = block + 1;
    }
    return true;
}

bool seal_check_row(struct seal *seal, const struct row *row, size_t cells)
{
    if (!seal_check(seal, row, sizeof *row + sizeof(uint32_t)))
        return false;
    cells = row->flags >> ROW_ROLE_SHIFT ? 2 : cells;
    return seal_check(seal, row, row_bound(row, 0)) && seal_check(seal, row, row_bound(row, cells));
}

static uint64_t tag_of(struct key key)
{
    return key.hash & ((1u << INDEX_TAG_BITS) - 1);
}

/* The directory comes from the head, which has been checked. */
static const uint64_t *home_of(const struct seal *seal, const struct index *index, struct key key)
{
    const struct index_partition *partition = &index->partitions[key.hash >> INDEX_TAG_BITS];
    return (const uint64_t *)(const void *)(seal->base + partition->slots) +
           (tag_of(key) * partition->size >> INDEX_TAG_BITS);
}

static ALWAYS_INLINE void prefetch_block(const struct seal *seal, uint64_t offset)
{
    if (offset >= seal->size)
        return;
    __builtin_prefetch(&seal->sums[offset / SEAL_BLOCK]);
    for (size_t line = 0; line < SEAL_BLOCK; line += 64)
        __builtin_prefetch(seal->base + offset / SEAL_BLOCK * SEAL_BLOCK + line);
}

void seal_prefetch(const struct seal *seal, const struct index *index, struct key later, struct key next)
{
    prefetch_block(seal, (uint64_t)((const char *)home_of(seal, index, later) - seal->base));
    const uint64_t *slots = home_of(seal, index, next);
    for (size_t i = 0; i < SLOTS_GUESSED; i++)
        prefetch_block(seal, slots[i] - (tag_of(next) << REGION_OFFSET_BITS));
    __asm__ volatile(""); /* or the compiler takes this for a function that does nothing */
}

bool seal_find(struct seal *seal, const struct index *index, struct key key, size_t cells,
               const struct row **row)
{
    const uint64_t tag = tag_of(key), *slot = home_of(seal, index, key);
    *row = NULL;
    for (; seal_check(seal, slot, SLOTS_READ_AHEAD * sizeof *slot); slot++) {
        uint64_t own_tag = *slot >> REGION_OFFSET_BITS;
        if (own_tag > tag || *slot == UINT64_MAX)
            return true;
        if (own_tag < tag)
            continue;
        const struct row *candidate =
            (const struct row *)(seal->base + (*slot - (tag << REGION_OFFSET_BITS)));
        if (!seal_check_row(seal, candidate, cells))
            return false;
        *row = text_equal(row_span(candidate, 0, 1), key_text(key)) ? candidate : *row;
    }
    return false;
}
