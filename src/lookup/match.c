#include "lookup/match.h"

#include "lookup/hunch.h"
#include "lookup/overlay.h"
#include "lookup/recall.h"
#include "value/distance.h"

enum pick matcher_pick_side(const struct binding *binding, const struct value *value, uint64_t before,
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

static bool measures_distance(const struct binding *binding)
{
    return binding->has_limit || binding->lookup->plan->direction == DIRECTION_NEAREST;
}

static uint64_t as_of_payload(const struct binding *binding, const struct pair *rung, uint64_t point,
                              const struct value *value)
{
    const struct plan *plan = binding->lookup->plan;
    bool is_equal = rung->key == point;
    const struct pair *before = rung - (is_equal & plan->strict), *after = rung + !(is_equal & !plan->strict);
    if (!measures_distance(binding))
        return (plan->direction == DIRECTION_BACKWARD ? before : after)->payload;
    enum pick pick = matcher_pick_side(
        binding, value, plan->direction != DIRECTION_FORWARD && before->payload ? before->key : POINT_NONE,
        plan->direction != DIRECTION_BACKWARD && after->payload ? after->key : POINT_NONE);
    return pick == PICK_NEITHER ? 0 : (pick == PICK_BEFORE ? before : after)->payload;
}

/* Turns each record's group into the answer on its rung, if that has one. */
static bool climb_ladders(struct matcher *matcher, struct batch *batch)
{
    const struct lookup *lookup = matcher->binding->lookup;
    const struct table *table = &lookup->table;
    const struct probe *probe = matcher_indexed_probe(matcher);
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
    const struct scale *scale = &lookup->indexed->scale;
    for (size_t i = 0; is_as_of && scale->ladder && measures_distance(matcher->binding) && i < count; i++) {
        if (matcher->rungs[0][i])
            scale_prefetch(scale, table, matcher->rungs[0][i]->key);
    }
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
        const uintptr_t is_hit = -(uintptr_t)(payload != 0); /* no branch to mispredict */
        answers[i] = (const struct row *)((uintptr_t)table_at(table, payload) & is_hit);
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
    if (!(matcher->probes = batch_array(batch, lookup->constraint_count, sizeof *matcher->probes)) ||
        !(matcher->answers = batch_array(batch, batch->count, sizeof(struct row *))))
        return false;
    const bool is_keyed = binding->keying.count;
    const struct key *keys = NULL;
    unsigned flags = 0;
    if (is_keyed &&
        !(binding->recall && recall_find(binding->recall, binding, batch, matcher->answers, &flags)) &&
        !(binding->hunch && hunch_find(binding->hunch, binding, batch, matcher->answers, &flags)) &&
        !(keys = keys_read(&binding->keying, batch)))
        return false;
    for (size_t i = 0; i < lookup->constraint_count; i++) {
        if (!constraint_read(&lookup->constraints[i], table, &binding->comparands[binding->keying.count + i],
                             batch, &matcher->probes[i]))
            return false;
    }

    matcher->keys = keys;
    if (keys)
        flags = index_find(&lookup->index, table, keys, batch->count, matcher->answers);
    if (lookup->overlay)
        overlay_amend(lookup, keys, batch->count, matcher->answers);
    for (size_t i = 0; !is_keyed && i < batch->count; i++)
        matcher->answers[i] = lookup->only_group ? table_at(table, lookup->only_group) : NULL;
    if (lookup_has_ladders(lookup))
        return climb_ladders(matcher, batch);

    bool are_plain = is_keyed && !lookup->overlay && !(flags >> ROW_ROLE_SHIFT);
    unsigned roles = 1u << ROLE_CELLS;
    for (size_t i = 0, count = are_plain ? 0 : batch->count; i < count; i++) {
        const struct row *const choices[] = {matcher->answers[i], lookup->miss_row};
        roles |= 1u << row_role(choices[!choices[0]]);
    }
    matcher->roles = roles;
    return true;
}

void matcher_release(struct matcher *matcher)
{
    slab_release(&matcher->candidates);
    crowd_search_release(&matcher->search);
    chooser_release(&matcher->chooser);
}
