/* Searches a group for one record, where loading could not remember the answer. */
#include "lookup/match.h"

enum { WALKS_AHEAD = 8, FEW_MEMBERS = 8 };

/* One record's search for the rows that match it. */
struct walk {
    struct matcher *matcher;
    const struct lookup *lookup;
    size_t record;
    const struct member *members;
    size_t member_count;
    const struct row **found; /* has room for every row */
    size_t found_count;
    uint64_t narrowest;
    uint64_t precedence; /* of the best row so far */
    bool failed;
};

/* Keeps a row if it meets the conditions that the group's order does not see to. */
static bool examine(struct walk *walk, uint64_t offset)
{
    const struct lookup *lookup = walk->lookup;
    const struct row *row = table_at(&lookup->table, offset);
    walk->matcher->examined++;
    for (size_t i = 0; i < lookup->constraint_count; i++) {
        const struct constraint *constraint = &lookup->constraints[i];
        if ((constraint != lookup->indexed || constraint->kind == CONSTRAINT_PATTERN) &&
            !constraint_holds(constraint, &lookup->table, row, &walk->matcher->probes[i], walk->record))
            return false;
    }
    walk->found[walk->found_count++] = row;
    return true;
}

static bool narrowest_wins(const struct lookup *lookup)
{
    return lookup->indexed->kind == CONSTRAINT_NETWORK || lookup->indexed->kind == CONSTRAINT_PREFIX;
}

/* Takes a row from each clue in turn, so that one which wins soon rules out the rest of all. */
static void examine_suspects(struct walk *walk)
{
    const struct lookup *lookup = walk->lookup;
    struct crowd_search *search = &walk->matcher->search;
    struct suspects *all = BUFFER_ITEMS(&search->found, struct suspects);
    for (size_t open = BUFFER_COUNT(&search->found, struct suspects), left; open; open = left) {
        left = 0;
        for (size_t i = 0; i < open; i++) {
            const uint64_t row = *all[i].rows++, precedence = row_precedence(lookup, row);
            if (precedence >= walk->precedence)
                continue;
            if (examine(walk, row) && group_seeks_best(lookup))
                walk->precedence = precedence;
            if (--all[i].count)
                all[left++] = all[i];
        }
    }
    search->found.length = 0;
}

/* True if its row is kept. A crowd's suspects wait until the group's other members have been seen. */
static bool examine_member(struct walk *walk, const struct member *member)
{
    struct matcher *matcher = walk->matcher;
    const struct table *table = &walk->lookup->table;
    const struct row *row = table_at(table, member->row);
    if (is_crowd(walk->lookup, row)) {
        walk->failed |=
            !crowd_search(&matcher->search, table, row, matcher_indexed_probe(matcher)->texts[walk->record],
                          matcher->chooser.error);
        return false;
    }
    const bool is_kept = examine(walk, member->row);
    if (is_kept && group_seeks_best(walk->lookup))
        walk->precedence = MIN(walk->precedence, member->precedence);
    return is_kept;
}

/* Of networks and prefixes, only the narrowest that pass are kept. */
static void examine_holder(struct walk *walk, const struct member *member)
{
    uint64_t width = narrowest_wins(walk->lookup) ? member->high - member->low : 0;
    if (width > walk->narrowest || !examine_member(walk, member) || width == walk->narrowest)
        return;
    walk->narrowest = width;
    walk->found[0] = walk->found[walk->found_count - 1];
    walk->found_count = 1;
}

// NOLINTNEXTLINE(misc-no-recursion): log2(count) deep
static void visit_holders(struct walk *walk, const struct member *members, size_t count, uint64_t point)
{
    while (count && members[count / 2].reach >= point) {
        const struct member *middle = &members[count / 2];
        if (middle->low > point) {
            count /= 2;
            continue;
        }
        visit_holders(walk, members, count / 2, point);
        if (middle->high >= point)
            examine_holder(walk, middle);
        count -= count / 2 + 1;
        members = middle + 1;
    }
}

/* Goes first where the best row lies, and never where none can beat what has been found. */
// NOLINTNEXTLINE(misc-no-recursion): log2(count) deep
static void seek_best_holder(struct walk *walk, const struct member *members, size_t count, uint64_t point)
{
    const struct member *middle = &members[count / 2];
    if (!count || middle->reach < point || members->low > point || middle->best >= walk->precedence)
        return;
    const struct member *sides[] = {members, middle + 1};
    const size_t counts[] = {count / 2, count - count / 2 - 1};
    bool first = counts[1] && sides[1][counts[1] / 2].best < sides[0][counts[0] / 2].best;
    seek_best_holder(walk, sides[first], counts[first], point);
    if (middle->precedence < walk->precedence && middle->low <= point && point <= middle->high)
        examine_member(walk, middle);
    seek_best_holder(walk, sides[!first], counts[!first], point);
}

