#include "lookup/match.h"

#include "lookup/overlay.h"
#include "value/distance.h"

#include <inttypes.h>
#include <stdio.h>

enum pick { PICK_NEITHER, PICK_BEFORE, PICK_AFTER };

/* One record's search for the rows that match it. */
struct walk {
    struct matcher *matcher;
    const struct lookup *lookup;
    size_t record;
    const struct member *members;
    size_t member_count;
    const struct row **found; /* has room for every member */
    size_t found_count;
    uint64_t narrowest;
};

static const struct probe *indexed_probe(const struct matcher *matcher)
{
    const struct lookup *lookup = matcher->binding->lookup;
    return &matcher->probes[lookup->indexed - lookup->constraints];
}

/* Decides between the closest points on either side of a record's value; POINT_NONE where there is none. */
static enum pick pick_side(const struct binding *binding, const struct value *value, uint64_t before,
                           uint64_t after)
{
    const struct lookup *lookup = binding->lookup;
    const struct scale *scale = &lookup->indexed->scale;
    if (!before && !after)
        return PICK_NEITHER;
    struct value low = before ? scale_value(scale, &lookup->table, before) : *value;
    struct value high = after ? scale_value(scale, &lookup->table, after) : *value;
    bool backward = !after || (before && distance_prefers_low(scale->type, &low, value, &high));
    if (binding->has_limit &&
        !distance_within(scale->type, backward ? &low : value, backward ? value : &high, &binding->limit))
        return PICK_NEITHER;
    return backward ? PICK_BEFORE : PICK_AFTER;
}

static uint64_t as_of_payload(const struct binding *binding, const struct pair *rung, uint64_t point,
                              const struct value *value)
{
    const struct plan *plan = binding->lookup->plan;
    bool is_equal = rung->key == point;
    const struct pair *before = rung - (is_equal & plan->strict), *after = rung + !(is_equal & !plan->strict);
    if (!binding->has_limit && plan->direction != DIRECTION_NEAREST)
        return (plan->direction == DIRECTION_BACKWARD ? before : after)->payload;
    enum pick pick = pick_side(
        binding, value, plan->direction != DIRECTION_FORWARD && before->payload ? before->key : POINT_NONE,
        plan->direction != DIRECTION_BACKWARD && after->payload ? after->key : POINT_NONE);
    return pick == PICK_NEITHER ? 0 : (pick == PICK_BEFORE ? before : after)->payload;
}

/* Turns each record's group into the answer on its rung, if that has one. */
static bool climb_ladders(struct matcher *matcher, struct batch *batch)
{
    const struct lookup *lookup = matcher->binding->lookup;
    const struct table *table = &lookup->table;
    const struct probe *probe = indexed_probe(matcher);
    const struct row **answers = matcher->answers;
    const size_t count = batch->count;
    const struct ladder **ladders = batch_array(batch, count, sizeof(struct ladder *));
    if (!ladders)
        return false;
    uint64_t roles = 0;
    for (size_t i = 0; i < count; i++) {
        ladders[i] = NULL;
        if (answers[i] && probe->points[i] != POINT_NONE) {
            struct group group = group_of(answers[i]);
            ladders[i] = table_at(table, group.ladder);
            roles |= group.roles;
            __builtin_prefetch(ladders[i]);
        }
    }
    matcher->roles = (unsigned)roles;
    for (size_t side = 0; side < (probe->reversed ? 2 : 1); side++) {
        if (!(matcher->rungs[side] = batch_array(batch, count, sizeof(struct pair *))))
            return false;
        ladders_search(ladders, side ? probe->reversed : probe->points, count, matcher->rungs[side]);
    }

    const bool is_as_of = lookup->indexed->kind == CONSTRAINT_AS_OF;
    for (size_t i = 0; i < count; i++) {
        const struct pair *rung = matcher->rungs[0][i];
        uint64_t payload = !rung ? 0
                           : is_as_of
                               ? as_of_payload(matcher->binding, rung, probe->points[i], &probe->values[i])
                               : rung->payload;
        if (rung && probe->reversed)
            payload |= matcher->rungs[1][i]->payload;
        if (payload >= RUNG_WALK)
            continue;
        const struct row *const choices[] = {NULL, table_at(table, payload)}; /* no branch to mispredict */
        answers[i] = choices[payload != 0];
    }
    return true;
}

