#include "lookup/dynamic/dynamic.h"

#include "lookup/choice.h"
#include "value/write.h"

#include <inttypes.h>

enum { AHEAD = 16, LARGEST_ROW = 1 << 30 };

/* One batch's way through the changed rows. */
struct turn {
    struct dynamic *dynamic;
    const struct feeds *feeds;
    struct dynamic_state *state;
    struct batch *batch;
    const struct key *keys;
    const struct cell **offers;
    struct cell *cells;          /* of the row being made */
    const struct cell **columns; /* each points at one of those */
    bool *differs;               /* for each feed of a value */
};

static bool turn_init(struct turn *turn, struct arena *arena, struct error *error)
{
    const struct feeds *feeds = turn->feeds;
    if (!(turn->cells = arena_array(arena, feeds->cell_count, sizeof *turn->cells, error)) ||
        !(turn->columns = arena_array(arena, feeds->cell_count, sizeof(struct cell *), error)) ||
        !(turn->differs = arena_array(arena, feeds->count, sizeof *turn->differs, error)))
        return false;
    for (size_t slot = 0; slot < feeds->cell_count; slot++)
        turn->columns[slot] = &turn->cells[slot];
    return true;
}

static struct cell change_cell(const struct dynamic *dynamic)
{
    return slot_filling(&dynamic->lookup->slots[dynamic->feeds.change_slot]);
}

static struct row *mark(const struct turn *turn, struct row *row, enum change_code code)
{
    if (row)
        ((char *)row)[row_bound(row, turn->feeds->change_slot)] = (char)code;
    return row;
}

static struct row *pack(const struct turn *turn, size_t count, struct arena *arena, struct error *error)
{
    const struct lookup *lookup = turn->dynamic->lookup;
    uint64_t length = 0;
    unsigned kinds = 0;
    for (size_t slot = 0; slot < count; slot++) {
        length += turn->cells[slot].length;
        kinds |= turn->cells[slot].kind;
    }
    if (length > LARGEST_ROW) {
        fail(error, "a changed row comes to more than 1 GiB");
        return NULL;
    }
    struct row_shape shape = row_shape_of(count, length, kinds != CELL_TEXT);
    struct row *row = arena_take(arena, shape.size, error);
    if (!row)
        return NULL;
    row_pack(row, shape, turn->columns, count, 0, lookup->table.separator);
    /* From the cells and not from the row, since reading bytes that have just been written stalls. */
    size_t special = 0;
    for (size_t i = 0; i < lookup->added_count; i++)
        special += count_special(cell_text(turn->cells[FIRST_ADDED_SLOT + i]), lookup->table.separator);
    row->flags |= special ? ROW_SPECIAL : 0;
    return row;
}

/* Copies as much of a row as is written. */
static struct row *copy(const struct turn *turn, const struct row *row)
{
    size_t size = row_bound(row, turn->feeds->change_slot + 1);
    char *to = batch_array(turn->batch, size, 1);
    if (to)
        copy_padded(to, (const char *)row, size);
    return (struct row *)to;
}

/* Packs the first `count` cells into the batch, and keeps them in the record's slot. */
static struct row *keep(const struct turn *turn, size_t record, struct changed_slot *slot,
                        struct changed_row origin, size_t count)
{
    struct batch *batch = turn->batch;
    struct row *row = pack(turn, count, &batch->arena, batch->error);
    return row && changed_rows_put(&turn->dynamic->rows, slot, turn->keys[record].hash, origin,
                                   (struct text){(const char *)row, row_bound(row, count)}, batch->error)
               ? row
               : NULL;
}