static void walk_intervals(struct walk *walk)
{
    const bool seeks_best = group_seeks_best(walk->lookup);
    walk->narrowest = narrowest_wins(walk->lookup) ? UINT64_MAX : 0;
    const struct probe *probe = matcher_indexed_probe(walk->matcher);
    for (size_t side = 0; side < (probe->reversed ? 2 : 1); side++) {
        uint64_t payload = walk->matcher->rungs[side][walk->record]->payload;
        if (payload > RUNG_WALK)
            examine_holder(walk, &walk->members[payload - RUNG_WALK - 1]);
        else if (payload)
            (seeks_best ? seek_best_holder
                        : visit_holders)(walk, walk->members, walk->member_count,
                                         (side ? probe->reversed : probe->points)[walk->record]);
    }
    examine_suspects(walk);
}

static size_t count_members_below(const struct walk *walk, uint64_t point)
{
    size_t below = 0;
    for (size_t count = walk->member_count; count; count /= 2)
        below += walk->members[below + count / 2].low < point ? count - count / 2 : 0;
    return below;
}

/* Goes from member `at` by `step` to the first point where some rows pass, and returns it; or POINT_NONE. */
static uint64_t walk_outward(struct walk *walk, size_t at, size_t step)
{
    const struct binding *binding = walk->matcher->binding;
    const struct value *value = &matcher_indexed_probe(walk->matcher)->values[walk->record];
    uint64_t point = POINT_NONE;
    for (; at < walk->member_count && (!point || walk->members[at].low == point); at += step) {
        uint64_t here = walk->members[at].low;
        if (binding->has_limit &&
            !matcher_pick_side(binding, value, step == 1 ? POINT_NONE : here, step == 1 ? here : POINT_NONE))
            break;
        if (examine(walk, walk->members[at].row))
            point = here;
    }
    return point;
}

static void walk_as_of(struct walk *walk)
{
    const struct plan *plan = walk->lookup->plan;
    const struct probe *probe = matcher_indexed_probe(walk->matcher);
    uint64_t point = probe->points[walk->record], before = POINT_NONE, after = POINT_NONE;
    if (point == POINT_NONE)
        return;
    if (plan->direction != DIRECTION_FORWARD)
        before = walk_outward(walk, count_members_below(walk, point + !plan->strict) - 1, (size_t)-1);
    size_t found_before = walk->found_count;
    if (plan->direction != DIRECTION_BACKWARD && before != point)
        after = walk_outward(walk, count_members_below(walk, point + plan->strict), 1);

    enum pick pick = matcher_pick_side(walk->matcher->binding, &probe->values[walk->record], before, after);
    walk->found += pick == PICK_AFTER ? found_before : 0;
    walk->found_count = pick == PICK_NEITHER  ? 0
                        : pick == PICK_BEFORE ? found_before
                                              : walk->found_count - found_before;
}

static void walk_all(struct walk *walk)
{
    const bool one_will_do = group_seeks_best(walk->lookup);
    for (size_t i = 0; i < walk->member_count && !(one_will_do && walk->found_count); i++)
        examine(walk, walk->members[i].row);
}

/* The members that a record's walk will examine, if they are few and can be told beforehand. */
static size_t foresee_members(const struct matcher *matcher, size_t record, const struct member **members)
{
    const struct lookup *lookup = matcher->binding->lookup;
    const struct row *answer = matcher->answers[record];
    if (!answer || row_role(answer) != ROLE_GROUP)
        return 0;
    const struct group group = group_of(answer);
    const uint64_t payload = lookup_has_ladders(lookup) ? matcher->rungs[0][record]->payload : 0;
    *members = table_at(&lookup->table, group.members);
    if (payload <= RUNG_WALK)
        return group.member_count <= FEW_MEMBERS ? group.member_count : 0;
    *members += payload - RUNG_WALK - 1;
    return 1;
}

void matcher_fetch_ahead(const struct matcher *matcher, size_t record, size_t count)
{
    const struct member *members = NULL;
    row_prefetch(matcher->answers[MIN(record + 3 * WALKS_AHEAD, count - 1)]);
    for (size_t i = foresee_members(matcher, MIN(record + 2 * WALKS_AHEAD, count - 1), &members); i--;)
        prefetch_far(&members[i].row);
    for (size_t i = foresee_members(matcher, MIN(record + WALKS_AHEAD, count - 1), &members); i--;)
        row_prefetch(table_at(&matcher->binding->lookup->table, members[i].row));
}

bool matcher_walk(struct matcher *matcher, size_t record, struct arena *arena)
{
    const struct lookup *lookup = matcher->binding->lookup;
    struct group group = group_of(matcher->answers[record]);
    struct walk walk = {matcher,
                        lookup,
                        record,
                        table_at(&lookup->table, group.members),
                        group.member_count,
                        .precedence = UINT64_MAX};
    walk.found = slab_reuse(&matcher->candidates, lookup->table.region.budget,
                            group.row_count * sizeof(struct row *), matcher->chooser.error);
    if (!walk.found)
        return false;
    if (!lookup->indexed)
        walk_all(&walk);
    else if (lookup->indexed->kind == CONSTRAINT_AS_OF)
        walk_as_of(&walk);
    else
        walk_intervals(&walk);
    if (walk.failed)
        return false;

    matcher->chooser.arena = arena;
    matcher->answers[record] =
        walk.found_count ? choose(&matcher->chooser, walk.found, walk.found_count) : NULL;
    return !walk.found_count || matcher->answers[record];
}
