/* Rows that only go at the table's end become blocks as they are read. Others wait in a merge. */
#include "store/load.h"

#include "store/columns.h"
#include "store/merge.h"
#include "store/message.h"
#include "store/packed.h"
#include "store/scan.h"

/* Fewer bytes than this, as from a slow pipe or narrow criteria, wait for more to share a block with. */
enum { LEAST_BLOCK_SIZE = 32 << 10 };

struct load {
    struct step step;
    const struct load_order *order;
    struct arena arena;
    struct version old; /* empty for a new table */
    struct draft draft;
    struct selection selection;
    size_t *sources; /* for each of the table's columns, the message's */
    bool replaces_all;
    bool merges;
    bool watches_marks; /* rows from a `;` file join others, whose numbers they need not put in doubt */
    struct merge merge;
    uint64_t selected;

    /* A full replacement may hold just what the table does. */
    bool same_so_far;
    struct row_finder finder;
};

struct load_state {
    struct block block;
    struct buffer row;
};

/* The table's columns, holding only the selected records, whose keys move up with them. */
static const struct cell **gather(const struct load *load, struct batch *batch, struct key *keys,
                                  size_t *count)
{
    size_t width = load->draft.version.schema.count;
    const struct cell **columns = batch_array(batch, width, sizeof(struct cell *));
    for (size_t i = 0; columns && i < width; i++) {
        struct comparand source = {.column = load->sources[i], .spelling = load->selection.spelling};
        if (!(columns[i] = comparand_cells(&source, batch)))
            return NULL;
    }
    *count = batch_count_fate(batch, FATE_MAIN);
    if (!columns || *count == batch->count)
        return columns;
    for (size_t i = 0; i < width; i++) {
        struct cell *cells = batch_array(batch, *count, sizeof *cells);
        if (!cells)
            return NULL;
        for (size_t record = 0, kept = 0; record < batch->count; record++) {
            if (batch->records[record].fate == FATE_MAIN)
                cells[kept++] = columns[i][record];
        }
        columns[i] = cells;
    }
    for (size_t record = 0, kept = 0; keys && record < batch->count; record++) {
        if (batch->records[record].fate == FATE_MAIN)
            keys[kept++] = keys[record];
    }
    return columns;
}

/* Old rows that cannot be read count as different, so that damage cannot stop the load that mends it. */
static void compare_with_old(struct load *load, const struct cell *const *columns, size_t count)
{
    struct error ignored;
    load->same_so_far &= load->selected + count <= load->old.spans.row_count;
    for (size_t i = 0; load->same_so_far && i < count; i++) {
        const struct cell *old = row_finder_get(&load->finder, load->selected + i + 1, &ignored);
        load->same_so_far = old != NULL;
        for (size_t column = 0; old && column < load->old.schema.count; column++) {
            struct cell given = columns[column][i];
            load->same_so_far &=
                old[column].kind == given.kind && text_equal(cell_text(old[column]), cell_text(given));
        }
    }
}

static bool check_types(const struct load *load, struct batch *batch)
{
    const struct schema *schema = &load->old.schema;
    struct spelling spelling = load->selection.spelling;
    spelling.notation.offsets = OFFSETS_EITHER;
    spelling.notation.semicolons |= load->old.convention.semicolons;
    for (size_t i = 0; !load->replaces_all && i < schema->count; i++) {
        const struct column *column = &schema->columns[i];
        if (!message_check_type(batch,
                                &(struct comparand){load->sources[i], column->name, column->type, spelling}))
            return false;
    }
    return true;
}

static bool load_apply(struct step *step, void *own, struct batch *batch, struct flow flow)
{
    struct load *load = (struct load *)step;
    struct load_state *state = own;
    struct error *error = batch->error;
    if (!load->sources)
        return !batch->count || fail(error, "%s has no named columns", batch->stream->name);
    if (!message_check_unnamed(batch))
        return false;
    size_t width = load->draft.version.schema.count, count;
    bool selects = load->selection.criterion_count || load->selection.keying.count;
    struct key *keys = selects ? selection_apply(&load->selection, batch) : NULL;
    if ((selects && (!keys || !message_check_keys(batch, &load->selection.keying, keys))) ||
        !check_types(load, batch))
        return false;
    const struct cell **columns = gather(load, batch, keys, &count);
    if (!columns || batch->failed)
        return false;
    if (!count)
        return true;
    bool ambiguous = false;
    for (size_t i = 0; load->watches_marks && !ambiguous && i < width; i++)
        ambiguous = message_is_ambiguous(columns[i], count);
    const struct text *copies =
        load->merges ? merge_copy(&load->merge, columns, width, keys, count, batch) : NULL;
    if (!(load->merges ? copies != NULL : block_encode(&state->block, columns, width, count, error)) ||
        !flow_take_turn(flow))
        return false;

    load->draft.version.convention.semicolons |= ambiguous;
    compare_with_old(load, columns, count);
    load->selected += count;
    if (copies)
        return merge_add(&load->merge, copies, count, error);
    if (state->block.data.length >= LEAST_BLOCK_SIZE)
        return draft_add_block(&load->draft, &state->block, error);
    for (size_t i = 0; i < count; i++) {
        if (!packed_fill(&state->row, columns, width, i, error) ||
            !draft_add_packed(&load->draft, buffer_text(&state->row), error))
            return false;
    }
    return true;
}

