#include "table/ladder.h"

#include "base/thread.h"

enum {
    FEW_RUNGS = 8,
    OUTLIERS = 64, /* one rung in so many, at either end, may lie far off, as 9999-12-31 does */
    STRIDE = 256,  /* searches that advance together */
};

static inline uint32_t *buckets_of(const struct ladder *ladder)
{
    return (uint32_t *)(ladder->rungs + ladder->count);
}

struct filling {
    struct ladder *ladder;
    const struct pair *rungs;
};

/* The first bucket that starts at or above a point. */
static inline size_t bucket_from(const struct ladder *shape, uint64_t point)
{
    uint64_t bucket = point <= shape->low ? 1 : ((point - shape->low - 1) >> shape->shift) + 1;
    return MIN(bucket, shape->last_bucket + (size_t)1);
}

/* Copies some rungs, and fills the buckets from the first one's up to the next span's. */
static void fill_span(void *context, unsigned worker, size_t first, size_t after)
{
    (void)worker;
    const struct filling *filling = context;
    const struct ladder shape = *filling->ladder;
    const struct pair *rungs = filling->rungs;
    struct pair *copies = filling->ladder->rungs + 1;
    uint32_t *buckets = buckets_of(filling->ladder);
    const size_t start = first ? bucket_from(&shape, rungs[first].key) : 0;
    const size_t end =
        after + 2 < shape.count ? bucket_from(&shape, rungs[after].key) : shape.last_bucket + 2;
    region_prefault(copies + first, (after - first) * sizeof *copies);
    region_prefault(buckets + start, (end - start) * sizeof *buckets);
    memset(buckets + start, 0, (end - start) * sizeof *buckets);
    for (size_t i = first; i < after; i++) {
        copies[i] = rungs[i];
        size_t bucket = bucket_from(&shape, rungs[i].key);
        if (LIKELY(bucket < end))
            buckets[bucket] = (uint32_t)i + 1;
    }
    for (size_t bucket = start, in_force = 0; bucket < end; bucket++)
        buckets[bucket] = (uint32_t)(in_force = MAX(in_force, buckets[bucket]));
}

struct ladder *ladder_create(struct region_cursor *cursor, const struct pair *rungs, size_t count,
                             unsigned threads, struct error *error)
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
    *ladder = shape;
    ladder->rungs[0] = (struct pair){0, 0};
    ladder->rungs[count + 1] = (struct pair){UINT64_MAX, 0};
    parallel_spans(threads, count, fill_span, &(struct filling){ladder, rungs});
    return ladder;
}

static inline const uint32_t *bucket_of(const struct ladder *ladder, uint64_t point)
{
    uint64_t bucket = (MAX(point, ladder->low) - ladder->low) >> ladder->shift;
    return buckets_of(ladder) + MIN(bucket, ladder->last_bucket);
}

/* Keeps the half of `span` rungs that holds the point's, without a branch. */
static inline const struct pair *halve(const struct pair *rungs, uint32_t *span, uint64_t point)
{
    const uint32_t half = *span / 2;
    *span -= half;
    return rungs + (half & -(uint32_t)(rungs[half].key <= point));
}

const struct pair *ladder_search(const struct ladder *ladder, uint64_t point)
{
    const uint32_t *bucket = bucket_of(ladder, point);
    const struct pair *rung = ladder->rungs + bucket[0];
    uint32_t span = bucket[1] - bucket[0] + 1;
    do
        rung = halve(rung, &span, point);
    while (span > 1);
    return rung;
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
        buckets[i] = bucket_of(ladder, points[i]);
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
            uint32_t span = spans[i];
            const struct pair *rung = halve(rungs[i], &span, points[i]);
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
