#include "lookup/lineup.h"

#include "base/thread.h"

struct lining {
    struct lineup *lineup;
    struct group_builder *builders;
    const struct lookup *lookup;
    const struct row **rows;
    struct pair *pairs, *spare; /* a bound, and a row's offset */
    atomic_bool has_unmatchable;
    atomic_uint roles;
    const size_t *starts; /* of the threads' shares */
};

static inline struct bounds bounds_of(const struct lookup *lookup, const struct row *row)
{
    return lookup->indexed ? constraint_bounds(lookup->indexed, row)
                           : (struct bounds){POINT_LOWEST, POINT_HIGHEST};
}

static void read_lows(void *context, unsigned worker, size_t first, size_t after)
{
    (void)worker;
    struct lining *lining = context;
    const struct lookup *lookup = lining->lookup;
    struct pair *pairs = lining->pairs;
    region_prefault(pairs + first, (after - first) * sizeof *pairs);
    for (size_t i = first; i < after; i++) {
        row_prefetch(lining->rows[MIN(i + ROWS_AHEAD, after - 1)]);
        struct bounds bounds = bounds_of(lookup, lining->rows[i]);
        pairs[i] = (struct pair){bounds.low, table_offset(&lookup->table, lining->rows[i])};
        if (UNLIKELY(bounds.low > bounds.high)) {
            pairs[i].key = POINT_NONE;
            atomic_store_explicit(&lining->has_unmatchable, true, memory_order_relaxed);
        }
    }
}

static size_t drop_unmatchable(struct pair *pairs, size_t count)
{
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        pairs[kept] = pairs[i];
        kept += pairs[i].key != POINT_NONE;
    }
    return kept;
}

/* The pairs are sorted by their lows. Those that share one are sorted by their highs. */
static void fill_intervals(const struct lining *lining, size_t first, size_t limit)
{
    const struct lookup *lookup = lining->lookup;
    const bool has_points = lookup->indexed && constraint_has_points(lookup->indexed);
    struct interval *intervals = lining->lineup->intervals;
    struct pair *pairs = lining->pairs;
    region_prefault(intervals + first, (limit - first) * sizeof *intervals);
    for (size_t after; first < limit; first = after) {
        const uint64_t low = pairs[first].key;
        after = pairs_run_end(pairs, first, limit);
        for (size_t i = first; !has_points && i < after; i++) {
            row_prefetch(table_at(&lookup->table, pairs[MIN(i + ROWS_AHEAD, limit - 1)].payload));
            pairs[i].key = bounds_of(lookup, table_at(&lookup->table, pairs[i].payload)).high;
        }
        const struct pair *run = after - first > 1
                                     ? pairs_sort(pairs + first, lining->spare + first, after - first)
                                     : pairs + first;
        for (size_t i = first; i < after; i++, run++)
            intervals[i] = (struct interval){low, run->key, run->payload};
    }
}

/* Rows with the same bounds match the same records, so the policy can decide among them now. */
static bool choose_among_equals(const struct lineup *lineup, struct chooser *chooser, size_t first,
                                size_t limit, unsigned *roles)
{
    const struct interval *intervals = lineup->intervals;
    const struct row **answers = lineup->answers;
    for (size_t after; first < limit; first = after) {
        after = intervals_run_end(intervals, first, limit);
        for (size_t i = first; i < after; i++)
            answers[i] = table_at(&chooser->lookup->table, intervals[i].row);
        const struct row *answer = choose(chooser, answers + first, after - first);
        if (!answer)
            return false;
        /* A row that stands for itself need not be fetched to tell its role. */
        *roles |= 1u << (answer == answers[first] ? ROLE_CELLS : row_role(answer));
        answers[first] = answer;
        for (size_t i = first + 1; i < after; i++)
            answers[i] = NULL;
    }
    return true;
}

static bool finish_share(void *context, unsigned worker, size_t share, struct error *error)
{
    struct lining *lining = context;
    struct chooser *chooser = &lining->builders[worker].chooser;
    struct error *usual = chooser->error;
    size_t first = lining->starts[share], limit = lining->starts[share + 1];
    unsigned roles = 0;
    fill_intervals(lining, first, limit);
    chooser->error = error;
    bool ok = !lining->lineup->answers || choose_among_equals(lining->lineup, chooser, first, limit, &roles);
    chooser->error = usual;
    if (roles & ~lining->roles)
        lining->roles |= roles;
    return ok;
}

bool lineup_make(struct lineup *lineup, struct group_builder *builder, const struct row **rows, size_t count)
{
    const struct lookup *lookup = builder->chooser.lookup;
    struct budget *budget = lookup->table.region.budget;
    struct error *error = builder->chooser.error;
    const unsigned threads = count > SPAN_ITEMS ? 1 + builder->helpers : 1;
    struct pair *pairs = slab_reuse(&builder->pairs, budget, 2 * count * sizeof *pairs, error);
    lineup->intervals = slab_reuse(&builder->intervals, budget, count * sizeof *lineup->intervals, error);
    if (!pairs || !lineup->intervals)
        return false;
    lineup->answers = lookup_has_leftovers(lookup) ? NULL : rows;

    size_t starts[PAIR_SHARES + 1];
    struct lining lining = {lineup, builder, lookup, rows, pairs, NULL, false, 1u << ROLE_CELLS, starts};
    parallel_spans(threads, count, read_lows, &lining);
    lineup->count = count = lining.has_unmatchable ? drop_unmatchable(pairs, count) : count;
    lining.pairs = pairs_sort_together(pairs, pairs + count, count, threads);
    lining.spare = lining.pairs == pairs ? pairs + count : pairs;

    starts[0] = 0, starts[1] = count;
    if (threads > 1)
        pairs_share(lining.pairs, count, starts);
    bool ok = threads > 1 ? parallel_for(threads, PAIR_SHARES, finish_share, &lining, error)
                          : finish_share(&lining, 0, 0, error);
    lineup->roles = lining.roles;
    return ok;
}