static void load_stop(struct step *step, void *own)
{
    (void)step;
    struct load_state *state = own;
    buffer_release(&state->block.data);
    buffer_release(&state->row);
}

static bool bind_columns(struct load *load, struct error *error)
{
    const struct stream *message = load->order->message;
    struct schema *schema = &load->draft.version.schema;
    /* A message such as `[]` has neither rows nor columns. */
    if (!message->schema.count && load->old.schema.count)
        return schema_copy(schema, &load->old.schema, error);
    load->sources = arena_array(&load->arena, MAX(message->schema.count, load->old.schema.count),
                                sizeof *load->sources, error);
    return load->sources &&
           (load->replaces_all ? columns_take(message, schema, load->sources, error)
                               : schema_copy(schema, &load->old.schema, error) &&
                                     columns_align(message, schema, load->sources, error)) &&
           selection_read(&load->selection, load->order->options, message, schema, &load->arena, error) &&
           message_check_zone(&load->selection, error);
}

static bool prepare(struct load *load, const struct stored_table *table, struct error *error)
{
    const struct options *options = load->order->options;
    bool exists = table->incarnation, appends = options_given(options, OPTION_APPEND);
    bool selects = options_given(options, OPTION_CRITERIA) || options_given(options, OPTION_KEY);
    load->replaces_all = !exists || !(appends || selects);
    load->merges = !load->replaces_all && !appends;
    if (!draft_init(&load->draft, table, error) || (exists && !version_read(&load->old, table, 0, error)) ||
        !message_settle(load->order->message, options, load->replaces_all ? NULL : &load->old,
                        &load->draft.version.convention, &load->arena, error) ||
        !bind_columns(load, error))
        return false;
    const struct convention *convention = &load->draft.version.convention;
    load->watches_marks = load->order->message->semicolons && !convention->semicolons && !convention->decimal;
    load->same_so_far =
        exists && load->replaces_all && version_same_columns(&load->old, &load->draft.version);
    load->finder.version = &load->old;
    return load->replaces_all || load->merges || draft_add_edited(&load->draft, &load->old, NULL, 0, error);
}

static bool check_selected(const struct load *load, struct error *error)
{
    const struct options *options = load->order->options;
    if (load->selected || options_given(options, OPTION_ALLOW_EMPTY) ||
        options_given(options, OPTION_APPEND) || options_given(options, OPTION_KEY))
        return true;
    bool criteria = options_given(options, OPTION_CRITERIA);
    fail(error, "%s has no rows%s", load->order->message->name, criteria ? " that meet the criteria" : "");
    return error_hint(error, "to leave the table without %s, give --allow-empty",
                      criteria ? "any such rows" : "rows");
}

static const char *action_of(const struct options *options)
{
    bool criteria = options_given(options, OPTION_CRITERIA);
    if (options_given(options, OPTION_KEY))
        return "replace by key";
    if (options_given(options, OPTION_APPEND))
        return criteria ? "append by criteria" : "append";
    return criteria ? "replace by criteria" : "replace";
}

static bool conclude(struct load *load, struct stored_table *table, struct version_entry *entry,
                     bool *changed, struct error *error)
{
    const struct load_order *order = load->order;
    uint64_t old_count = load->old.spans.row_count;
    *entry = (struct version_entry){.action = action_of(order->options),
                                    .added = load->selected,
                                    .removed = load->replaces_all ? old_count : 0};
    if (load->merges &&
        !merge_apply(&load->merge, &load->old, order->options, order->threads, &load->draft, entry, error))
        return false;
    *changed = load->replaces_all ? !load->same_so_far || load->selected != old_count
                                  : entry->added || entry->removed;
    if (!*changed) {
        *entry = (struct version_entry){.number = table->last_version, .row_count = old_count};
        return true;
    }
    entry->number = table->last_version + 1;
    entry->row_count = load->draft.version.spans.row_count;
    return !table->store->writable || (draft_flush(&load->draft, error) &&
                                       version_write(table, &load->draft.version, &load->old, entry, error));
}

bool load_message(struct stored_table *table, const struct load_order *order, struct version_entry *entry,
                  bool *changed, struct error *error)
{
    static const struct step_operations operations = {load_apply, sizeof(struct load_state), load_stop};
    struct load load = {
        .step = {.operations = &operations}, .order = order, .merge.lock = PTHREAD_MUTEX_INITIALIZER};
    struct step *steps[] = {&load.step};
    struct pipeline pipeline = {
        .stream = order->message,
        .steps = steps,
        .step_count = 1,
        .width = order->message->schema.count,
        .threads = order->threads,
        .observer = order->observer,
    };
    bool ok = prepare(&load, table, error) && pipeline_run(&pipeline, &(struct tally){0}, error) &&
              check_selected(&load, error) && conclude(&load, table, entry, changed, error);
    if (!ok && load.merges && error->cause == CAUSE_MEMORY)
        error_hint(error, "--key and --criteria hold the message's selected rows in memory; load them in "
                          "parts, or replace the whole table, which takes little");
    row_finder_release(&load.finder);
    merge_release(&load.merge);
    draft_release(&load.draft);
    version_release(&load.old);
    arena_release(&load.arena);
    return ok;
}
