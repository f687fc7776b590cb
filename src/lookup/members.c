#include "lookup/members.h"

#include "lookup/crowd.h"

/* Completes the members' tree, and returns its root. */
// NOLINTNEXTLINE(misc-no-recursion): log2(count) deep
static struct member plant(struct member *members, size_t count)
{
    if (!count)
        return (struct member){.best = UINT64_MAX};
    struct member *root = &members[count / 2];
    const struct member left = plant(members, count / 2), right = plant(root + 1, count - count / 2 - 1);
    root->reach = MAX(root->high, MAX(left.reach, right.reach));
    root->best = MIN(root->precedence, MIN(left.best, right.best));
    return *root;
}

static struct member member_of(const struct lookup *lookup, struct interval interval)
{
    const struct row *row = table_at(&lookup->table, interval.row);
    return (struct member){interval.low, interval.high, .row = interval.row,
                           .precedence = is_crowd(lookup, row) ? crowd_precedence(row)
                                                               : row_precedence(lookup, interval.row)};
}

/* The places of the intervals, the preferred first. `rows` has room for one of each. */
static const uint64_t *rank_intervals(struct chooser *chooser, const struct lineup *lineup,
                                      const struct row **rows)
{
    for (size_t i = 0; i < lineup->count; i++)
        rows[i] = table_at(&chooser->lookup->table, lineup->intervals[i].row);
    const uint64_t *order =
        chooser_consider(chooser, rows, lineup->count) ? chooser_rank(chooser, lineup->count) : NULL;
    return chooser->failed ? NULL : order;
}

const struct member *members_make(struct chooser *chooser, const struct lineup *lineup,
                                  const struct row **spare)
{
    const struct lookup *lookup = chooser->lookup;
    const size_t count = lineup->count;
    const bool is_ranked = group_seeks_best(lookup) && !lookup_goes_by_table_order(lookup);
    const uint64_t *order = is_ranked ? rank_intervals(chooser, lineup, spare) : NULL;
    struct member *members =
        order || !is_ranked ? region_take(&chooser->cursor, count * sizeof *members, chooser->error) : NULL;
    if (!members)
        return NULL;
    region_prefault(members, count * sizeof *members);
    for (size_t turn = 0; turn < count; turn++) {
        const size_t i = order                                     ? order[turn]
                         : lookup->plan->multiple == MULTIPLE_LAST ? count - 1 - turn
                                                                   : turn;
        struct member *member = &members[lookup->indexed ? i : turn];
        *member = member_of(lookup, lineup->intervals[i]);
        member->precedence = order ? turn : member->precedence;
    }
    plant(members, count);
    return members;
}
