#include "table/ladder.h"

enum {
    FEW_RUNGS = 8,
    OUTLIERS = 64, /* one rung in so many, at either end, may lie far off, as 9999-12-31 does */
    STRIDE = 256,  /* searches that advance together */
};

static inline const uint32_t *buckets_of(const struct ladder *ladder)
{
    return (const uint32_t *)(ladder->rungs + ladder->count);
}

struct ladder *ladder_create(struct region_cursor *cursor, const struct pair *rungs, size_t count,
                             struct error *error)
{
    if (count > UINT32_MAX / 2) {
        fail(error, "more than %s bounds share one key", counted(UINT32_MAX / 2).text);
        return NULL;
    }
    struct ladder shape = {.count = (uint32_t)count + 2, .shift = 63};
    if (count > FEW_RUNGS) {
        size_t skipped = 1 + count / OUTLIERS;
        shape.low = rungs[skipped].key;
        uint64_t span = rungs[count - 1 - skipped].key - shape.low;
        for (shape.shift = 0; span >> shape.shift >= 2 * count;)
            shape.shift++;
        shape.last_bucket = (uint32_t)(span >> shape.shift);
    }
    size_t size = sizeof shape + shape.count * sizeof *rungs + (shape.last_bucket + 2) * sizeof(uint32_t);
    struct ladder *ladder = region_take(cursor, size, error);
    if (!ladder)
        return NULL;
    region_prefault(ladder, size);
    *ladder = shape;
    ladder->rungs[0] = (struct pair){0, 0};
    if (count)
        memcpy(ladder->rungs + 1, rungs, count * sizeof *rungs);
    ladder->rungs[count + 1] = (struct pair){UINT64_MAX, 0};

    /* Count the rungs that first hold in each bucket, then sum them up. */
    uint32_t *buckets = (uint32_t *)(ladder->rungs + ladder->count);
    memset(buckets, 0, (shape.last_bucket + 2) * sizeof *buckets);
    for (size_t i = 0; i < count; i++) {
        uint64_t first = rungs[i].key <= shape.low ? 1 : ((rungs[i].key - shape.low - 1) >> shape.shift) + 1;
        buckets[MIN(first, shape.last_bucket + 1)]++;
    }
    for (size_t bucket = 1; bucket <= shape.last_bucket + 1; bucket++)
        buckets[bucket] += buckets[bucket - 1];
    return ladder;
}

static void search_stride(const struct ladder *const *ladders, const uint64_t *points, size_t count,
                          const struct pair **rungs)
{
    const uint32_t *buckets[STRIDE];
    uint32_t spans[STRIDE];
    uint16_t open[STRIDE]; /* the searches that are not over */
    size_t open_count = 0;

    for (size_t i = 0; i < count; i++) {
        const struct ladder *ladder = ladders[i];
        rungs[i] = NULL;
        if (!ladder)
            continue;
        uint64_t bucket = (MAX(points[i], ladder->low) - ladder->low) >> ladder->shift;
        buckets[i] = buckets_of(ladder) + MIN(bucket, ladder->last_bucket);
        prefetch_far(buckets[i]);
        open[open_count++] = (uint16_t)i;
    }
    for (size_t n = 0; n < open_count; n++) {
        size_t i = open[n];
        rungs[i] = ladders[i]->rungs + buckets[i][0];
        spans[i] = buckets[i][1] - buckets[i][0] + 1;
        prefetch_far(rungs[i] + spans[i] / 2);
    }
    while (open_count) {
        size_t still_open = 0;
        for (size_t n = 0; n < open_count; n++) {
            size_t i = open[n];
            uint32_t half = spans[i] / 2, span = spans[i] - half;
            const struct pair *rung = rungs[i] + (half & -(uint32_t)(rungs[i][half].key <= points[i]));
            prefetch_far(rung + span / 2);
            rungs[i] = rung;
            spans[i] = span;
            open[still_open] = (uint16_t)i;
            still_open += span > 1;
        }
        open_count = still_open;
    }
}

void ladders_search(const struct ladder *const *ladders, const uint64_t *points, size_t count,
                    const struct pair **rungs)
{
    for (size_t done = 0; done < count; done += STRIDE)
        search_stride(ladders + done, points + done, MIN(count - done, STRIDE), rungs + done);
}
