#include "lookup/step.h"

#include "lookup/expansion.h"

#include <inttypes.h>

struct lookup_state {
    struct matcher matcher;
    struct dynamic_state dynamic;
    struct batch portion;
    struct buffer line;
};

static bool refuse_miss(struct lookup_state *state, struct batch *batch, size_t record)
{
    const struct lookup *lookup = state->matcher.binding->lookup;
    state->line.length = 0;
    if (!binding_describe(state->matcher.binding, batch, record, &state->line))
        return false;
    if (lookup->plan->missing == MISSING_ERROR)
        fail(batch->error, "%s matches no row of %s, and --missing is error", state->line.data,
             lookup->source->name);
    else
        fail(batch->error, "%s matches no row of %s, which is one miss more than --max-missed %s allows",
             state->line.data, lookup->source->name, lookup->plan->miss_limit.text);
    error_hint(batch->error, "keyway preview, with the same options, shows why keys miss");
    batch_fail(batch, record, NULL);
    return true;
}

static bool trace(struct lookup_step *step, struct lookup_state *state, struct batch *batch, size_t record,
                  bool matched)
{
    struct buffer *line = &state->line;
    line->length = 0;
    const struct stream *stream = batch->stream;
    if (!buffer_print(line, batch->error, "%s %" PRIu64 ": ", stream->unit ? stream->unit : "record",
                      batch_line(batch, record)) ||
        !binding_describe(state->matcher.binding, batch, record, line) ||
        !buffer_print(line, batch->error, ": %s", matched ? "matched" : "missed"))
        return false;
    step->tracer->trace(step->tracer->context, line->data);
    return true;
}

/* Goes through the records one by one, for a conflict, a trace, or misses that are not simply kept. */
static bool judge(struct lookup_step *step, struct lookup_state *state, struct batch *batch,
                  const struct row **rows, uint64_t misses_allowed)
{
    const struct lookup *lookup = state->matcher.binding->lookup;
    for (size_t i = 0; i < batch->count; i++) {
        row_prefetch(rows[MIN(i + ROWS_AHEAD, batch->count - 1)]);
        if (batch->records[i].fate != FATE_MAIN)
            continue;
        bool missed = rows[i] == lookup->miss_row;
        if (step->tracer && !trace(step, state, batch, i, !missed))
            return false;
        if (missed && !misses_allowed--)
            return refuse_miss(state, batch, i);
        batch->records[i].fate = missed ? step->missed_fate : FATE_MAIN;
        if (LIKELY(row_role(rows[i]) != ROLE_CONFLICT) ||
            row_role(rows[i] = answer_reconcile(lookup, rows[i])) != ROLE_CONFLICT)
            continue;
        if (!conflict_explain(state->matcher.binding, batch, i, rows[i]))
            return false;
        batch_fail(batch, i, NULL);
    }
    return true;
}

/* Gives every record a row, and returns how many were missed. */
static size_t fill_misses(const struct lookup *lookup, const struct batch *batch, const struct row **rows)
{
    const struct record *records = batch->records;
    const struct row *miss_row = lookup->miss_row;
    size_t missed = 0;
    for (size_t i = 0, count = batch->count; i < count; i++) {
        if (UNLIKELY(records[i].fate != FATE_MAIN)) {
            rows[i] = miss_row;
            continue;
        }
        uintptr_t is_miss = !rows[i];
        rows[i] = (const struct row *)((uintptr_t)rows[i] | ((uintptr_t)miss_row & -is_miss));
        missed += is_miss;
    }
    return missed;
}

/* For records that each have their final answer. */
static bool deliver(struct lookup_step *step, struct lookup_state *state, struct batch *batch,
                    const struct row **rows, struct flow flow)
{
    const struct plan *plan = state->matcher.binding->lookup->plan;
    size_t missed = fill_misses(state->matcher.binding->lookup, batch, rows);
    bool may_conflict = state->matcher.roles & (1u << ROLE_CONFLICT | 1u << ROLE_GROUP);
    bool is_counted = missed && plan->miss_limit.text && !plan->miss_limit.is_share;
    if ((is_counted || step->tracer) && !flow_take_turn(flow))
        return false;
    uint64_t earlier = atomic_fetch_add(&step->missed, missed);
    uint64_t allowed = plan->missing == MISSING_ERROR ? 0
                       : is_counted                   ? plan->miss_limit.amount - earlier
                                                      : missed;
    if ((may_conflict || step->tracer || missed > allowed || (missed && step->missed_fate != FATE_MAIN)) &&
        !judge(step, state, batch, rows, allowed))
        return false;
    struct lookup_columns columns = step->columns;
    columns.lookup = state->matcher.binding->lookup;
    return lookup_columns_fill(&columns, batch, rows) && flow_pass(flow, batch);
}

static bool deliver_portions(struct lookup_step *step, struct lookup_state *state, struct walker *walker)
{
    struct expansion expansion = {.walker = walker, .portion = &state->portion};
    while (!expansion_is_over(&expansion)) {
        const struct row **rows = expansion_next(&expansion);
        if (!rows || !deliver(step, state, &state->portion, rows, walker->flow) || state->portion.failed)
            return false;
    }
    return true;
}

static bool deliver_whole(struct lookup_step *step, struct lookup_state *state, struct walker *walker)
{
    struct batch *batch = walker->batch;
    for (size_t i = 0; state->matcher.roles & 1u << ROLE_GROUP && i < batch->count; i++) {
        if (!walker_resolve(walker, i, &batch->arena))
            return false;
    }
    return deliver(step, state, batch, state->matcher.answers, walker->flow);
}