bool matcher_begin(struct matcher *matcher, const struct binding *binding, struct batch *batch)
{
    const struct lookup *lookup = binding->lookup;
    const struct table *table = &lookup->table;
    matcher->binding = binding;
    matcher->chooser.lookup = lookup;
    matcher->chooser.error = batch->error;
    const struct key *keys = NULL;
    if ((binding->keying.count && !(keys = keys_read(&binding->keying, batch))) ||
        !(matcher->probes = batch_array(batch, lookup->constraint_count, sizeof *matcher->probes)) ||
        !(matcher->answers = batch_array(batch, batch->count, sizeof(struct row *))))
        return false;
    for (size_t i = 0; i < lookup->constraint_count; i++) {
        if (!constraint_read(&lookup->constraints[i], table, &binding->comparands[binding->keying.count + i],
                             batch, &matcher->probes[i]))
            return false;
    }

    matcher->keys = keys;
    if (keys)
        index_find(&lookup->index, table, keys, batch->count, matcher->answers);
    if (lookup->overlay)
        overlay_amend(lookup, keys, batch->count, matcher->answers);
    for (size_t i = 0; !keys && i < batch->count; i++)
        matcher->answers[i] = lookup->only_group ? table_at(table, lookup->only_group) : NULL;
    if (lookup->indexed && !(lookup->indexed->kind == CONSTRAINT_AS_OF && lookup_has_leftovers(lookup)))
        return climb_ladders(matcher, batch);

    unsigned roles = 0;
    for (size_t i = 0, count = batch->count; i < count; i++) {
        const struct row *const choices[] = {matcher->answers[i], lookup->miss_row};
        roles |= 1u << row_role(choices[!choices[0]]);
    }
    matcher->roles = roles;
    return true;
}