static const struct row *insert(const struct turn *turn, size_t record, struct changed_slot *slot)
{
    struct dynamic *dynamic = turn->dynamic;
    const struct feeds *feeds = turn->feeds;
    char digits[INTEGER_LENGTH + PADDING] = {0};
    struct cell serial = cell_empty(CELL_TEXT);
    if (feeds->serial) {
        int64_t number = dynamic->first_serial + (int64_t)dynamic->inserted;
        bool is_typed = feeds->serial->table.type == TYPE_NUMBER;
        serial = cell_of(integer_write(number, digits + INTEGER_LENGTH), is_typed ? CELL_NUMBER : CELL_TEXT);
    }
    for (size_t cell = 0; cell < feeds->cell_count; cell++) {
        turn->cells[cell] = turn->offers[cell]     ? turn->offers[cell][record]
                            : feeds->of_cell[cell] ? serial
                                                   : cell_empty(CELL_NULL);
        if (serial.length && feeds->of_cell[cell] == feeds->serial && dynamic->lookup->slots[cell].as_number)
            turn->cells[cell].kind = CELL_NUMBER;
    }
    if (!feeds_check_visible(feeds, dynamic->lookup, turn->cells, turn->batch, record))
        return NULL;
    turn->cells[KEY_SLOT] = cell_of(key_text(turn->keys[record]), CELL_TEXT);
    turn->cells[feeds->change_slot] = change_cell(dynamic);
    struct row *row =
        keep(turn, record, slot, (struct changed_row){NULL, dynamic->inserted++}, feeds->cell_count);
    return row && dynamic->shows_old_values ? dynamic->unborn : mark(turn, row, CHANGE_INSERTED);
}

/* Sets `differs`, and whether that amounts to a change. False if the batch ends here. */
static inline bool compare(const struct turn *turn, size_t record, const struct row *row, bool *changes)
{
    *changes = false;
    for (size_t i = 0; i < turn->feeds->value_count; i++) {
        const struct feed *feed = &turn->feeds->items[i];
        struct cell offered = turn->offers[feed->slot][record];
        turn->differs[i] = !text_equal(row_span(row, feed->slot, 1), cell_text(offered));
        if (!turn->differs[i])
            continue;
        struct cell held = row_cell(row, feed->slot);
        enum reading reading = feed_compare(feed, held, offered, turn->batch, &turn->differs[i]);
        if (UNLIKELY(reading != READ_OK)) {
            comparand_explain(&feed->table, held, reading, turn->batch->error);
            error_place(turn->batch->error, "its row in %s", turn->dynamic->lookup->source->name);
            batch_fail(turn->batch, record, &feed->record.name);
            return false;
        }
        *changes |= turn->differs[i] && !feed->is_ignored;
    }
    return true;
}

static const struct row *update(const struct turn *turn, size_t record, struct changed_slot *slot,
                                const struct row *row)
{
    struct dynamic *dynamic = turn->dynamic;
    const struct feeds *feeds = turn->feeds;
    size_t count =
        slot->changed && !slot->changed->original ? feeds->cell_count : dynamic->lookup->slot_count;
    for (size_t cell = 0; cell < count; cell++) {
        const struct feed *feed = feeds->of_cell[cell];
        turn->cells[cell] =
            feed && turn->differs[feed - feeds->items] ? turn->offers[cell][record] : row_cell(row, cell);
    }
    struct row *before = dynamic->shows_old_values ? copy(turn, row) : NULL;
    if (dynamic->shows_old_values && !before)
        return NULL;
    dynamic->updated++;
    struct row *after = keep(turn, record, slot, (struct changed_row){row, 0}, count);
    return mark(turn, after && before ? before : after, CHANGE_UPDATED);
}

/* Rows that agree on the added columns are one answer, but not one row to change. */
static const struct row *spare_twins(const struct turn *turn, size_t record, const struct row *twins)
{
    const struct lookup *lookup = turn->dynamic->lookup;
    const struct table *table = &lookup->table;
    struct batch *batch = turn->batch;
    bool changes = false;
    for (size_t i = 0; !changes && i < answer_size(twins); i++) {
        if (!compare(turn, record, answer_row(table, twins, i), &changes))
            return NULL;
    }
    if (changes && turn->state->forgiven)
        ++*turn->state->forgiven;
    if (!changes || turn->state->forgiven)
        return answer_row(table, twins, 0);
    turn->state->spare.length = 0;
    if (!binding_describe(turn->dynamic->binding, batch, record, &turn->state->spare))
        return NULL;
    fail(batch->error, "%s would change a row, and has several: in %s, %ss %" PRIu64 " and %" PRIu64,
         turn->state->spare.data, lookup->source->name, lookup->source->unit,
         table_line(table, answer_row(table, twins, 0)), table_line(table, answer_row(table, twins, 1)));
    error_hint(batch->error, "choose one with --where, or with --multiple first, last, min or max");
    batch_fail(batch, record, NULL);
    return NULL;
}