/* Once the matcher has begun. The rows are those of the lookup that it is bound to. */
static bool answer(struct lookup_step *step, struct lookup_state *state, struct batch *batch,
                   struct flow flow)
{
    if (step->dynamic.lookup && !dynamic_apply(&step->dynamic, &state->dynamic, batch, state->matcher.keys,
                                               state->matcher.answers, &flow))
        return false;
    atomic_fetch_add(&step->records, batch_count_fate(batch, FATE_MAIN));

    /* What these policies make of one record has no bound, so records are passed on in portions. */
    enum multiple multiple = state->matcher.binding->lookup->plan->multiple;
    unsigned unbounded = 1u << ROLE_SET | (multiple == MULTIPLE_ALL || multiple == MULTIPLE_LIST)
                                              << ROLE_GROUP;
    struct walker walker = {&state->matcher, batch, flow, &step->candidates};
    return (state->matcher.roles & unbounded ? deliver_portions : deliver_whole)(step, state, &walker) &&
           walker_finish(&walker);
}

static size_t count_zeros(const uint32_t *numbers, size_t count)
{
    enum { BLOCK = 16 }; /* a constant count lets the compiler use vectors */
    uint32_t zeros = 0;
    size_t done = 0;
    for (; done + BLOCK <= count; done += BLOCK) {
        for (size_t i = 0; i < BLOCK; i++)
            zeros += !numbers[done + i];
    }
    for (; done < count; done++)
        zeros += !numbers[done];
    return zeros;
}

static bool lookup_apply(struct step *base, void *own, struct batch *batch, struct flow flow)
{
    struct lookup_step *step = (struct lookup_step *)base;
    struct lookup_state *state = own;
    if (step->recall.roll && (batch->numbers = recall_numbers(&step->recall, &step->binding, batch))) {
        atomic_fetch_add(&step->records, batch->count);
        atomic_fetch_add(&step->missed, count_zeros(batch->numbers, batch->count));
        return flow_pass(flow, batch);
    }
    struct edition *edition = NULL;
    bool ok = (step->demand ? demand_match(step->demand, &state->matcher, &step->binding, batch, &edition)
                            : matcher_begin(&state->matcher, &step->binding, batch)) &&
              answer(step, state, batch, flow);
    edition_let_go(edition);
    return ok;
}

static void lookup_stop(struct step *step, void *own)
{
    (void)step;
    struct lookup_state *state = own;
    matcher_release(&state->matcher);
    buffer_release(&state->dynamic.spare);
    batch_release(&state->portion);
    buffer_release(&state->line);
}

bool lookup_step_init(struct lookup_step *step, struct lookup *lookup, const struct stream *input,
                      struct schema *schema, struct error *error)
{
    static const struct step_operations operations = {lookup_apply, sizeof(struct lookup_state), lookup_stop};
    *step = (struct lookup_step){.step = {&operations}};
    step->missed_fate = lookup->plan->missing == MISSING_DROP ? FATE_DROPPED : FATE_MAIN;
    step->step.order = plan_is_dynamic(lookup->plan) ? &step->dynamic.order : NULL;
    return binding_init(&step->binding, lookup, input, schema, &step->arena, error) &&
           (!step->step.order ||
            dynamic_init(&step->dynamic, lookup, &step->binding, input, schema, error)) &&
           lookup_columns_init(&step->columns, lookup, schema, &step->arena, error);
}

bool lookup_step_settle(struct lookup_step *step, struct lookahead *records, struct error *error)
{
    if (!binding_settle(&step->binding, records, error) ||
        (step->dynamic.lookup && !dynamic_settle(&step->dynamic, records, error)))
        return false;
    step->columns.unborn = step->dynamic.unborn;
    if (!step->demand && !step->dynamic.lookup) {
        step->binding.recall = recall_suits(&step->binding) ? &step->recall : NULL;
        step->binding.hunch = hunch_suits(&step->binding) ? &step->hunch : NULL;
    }
    return true;
}

void lookup_step_offer_roll(struct lookup_step *step, const struct roll *roll)
{
    const struct lookup *lookup = step->binding.lookup;
    const struct plan *plan = lookup->plan;
    if (!step->binding.recall || lookup->constraint_count || step->tracer || step->missed_fate != FATE_MAIN ||
        plan->missing == MISSING_ERROR || (plan->miss_limit.text && !plan->miss_limit.is_share))
        return;
    recall_release(&step->recall);
    step->recall = (struct recall){roll};
}

bool lookup_step_finish(const struct lookup_step *step, struct error *error)
{
    const struct miss_limit *limit = &step->binding.lookup->plan->miss_limit;
    uint64_t records = step->records, missed = step->missed;
    if (!limit->is_share || !miss_limit_is_passed(limit, missed, records))
        return true;
    fail(error, "%s of %s records matched no row of %s, which is more than --max-missed %s allows",
         counted(missed).text, counted(records).text, step->binding.lookup->source->name, limit->text);
    return error_hint(error, "keyway preview, with the same options, shows why keys miss");
}

void lookup_step_release(struct lookup_step *step)
{
    dynamic_release(&step->dynamic);
    recall_release(&step->recall);
    hunch_release(&step->hunch);
    arena_release(&step->arena);
}
