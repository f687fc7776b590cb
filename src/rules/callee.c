#include "rules/callee.h"

static enum supply read_nothing(struct stream *stream, struct batch *batch)
{
    (void)stream;
    (void)batch;
    return SUPPLY_END;
}

static void close_keys(struct stream *stream)
{
    memory_free(stream);
}

bool callee_open(struct callee *callee, const struct lookup *lookup, struct arena *arena, struct error *error)
{
    static const struct stream_operations operations = {.read = read_nothing, .close = close_keys};
    const struct plan *plan = lookup->plan;
    struct stream *keys = memory_allocate(1, sizeof *keys, error);
    if (!keys)
        return false;
    *keys = (struct stream){.operations = &operations, .name = "the key"};
    for (size_t i = 0; i < plan->condition_count; i++) {
        if (!schema_add(&keys->schema, (struct column){.name = plan->conditions[i].record}, error)) {
            stream_close(keys);
            return false;
        }
    }
    return (callee->keys = lookahead_open(keys, plan->condition_count, false, error)) &&
           binding_init(&callee->binding, lookup, keys, &keys->schema, arena, error) &&
           binding_settle(&callee->binding, callee->keys, error);
}

void callee_release(struct callee *callee)
{
    if (callee->keys)
        stream_close(&callee->keys->stream);
}

bool callee_ask(const struct callee *callee, struct inquirer *inquirer, const struct cell *keys,
                const struct row **row, struct error *error)
{
    struct batch *batch = &inquirer->batch;
    struct matcher *matcher = &inquirer->matcher;
    batch->width = callee->keys->width;
    batch->error = error;
    if (!batch_reset(batch) || !batch_make_records(batch, 1))
        return false;
    batch->stream = &callee->keys->stream;
    for (size_t i = 0; i < batch->width; i++)
        batch->columns[i].cells = &keys[i];
    if (!matcher_begin(matcher, &callee->binding, batch) || batch->failed)
        return false;
    const struct row *answer = matcher->answers[0];
    if (answer && row_role(answer) == ROLE_GROUP && !matcher_walk(matcher, 0, &batch->arena))
        return false;
    *row = answer = matcher->answers[0];
    if (!answer || row_role(answer) != ROLE_CONFLICT)
        return true;
    conflict_explain(&callee->binding, batch, 0, answer);
    return false;
}

void inquirer_release(struct inquirer *inquirer)
{
    matcher_release(&inquirer->matcher);
    batch_release(&inquirer->batch);
}
