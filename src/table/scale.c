#include "table/scale.h"

#include "table/ladder.h"
#include "table/ranking.h"

enum { FIRST_POINT = 4, STRIDE = 256, AHEAD = 16 };

static uint64_t point_of(uint64_t rank)
{
    return FIRST_POINT + 2 * rank;
}

/* What orders a value among those that share its head. Most texts are then told apart without being read. */
static inline struct value remainder_of(enum type type, const struct value *value)
{
    return type_is_textual(type)
               ? value_of_bytes(text_after(value->text, MIN(value->text.length, HEAD_BYTES)))
               : *value;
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
    *kept = remainder_of(type, value);
    if (!type_is_textual(type))
        return true;
    size_t length = kept->head & 1 ? kept->text.length : 0;
    char *copy = region_take(cursor, length, error);
    if (!copy)
        return false;
    memcpy(copy, kept->text.data, length);
    kept->rest.high = (uint64_t)(copy - cursor->region->base);
    kept->rest.low = length;
    return true;
}

/* Turns the sorted pairs into the ladder's rungs as it goes. */
static bool assign_ranks(struct scale *scale, struct table *table, struct value *values, struct pair *pairs,
                         size_t count, unsigned threads, struct error *error)
{
    struct region_cursor cursor = {&table->region, NULL, 0};
    struct value *ranked = region_take(&cursor, count * sizeof *ranked, error), previous = {0};
    if (!ranked)
        return false;
    size_t rung_count = 0;
    for (size_t i = 0; i < count; i++) {
        prefetch_far(&values[pairs[MIN(i + 2 * AHEAD, count - 1)].payload]);
        if (type_is_textual(scale->type))
            prefetch_far(values[pairs[MIN(i + AHEAD, count - 1)].payload].text.data);
        struct value *value = &values[pairs[i].payload];
        if (value->head != previous.head)
            pairs[rung_count++] = (struct pair){value->head, scale->count};
        if (value_compare(scale->type, value, &previous) &&
            !keep_value(scale->type, value, &ranked[scale->count++], &cursor, error))
            return false;
        previous = *value;
        value->head = point_of(scale->count - 1);
    }
    struct ladder *ladder = ladder_create(&cursor, pairs, rung_count, threads, error);
    if (!ladder)
        return false;
    ladder->rungs[ladder->count - 1].payload = scale->count;
    scale->ranked = table_offset(table, ranked);
    scale->ladder = table_offset(table, ladder);
    return true;
}

bool scale_rank(struct scale *scale, struct table *table, struct value *values, size_t count,
                unsigned threads, struct error *error)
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
    struct pair *sorted = values_sort(scale->type, values, pairs, filled, threads);
    bool ok = assign_ranks(scale, table, values, sorted, filled, threads, error);
    slab_release(&slab);
    return ok;
}

/* For a value whose head the table has too: its rank lies from `low` up to `high`. */
struct search {
    size_t record;
    uint64_t low, high;
};

static inline uint64_t middle_of(struct search search)
{
    return search.low + (search.high - search.low) / 2;
}

/* All the searches advance together, so that their cache misses overlap. */
static void search_ranks(const struct scale *scale, const struct table *table, const struct value *sought,
                         struct search *searches, size_t count, uint64_t *points)
{
    const struct value *ranked = table_at(table, scale->ranked);
    while (count) {
        for (size_t i = 0; type_is_textual(scale->type) && i < count; i++) {
            struct value known = value_at(scale, table, middle_of(searches[i]));
            if (known.head == sought[searches[i].record].head)
                prefetch_far(known.text.data);
        }
        size_t still_open = 0;
        for (size_t i = 0; i < count; i++) {
            struct search search = searches[i];
            uint64_t middle = middle_of(search);
            struct value known = value_at(scale, table, middle);
            int order = value_compare(scale->type, &known, &sought[search.record]);
            uint64_t is_below = -(uint64_t)(order < 0); /* no branch to mispredict */
            search.low += (middle + 1 - search.low) & is_below;
            search.high = middle + ((search.high - middle) & is_below);
            points[search.record] = order ? point_of(search.low) - 1 : point_of(middle);
            prefetch_far(&ranked[middle_of(search)]);
            searches[still_open] = search;
            still_open += (order != 0) & (search.low < search.high);
        }
        count = still_open;
    }
}

static void place_stride(const struct scale *scale, const struct table *table, const struct value *values,
                         size_t count, uint64_t *points)
{
    const struct ladder *ladders[STRIDE];
    const struct pair *rungs[STRIDE];
    struct search searches[STRIDE];
    struct value sought[STRIDE];
    size_t search_count = 0;
    for (size_t i = 0; i < count; i++)
        ladders[i] = points[i] == POINT_NONE ? NULL : table_at(table, scale->ladder);
    ladders_search(ladders, points, count, rungs);
    for (size_t i = 0; i < count; i++) {
        if (!rungs[i])
            continue;
        searches[search_count] = (struct search){i, rungs[i][0].payload, rungs[i][1].payload};
        sought[i] = remainder_of(scale->type, &values[i]);
        search_count += rungs[i]->key == points[i];
        points[i] = point_of(rungs[i][1].payload) - 1;
    }
    search_ranks(scale, table, sought, searches, search_count, points);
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

void scale_prefetch(const struct scale *scale, const struct table *table, uint64_t point)
{
    const struct value *ranked =
        (const struct value *)table_at(table, scale->ranked) + MIN((point - FIRST_POINT) / 2, scale->count);
    prefetch_far(ranked);
    prefetch_far((const char *)(ranked + 2) - 1);
}
