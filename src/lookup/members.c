#include "lookup/members.h"

#include <stdlib.h>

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

/* `rows` has room for one of each member. */
static bool rank_members(struct chooser *chooser, struct member *members, const struct row **rows,
                         size_t count)
{
    for (size_t i = 0; i < count; i++)
        rows[i] = table_at(&chooser->lookup->table, members[i].row);
    const uint64_t *order = chooser_consider(chooser, rows, count) ? chooser_rank(chooser, count) : NULL;
    for (size_t i = 0; order && i < count; i++)
        members[order[i]].precedence = i;
    return order && !chooser->failed;
}

static int compare_precedences(const void *a, const void *b)
{
    return ((const struct member *)a)->precedence < ((const struct member *)b)->precedence ? -1 : 1;
}

const struct member *members_make(struct chooser *chooser, const struct lineup *lineup,
                                  const struct row **spare)
{
    const struct lookup *lookup = chooser->lookup;
    const size_t count = lineup->count;
    struct member *members = region_take(&chooser->cursor, count * sizeof *members, chooser->error);
    if (!members)
        return NULL;
    region_prefault(members, count * sizeof *members);
    for (size_t i = 0; i < count; i++) {
        const struct interval interval = lineup->intervals[i];
        members[i] = (struct member){interval.low, interval.high, .row = interval.row,
                                     .precedence = lookup->plan->multiple == MULTIPLE_LAST ? -interval.row
                                                                                           : interval.row};
    }
    if (group_seeks_best(lookup) && !lookup_goes_by_table_order(lookup) &&
        !rank_members(chooser, members, spare, count))
        return NULL;
    if (group_seeks_best(lookup) && !lookup->indexed)
        qsort(members, count, sizeof *members, compare_precedences);
    plant(members, count);
    return members;
}