/* Keeps a member's row if it meets the conditions that the group's order does not see to. */
static bool examine(struct walk *walk, const struct member *member)
{
    const struct lookup *lookup = walk->lookup;
    const struct row *row = table_at(&lookup->table, member->row);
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

/* Of networks and prefixes, only the narrowest that pass are kept. */
static void examine_holder(struct walk *walk, const struct member *member)
{
    enum constraint_kind kind = walk->lookup->indexed->kind;
    uint64_t width = kind == CONSTRAINT_NETWORK || kind == CONSTRAINT_PREFIX ? member->high - member->low : 0;
    if (width > walk->narrowest || !examine(walk, member) || width == walk->narrowest)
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

static void walk_intervals(struct walk *walk)
{
    const struct probe *probe = indexed_probe(walk->matcher);
    for (size_t side = 0; side < (probe->reversed ? 2 : 1); side++) {
        uint64_t payload = walk->matcher->rungs[side][walk->record]->payload;
        if (payload > RUNG_WALK)
            examine_holder(walk, &walk->members[payload - RUNG_WALK - 1]);
        else if (payload)
            visit_holders(walk, walk->members, walk->member_count,
                          (side ? probe->reversed : probe->points)[walk->record]);
    }
}

static size_t count_members_below(const struct walk *walk, uint64_t point)
{
    size_t below = 0;
    for (size_t count = walk->member_count; count; count /= 2)
        below += walk->members[below + count / 2].low < point ? count - count / 2 : 0;
    return below;
}

/* Goes from member `at` by `step` to the first point where some rows pass, and returns that, or POINT_NONE.
 */
static uint64_t walk_outward(struct walk *walk, size_t at, size_t step)
{
    uint64_t point = POINT_NONE;
    for (; at < walk->member_count && (!point || walk->members[at].low == point); at += step) {
        if (examine(walk, &walk->members[at]))
            point = walk->members[at].low;
    }
    return point;
}

static void walk_as_of(struct walk *walk)
{
    const struct plan *plan = walk->lookup->plan;
    const struct probe *probe = indexed_probe(walk->matcher);
    uint64_t point = probe->points[walk->record], before = POINT_NONE, after = POINT_NONE;
    if (point == POINT_NONE)
        return;
    if (plan->direction != DIRECTION_FORWARD)
        before = walk_outward(walk, count_members_below(walk, point + !plan->strict) - 1, (size_t)-1);
    size_t found_before = walk->found_count;
    if (plan->direction != DIRECTION_BACKWARD && before != point)
        after = walk_outward(walk, count_members_below(walk, point + plan->strict), 1);

    enum pick pick = pick_side(walk->matcher->binding, &probe->values[walk->record], before, after);
    walk->found += pick == PICK_AFTER ? found_before : 0;
    walk->found_count = pick == PICK_NEITHER  ? 0
                        : pick == PICK_BEFORE ? found_before
                                              : walk->found_count - found_before;
}

/* With nothing to order them by, members are in table order, where the first or last to pass may settle it.
 */
static void walk_all(struct walk *walk)
{
    const struct lookup *lookup = walk->lookup;
    bool one_will_do =
        plan_picks_one(lookup->plan) && !lookup->sort_key_count && !lookup_tiebreak_count(lookup);
    for (size_t i = 0; i < walk->member_count && !(one_will_do && walk->found_count); i++)
        examine(walk,
                &walk->members[lookup->plan->multiple == MULTIPLE_LAST ? walk->member_count - 1 - i : i]);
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
                        .narrowest = UINT64_MAX};
    walk.found = slab_reuse(&matcher->candidates, lookup->table.region.budget,
                            group.member_count * sizeof(struct row *), matcher->chooser.error);
    if (!walk.found)
        return false;
    if (!lookup->indexed)
        walk_all(&walk);
    else if (lookup->indexed->kind == CONSTRAINT_AS_OF)
        walk_as_of(&walk);
    else
        walk_intervals(&walk);

    matcher->chooser.arena = arena;
    matcher->answers[record] =
        walk.found_count ? choose(&matcher->chooser, walk.found, walk.found_count) : NULL;
    return !walk.found_count || matcher->answers[record];
}

void matcher_release(struct matcher *matcher)
{
    slab_release(&matcher->candidates);
    chooser_release(&matcher->chooser);
}

/* Whether one row's range ends with the very value that the other's starts with. */
static bool only_touch(const struct lookup *lookup, const struct row *a, const struct row *b)
{
    const struct constraint *range = lookup->indexed;
    if (!range || !range->is_between || lookup->plan->inclusive != INCLUSIVE_BOTH)
        return false;
    struct bounds first = constraint_bounds(range, a), second = constraint_bounds(range, b);
    if (first.low == second.low)
        return false;
    const struct row *lower = first.low < second.low ? a : b, *upper = lower == a ? b : a;
    return MIN(first.high, second.high) == MAX(first.low, second.low) ||
           text_equal(row_span(lower, range->high.slot, 1), row_span(upper, range->low.slot, 1));
}

bool conflict_explain(const struct binding *binding, struct batch *batch, size_t record,
                      const struct row *conflict)
{
    const struct lookup *lookup = binding->lookup;
    const struct table *table = &lookup->table;
    const struct row *a = answer_row(table, conflict, 0), *b = answer_row(table, conflict, 1);
    size_t slot = FIRST_ADDED_SLOT + rows_find_difference(lookup, a, b);
    struct buffer key = {0};
    char which[64] = "two rows";
    if (lookup->source->unit)
        snprintf(which, sizeof which, "%ss %" PRIu64 " and %" PRIu64, lookup->source->unit,
                 table_line(table, a), table_line(table, b));
    bool ok = binding_describe(binding, batch, record, &key);
    if (ok) {
        fail(batch->error, "%s matches rows that disagree: in %s, %s have %s and %s for %s", key.data,
             lookup->source->name, which, quoted(row_span(a, slot, 1)).text,
             quoted(row_span(b, slot, 1)).text, quoted(lookup->slots[slot].source.name).text);
        error_hint(batch->error, "%schoose with --multiple first, last, min, max, all or list",
                   only_touch(lookup, a, b) ? "the ranges only touch, so give --inclusive low; or " : "");
    }
    buffer_release(&key);
    return ok;
}
