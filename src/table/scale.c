#include "table/scale.h"

#include "table/ladder.h"

#include <stdlib.h>

enum { FIRST_POINT = 4, STRIDE = 512 };

struct ranking {
    enum type type;
    const struct value *values;
};

static uint64_t point_of(uint64_t rank)
{
    return FIRST_POINT + 2 * rank;
}

/* In the region, a text is an offset in `rest.high` and a length in `rest.low`. */
static inline struct value value_at(const struct scale *scale, const struct table *table, uint64_t rank)
{
    struct value value = ((const struct value *)table_at(table, scale->ranked))[rank];
    if (type_is_textual(scale->type))
        value.text = (struct text){table_at(table, value.rest.high), value.rest.low};
    return value;
}

static bool keep_value(enum type type, const struct value *value, struct value *kept,
                       struct region_cursor *cursor, struct error *error)
{
    *kept = *value;
    if (!type_is_textual(type))
        return true;
    size_t length = value->head & 1 ? value->text.length : 0;
    char *copy = region_take(cursor, length, error);
    if (!copy)
        return false;
    memcpy(copy, value->text.data, length);
    kept->rest.high = (uint64_t)(copy - cursor->region->base);
    kept->rest.low = length;
    return true;
}

static int compare_pairs(const void *a, const void *b, void *context)
{
    const struct ranking *ranking = context;
    return value_compare(ranking->type, &ranking->values[((const struct pair *)a)->payload],
                         &ranking->values[((const struct pair *)b)->payload]);
}

/* Sorts pairs of a head and the number of its value, which `spare` has room for too. */
static struct pair *sort_values(struct ranking *ranking, struct pair *pairs, struct pair *spare, size_t count)
{
    pairs = pairs_sort(pairs, spare, count);
    for (size_t first = 0, after; first < count; first = after) {
        bool sorted = true;
        for (after = first + 1; after < count && pairs[after].key == pairs[first].key; after++)
            sorted = sorted && compare_pairs(&pairs[after - 1], &pairs[after], ranking) <= 0;
        if (!sorted)
            qsort_r(pairs + first, after - first, sizeof *pairs, compare_pairs, ranking);
    }
    return pairs;
}

/* Turns the sorted pairs into the ladder's rungs as it goes. */
static bool assign_ranks(struct scale *scale, struct table *table, struct value *values, struct pair *pairs,
                         size_t count, struct error *error)
{
    struct region_cursor cursor = {&table->region, NULL, 0};
    struct value *ranked = region_take(&cursor, count * sizeof *ranked, error), previous = {0};
    if (!ranked)
        return false;
    size_t rung_count = 0;
    for (size_t i = 0; i < count; i++) {
        __builtin_prefetch(&values[pairs[MIN(i + 8, count - 1)].payload]);
        struct value *value = &values[pairs[i].payload];
        if (value->head != previous.head)
            pairs[rung_count++] = (struct pair){value->head, scale->count};
        if (value_compare(scale->type, value, &previous) &&
            !keep_value(scale->type, value, &ranked[scale->count++], &cursor, error))
            return false;
        previous = *value;
        value->head = point_of(scale->count - 1);
    }
    struct ladder *ladder = ladder_create(&cursor, pairs, rung_count, error);
    if (!ladder)
        return false;
    ladder->rungs[ladder->count - 1].payload = scale->count;
    scale->ranked = table_offset(table, ranked);
    scale->ladder = table_offset(table, ladder);
    return true;
}

bool scale_rank(struct scale *scale, struct table *table, struct value *values, size_t count,
                struct error *error)
{
    struct slab slab = {0};
    struct pair *pairs = slab_reuse(&slab, table->region.budget, 2 * count * sizeof *pairs, error);
    if (!pairs)
        return false;
    size_t filled = 0;
    for (size_t i = 0; i < count; i++) {
        if (values[i].head != POINT_NONE)
            pairs[filled++] = (struct pair){values[i].head, i};
    }
    struct ranking ranking = {scale->type, values};
    bool ok = assign_ranks(scale, table, values, sort_values(&ranking, pairs, pairs + filled, filled), filled,
                           error);
    slab_release(&slab);
    return ok;
}

/* Among the values that share the head of `rung`. */
static uint64_t search_head(const struct scale *scale, const struct table *table, const struct pair *rung,
                            const struct value *value)
{
    uint64_t low = rung[0].payload, high = rung[1].payload;
    while (low < high) {
        uint64_t middle = low + (high - low) / 2;
        struct value known = value_at(scale, table, middle);
        int order = value_compare(scale->type, &known, value);
        if (!order)
            return point_of(middle);
        low = order < 0 ? middle + 1 : low;
        high = order < 0 ? high : middle;
    }
    return point_of(low) - 1;
}

static void place_stride(const struct scale *scale, const struct table *table, const struct value *values,
                         size_t count, uint64_t *points)
{
    const struct ladder *ladders[STRIDE];
    const struct pair *rungs[STRIDE];
    for (size_t i = 0; i < count; i++)
        ladders[i] = points[i] == POINT_NONE ? NULL : table_at(table, scale->ladder);
    ladders_search(ladders, points, count, rungs);
    for (size_t i = 0; i < count; i++) {
        if (rungs[i])
            points[i] = rungs[i]->key == points[i] ? search_head(scale, table, rungs[i], &values[i])
                                                   : point_of(rungs[i][1].payload) - 1;
    }
}

void scale_place(const struct scale *scale, const struct table *table, const struct value *values,
                 size_t count, uint64_t *points)
{
    for (size_t i = 0; i < count; i++)
        points[i] = values[i].head;
    for (size_t done = 0; scale->ladder && done < count; done += STRIDE)
        place_stride(scale, table, values + done, MIN(count - done, STRIDE), points + done);
}

struct value scale_value(const struct scale *scale, const struct table *table, uint64_t point)
{
    return scale->ladder ? value_at(scale, table, (point - FIRST_POINT) / 2) : (struct value){.head = point};
}
