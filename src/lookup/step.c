#include "lookup/step.h"

#include <inttypes.h>

enum {
    CANDIDATE_LIMIT = 10000, /* for each record, on average */
    FEWEST_RECORDS = 1000,   /* that the average is taken over */
    /* A batch made by --multiple all is passed on at either size, however many rows one record matches. */
    PORTION_RECORDS = 32 << 10,
    PORTION_BYTES = 2 << 20,
};

struct lookup_state {
    struct matcher matcher;
    struct dynamic_state dynamic;
    struct batch portion;
    struct buffer line;
};

/* The records of a batch, as far as they have been put into portions. */
struct expansion {
    struct batch *batch;
    size_t record;
    size_t taken; /* of that record's set */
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
        if (LIKELY(row_role(rows[i]) != ROLE_CONFLICT))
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
        const struct row *const choices[] = {rows[i], miss_row};
        bool is_main = records[i].fate == FATE_MAIN, is_miss = !rows[i];
        rows[i] = choices[is_miss | !is_main];
        missed += is_main & is_miss;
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

bool candidates_check(uint64_t examined, uint64_t records, struct error *error)
{
    if (examined <= CANDIDATE_LIMIT * MAX(records, FEWEST_RECORDS))
        return true;
    fail(error, "the conditions leave more than the limit of %s candidate rows to examine for each record",
         counted(CANDIDATE_LIMIT).text);
    return error_hint(error, "add an equality with --on, or narrow the table with --where");
}

static bool check_candidates(struct lookup_step *step, struct matcher *matcher, struct batch *batch,
                             size_t record)
{
    uint64_t examined = atomic_fetch_add(&step->examined, matcher->examined) + matcher->examined;
    uint64_t records = atomic_load(&step->records);
    matcher->examined = 0;
    if (candidates_check(examined, records, batch->error))
        return true;
    batch_fail(batch, record, NULL);
    return false;
}

/* The output records that are passed on together. */
struct portion {
    uint32_t *origins;
    const struct row **rows;
    size_t count;
    size_t bytes; /* roughly */
};

static bool portion_has_room(const struct portion *portion)
{
    return portion->count < PORTION_RECORDS && portion->bytes < PORTION_BYTES;
}

static void portion_add(struct portion *portion, const struct expansion *expansion, const struct row *row,
                        size_t size)
{
    portion->origins[portion->count] = (uint32_t)expansion->record;
    portion->rows[portion->count++] = row;
    portion->bytes += expansion->batch->records[expansion->record].size + size + 32;
}

/* Lists the next output records, with the row of each, until the portion is big enough. */
static bool fill_portion(struct lookup_step *step, struct lookup_state *state, struct expansion *expansion,
                         struct portion *portion)
{
    const struct lookup *lookup = state->matcher.binding->lookup;
    struct matcher *matcher = &state->matcher;
    struct batch *batch = expansion->batch;
    matcher->chooser.bytes_made = 0;
    for (; expansion->record < batch->count && portion_has_room(portion); expansion->record++) {
        size_t record = expansion->record;
        row_prefetch(matcher->answers[MIN(record + ROWS_AHEAD, batch->count - 1)]);
        const struct row *row = batch->records[record].fate == FATE_MAIN ? matcher->answers[record] : NULL;
        if (row && row_role(row) == ROLE_GROUP) {
            if (!matcher_walk(matcher, record, &state->portion.arena))
                return false;
            if (matcher->examined > (uint64_t)100 * CANDIDATE_LIMIT &&
                !check_candidates(step, matcher, batch, record))
                break;
            row = matcher->answers[record];
        }
        if (!row || row_role(row) != ROLE_SET) {
            size_t slots = FIRST_ADDED_SLOT + lookup->added_count;
            portion_add(portion, expansion, row,
                        row && row_role(row) == ROLE_CELLS ? row_bound(row, slots) : 0);
            continue;
        }
        size_t taken = expansion->taken, size = answer_size(row);
        for (; taken < size && portion_has_room(portion); taken++)
            portion_add(portion, expansion, answer_row(&lookup->table, row, taken),
                        answer_row_size(row, taken));
        expansion->taken = taken < size ? taken : 0;
        if (expansion->taken)
            break;
    }
    return true;
}

/* A set that a walk made dies with the portion, so one that is cut by the portion's end moves to the batch.
 */
static bool keep_unfinished_set(const struct lookup *lookup, struct matcher *matcher,
                                const struct expansion *expansion)
{
    const struct row **set = &matcher->answers[expansion->record];
    if (!expansion->taken || !matcher->chooser.bytes_made || !lookup->constraint_count)
        return true;
    struct text bytes = {(const char *)*set, row_bound(*set, 2)};
    return (*set = (const struct row *)arena_copy(&expansion->batch->arena, bytes,
                                                  expansion->batch->error)) != NULL;
}

static bool expand(struct lookup_step *step, struct lookup_state *state, struct batch *batch,
                   struct flow flow)
{
    struct batch *derived = &state->portion;
    struct expansion expansion = {batch, 0, 0};
    derived->width = batch->width;
    derived->takes_bad_rows = batch->takes_bad_rows;
    derived->error = batch->error;
    size_t bytes = 0;
    while (expansion.record < batch->count) {
        struct portion portion = {0};
        if (!batch_reset(derived) ||
            !(portion.origins = batch_array(derived, PORTION_RECORDS, sizeof *portion.origins)) ||
            !(portion.rows = batch_array(derived, PORTION_RECORDS, sizeof(struct row *))) ||
            !fill_portion(step, state, &expansion, &portion) ||
            !keep_unfinished_set(state->matcher.binding->lookup, &state->matcher, &expansion) ||
            !batch_derive(derived, batch, portion.origins, portion.count) ||
            !deliver(step, state, derived, portion.rows, flow) || derived->failed)
            return false;
        bytes += portion.bytes;
    }
    /* Only a chunk's first portion is rendered before its turn, so aim at chunks that make just one. */
    batch->next_size = 1 + batch->bytes.length * (PORTION_BYTES / 4) / MAX(bytes, 1);
    return true;
}

/* Once the matcher has begun. The rows are those of the lookup that it is bound to. */
static bool answer(struct lookup_step *step, struct lookup_state *state, struct batch *batch,
                   struct flow flow)
{
    if (step->dynamic.lookup && !dynamic_apply(&step->dynamic, &state->dynamic, batch, state->matcher.keys,
                                               state->matcher.answers, &flow))
        return false;
    atomic_fetch_add(&step->records, batch_count_fate(batch, FATE_MAIN));

    if (state->matcher.roles & (1u << ROLE_SET | 1u << ROLE_GROUP))
        return expand(step, state, batch, flow);
    return deliver(step, state, batch, state->matcher.answers, flow);
}

static bool lookup_apply(struct step *base, void *own, struct batch *batch, struct flow flow)
{
    struct lookup_step *step = (struct lookup_step *)base;
    struct lookup_state *state = own;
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
    return true;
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
    arena_release(&step->arena);
}
