/* The second half of building a group: from its rows in order to its ladder. */
#include "lookup/crowd.h"
#include "lookup/members.h"
#include "lookup/shortlist.h"

/* Which of two overlapping intervals is on top. */
enum contest {
    NARROWER_WINS,  /* networks and prefixes, which nest */
    PREFERRED_WINS, /* the policy picks one */
    FURTHER_REACHES /* neither wins: unless they agree, the overlap must be walked */
};

/* Goes up the points with a heap of the intervals that have begun. Ended ones leave when on top. */
struct sweep {
    struct chooser *chooser;
    enum contest contest;
    const struct interval *intervals;
    const struct row **answers; /* of each interval and its equals; NULL for those equals, and if walked */
    size_t *heap;
    size_t heap_count;
    uint64_t clash_until; /* the last point known to lie in two intervals that disagree */
    struct pair *rungs;
    size_t rung_count;
    bool walks;
};

static bool beats(const struct sweep *sweep, size_t a, size_t b)
{
    const struct interval *first = &sweep->intervals[a], *second = &sweep->intervals[b];
    if (sweep->contest == PREFERRED_WINS)
        return chooser_prefers(sweep->chooser, a, b);
    if (sweep->contest == NARROWER_WINS)
        return first->high - first->low < second->high - second->low;
    return first->high > second->high;
}

static bool agree(const struct sweep *sweep, size_t a, size_t b)
{
    const struct lookup *lookup = sweep->chooser->lookup;
    if (!sweep->answers || lookup->plan->multiple != MULTIPLE_ERROR)
        return false;
    const struct row *first = sweep->answers[a], *second = sweep->answers[b];
    return row_role(first) == ROLE_CELLS && row_role(second) == ROLE_CELLS &&
           rows_find_difference(lookup, first, second) == lookup->added_count;
}

static void push(struct sweep *sweep, size_t interval)
{
    size_t *heap = sweep->heap;
    if (sweep->heap_count) {
        uint64_t high = sweep->intervals[interval].high, top_high = sweep->intervals[heap[0]].high;
        if (sweep->contest == FURTHER_REACHES && !agree(sweep, interval, heap[0]))
            sweep->clash_until = MAX(sweep->clash_until, MIN(high, top_high));
        /* A loser that ends no later than the winner will never be on top. */
        bool wins = beats(sweep, interval, heap[0]);
        if (wins ? high >= top_high : top_high >= high) {
            heap[0] = wins ? interval : heap[0];
            return;
        }
    }
    size_t place = sweep->heap_count++;
    for (; place && beats(sweep, interval, heap[(place - 1) / 2]); place = (place - 1) / 2)
        heap[place] = heap[(place - 1) / 2];
    heap[place] = interval;
}

static void pop(struct sweep *sweep)
{
    size_t *heap = sweep->heap, last = heap[--sweep->heap_count], place = 0;
    for (size_t child; (child = 2 * place + 1) < sweep->heap_count; place = child) {
        child += child + 1 < sweep->heap_count && beats(sweep, heap[child + 1], heap[child]);
        if (!beats(sweep, heap[child], last))
            break;
        heap[place] = heap[child];
    }
    heap[place] = last;
}

static void add_rung(struct sweep *sweep, uint64_t point)
{
    uint64_t payload = 0;
    if (sweep->heap_count && sweep->clash_until >= point)
        payload = RUNG_WALK;
    else if (sweep->heap_count && !sweep->answers)
        payload = RUNG_WALK + 1 + sweep->heap[0];
    else if (sweep->heap_count)
        payload = table_offset(&sweep->chooser->lookup->table, sweep->answers[sweep->heap[0]]);
    sweep->walks |= payload >= RUNG_WALK;
    if (!sweep->rung_count || sweep->rungs[sweep->rung_count - 1].payload != payload)
        sweep->rungs[sweep->rung_count++] = (struct pair){point, payload};
}