/* False if the batch ends here. */
static inline bool take_record(const struct turn *turn, size_t record, const struct row **answer)
{
    const struct plan *plan = turn->dynamic->lookup->plan;
    struct changed_slot *slot = changed_rows_find(&turn->dynamic->rows, turn->keys[record]);
    const struct row *row = slot->changed ? changed_slot_row(slot) : *answer;
    if (!row)
        return !plan->inserts || (*answer = insert(turn, record, slot));
    if (UNLIKELY(row_role(row) != ROLE_CELLS))
        return row_role(row) == ROLE_CONFLICT || (*answer = spare_twins(turn, record, row));
    bool changes = false;
    if (plan->updates && !compare(turn, record, row, &changes))
        return false;
    return (*answer = changes ? update(turn, record, slot, row) : slot->changed ? copy(turn, row) : row);
}

static bool take_records(const struct turn *turn, const struct row **answers)
{
    struct batch *batch = turn->batch;
    const struct changed_rows *rows = &turn->dynamic->rows;
    const struct key *keys = turn->keys;
    if (!changed_rows_reserve(&turn->dynamic->rows, batch->count, batch->error))
        return false;
    for (size_t i = 0, count = batch->count; i < count; i++) {
        if (i + 2 * AHEAD < count)
            __builtin_prefetch(&rows->slots[keys[i + 2 * AHEAD].hash & rows->mask]);
        if (i + AHEAD < count) {
            uint32_t hash = keys[i + AHEAD].hash;
            const char *changed = (const char *)changed_rows_seek(rows, hash, hash)->changed;
            row_prefetch(changed ? (const struct row *)changed : answers[i + AHEAD]);
        }
        if (batch->records[i].fate == FATE_MAIN && keys[i].data && !take_record(turn, i, &answers[i]))
            return batch->count == i;
    }
    return true;
}

bool dynamic_apply(struct dynamic *dynamic, struct dynamic_state *state, struct batch *batch,
                   const struct key *keys, const struct row **rows, const struct flow *flow)
{
    struct turn turn = {dynamic, &dynamic->feeds, state, batch, .keys = keys};
    if (!turn_init(&turn, &batch->arena, batch->error) ||
        !(turn.offers = feeds_read(&dynamic->feeds, dynamic->lookup, batch, rows, &state->spare)))
        return false;
    if (!flow)
        return take_records(&turn, rows);
    bool ok = flow_enter_order(*flow) && take_records(&turn, rows);
    flow_leave_order(*flow, batch);
    return ok;
}

bool dynamic_init(struct dynamic *dynamic, struct lookup *lookup, const struct binding *binding,
                  const struct stream *input, const struct schema *schema, struct error *error)
{
    *dynamic = (struct dynamic){
        .order = TURNSTILE_INITIALIZER,
        .lookup = lookup,
        .binding = binding,
        .shows_old_values = options_given(lookup->plan->options, OPTION_OLD_VALUES),
    };
    lookup->keeps_twins = lookup->plan->updates;
    if (!feeds_bind(&dynamic->feeds, lookup, binding, input, schema, error))
        return false;
    if (dynamic->feeds.serial) {
        serial_census_init(&dynamic->census, &dynamic->feeds.serial->table);
        lookup->watcher = &dynamic->census.step;
    }
    return true;
}

bool dynamic_settle(struct dynamic *dynamic, struct lookahead *records, struct error *error)
{
    struct lookup *lookup = dynamic->lookup;
    struct turn turn = {dynamic, .feeds = &dynamic->feeds};
    size_t change = dynamic->feeds.change_slot;
    dynamic->first_serial = dynamic->census.greatest == INT64_MIN ? 1 : dynamic->census.greatest + 1;
    if (!turn_init(&turn, &lookup->arena, error))
        return false;
    for (size_t slot = 0; slot < change; slot++)
        turn.cells[slot] = row_cell(lookup->miss_row, slot);
    turn.cells[change] = change_cell(dynamic);
    return (lookup->miss_row = pack(&turn, change + 1, &lookup->arena, error)) &&
           (dynamic->unborn = mark(&turn, pack(&turn, change + 1, &lookup->arena, error), CHANGE_INSERTED)) &&
           feeds_settle(&dynamic->feeds, lookup, dynamic->binding, records, error) &&
           changed_rows_init(&dynamic->rows, lookup->table.region.budget, error);
}

void dynamic_release(struct dynamic *dynamic)
{
    changed_rows_release(&dynamic->rows);
}
