/*
 * The rows that share an equality key, ordered by their bounds under the indexed constraint.
 *
 * The ladder flattens the rows' intervals into stretches of points with one answer each, found when the
 * table loads. For --as-of its rungs are the rows' own points. Where the answer depends on the record, or is
 * too big to remember for every stretch, the rung says to walk the members instead.
 */
#pragma once

#include "lookup/choice.h"
#include "table/ladder.h"

/* A rung's payload is 0, the offset of the answer, or this bit, plus 1 + a member's place if it is alone. */
#define RUNG_WALK ((uint64_t)1 << 63)

struct interval {
    uint64_t low, high;
    uint64_t row;
};

/* Where the intervals with the bounds of interval `first` end, at `limit` if not before. */
static inline size_t intervals_run_end(const struct interval *intervals, size_t first, size_t limit)
{
    size_t after = first + 1;
    while (after < limit && intervals[after].low == intervals[first].low &&
           intervals[after].high == intervals[first].high)
        after++;
    return after;
}

/*
 * Sorted by `low`, or with no indexed constraint by precedence. Seen as a balanced tree rooted in the middle,
 * `reach` is the highest point at or below a node, and `best` the least precedence there.
 */
struct member {
    uint64_t low, high, reach;
    uint64_t row;
    uint64_t precedence, best; /* of the rows that match, the policy picks the least; see group_seeks_best */
};

/* Whether members have a precedence, so that a walk can leave out those that would lose. */
static inline bool group_seeks_best(const struct lookup *lookup)
{
    if (lookup_is_by_pattern(lookup))
        return lookup_goes_by_table_order(lookup);
    return plan_picks_one(lookup->plan) && (!lookup->indexed || lookup->indexed->kind == CONSTRAINT_RANGE);
}

/* Of the row at this offset, where table order decides. */
static inline uint64_t row_precedence(const struct lookup *lookup, uint64_t row)
{
    return lookup->plan->multiple == MULTIPLE_LAST ? -row : row;
}

struct group {
    uint64_t ladder;
    uint64_t members; /* 0 if no rung says to walk */
    uint64_t member_count;
    uint64_t row_count : 56; /* more than that, if some members are crowds */
    uint64_t roles : 8; /* a bit for each that an answer may have, so that none need be fetched to tell */
};

static inline struct group group_of(const struct row *row)
{
    struct group group;
    memcpy(&group, row_span(row, 1, 1).data, sizeof group);
    return group;
}

/* One thread's. Set up the first three, and zero the rest. */
struct group_builder {
    struct chooser chooser;
    unsigned helpers;           /* the builders after this one, if it builds a table's only group */
    const struct ladder *asked; /* the points of all the records that will ever ask, or NULL */
    struct slab pairs;
    struct slab intervals;
    struct slab heap;
    char apart[64]; /* from the next worker's */
};

/* Makes the ROLE_GROUP row for `rows`, which are in table order, and which it overwrites. */
const struct row *group_build(struct group_builder *builder, const struct row **rows, size_t count);
void group_builder_release(struct group_builder *builder);