/* Every rung is at some interval's start or just after its end, so there are two for each at most. */
static void flatten(struct sweep *sweep, size_t count)
{
    const struct interval *intervals = sweep->intervals;
    uint64_t point = 0;
    for (size_t next = 0; next < count || sweep->heap_count;) {
        uint64_t stop = next < count ? intervals[next].low : UINT64_MAX;
        if (sweep->heap_count)
            stop = MIN(stop, intervals[sweep->heap[0]].high + 1);
        if (sweep->clash_until && sweep->clash_until >= point)
            stop = MIN(stop, sweep->clash_until + 1);
        point = stop;

        while (sweep->heap_count && intervals[sweep->heap[0]].high < point)
            pop(sweep);
        for (; next < count && intervals[next].low == point; next++) {
            if (sweep->answers && sweep->heap_count) /* intervals overlap, so rows may be compared */
                row_prefetch(sweep->answers[MIN(next + ROWS_AHEAD, count - 1)]);
            if (!sweep->answers || sweep->answers[next])
                push(sweep, next);
        }
        add_rung(sweep, point);
    }
}

static bool find_rungs(struct sweep *sweep, size_t count)
{
    const struct lookup *lookup = sweep->chooser->lookup;
    enum constraint_kind kind = lookup->indexed ? lookup->indexed->kind : CONSTRAINT_RANGE;
    if (kind == CONSTRAINT_AS_OF) {
        sweep->walks = !sweep->answers;
        for (size_t i = 0; sweep->answers && i < count; i++) {
            if (sweep->answers[i])
                sweep->rungs[sweep->rung_count++] =
                    (struct pair){sweep->intervals[i].low, table_offset(&lookup->table, sweep->answers[i])};
        }
        return true;
    }
    sweep->contest = !sweep->answers                ? FURTHER_REACHES
                     : kind != CONSTRAINT_RANGE     ? NARROWER_WINS
                     : plan_picks_one(lookup->plan) ? PREFERRED_WINS
                                                    : FURTHER_REACHES;
    if (sweep->contest == PREFERRED_WINS && !chooser_consider(sweep->chooser, sweep->answers, count))
        return false;
    flatten(sweep, count);
    return !sweep->chooser->failed;
}

const struct row *group_build(struct group_builder *builder, const struct row **rows, size_t count)
{
    struct chooser *chooser = &builder->chooser;
    const struct lookup *lookup = chooser->lookup;
    const struct table *table = &lookup->table;
    const struct row *model = rows[0];
    const unsigned threads = 1 + builder->helpers;
    struct lineup lineup;
    if ((builder->asked && !shortlist_rows(lookup, builder->asked, rows, &count, threads, chooser->error)) ||
        !lineup_make(&lineup, builder, rows, count))
        return NULL;
    const size_t row_count = lineup.count;
    if (lookup_is_by_pattern(lookup) && !crowds_form(builder, &lineup))
        return NULL;
    count = lineup.count;
    struct sweep sweep = {
        .chooser = chooser,
        .intervals = lineup.intervals,
        .answers = lineup.answers,
        .heap = slab_reuse(&builder->heap, table->region.budget, count * sizeof *sweep.heap, chooser->error),
        .rungs = builder->pairs.data,
    };
    if (!sweep.heap || !find_rungs(&sweep, count))
        return NULL;

    struct group padded[1 + PADDING / sizeof(struct group)] = {
        {.member_count = count, .row_count = row_count}};
    if (sweep.walks) {
        const struct member *members = members_make(chooser, &lineup, rows);
        if (!members)
            return NULL;
        padded->members = table_offset(table, members);
    }
    const struct ladder *ladder =
        ladder_create(&chooser->cursor, sweep.rungs, sweep.rung_count, threads, chooser->error);
    if (!ladder)
        return NULL;
    padded->roles = lineup.roles | (unsigned)sweep.walks << ROLE_GROUP;
    padded->ladder = table_offset(table, ladder);
    arena_reset(&chooser->scratch);
    return chooser_make(chooser, ROLE_GROUP, model, (struct text){(const char *)padded, sizeof *padded});
}

void group_builder_release(struct group_builder *builder)
{
    chooser_release(&builder->chooser);
    slab_release(&builder->pairs);
    slab_release(&builder->intervals);
    slab_release(&builder->heap);
}
