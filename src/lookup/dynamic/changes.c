/* From a dynamic lookup's changed rows to what must be saved, and whether that is still safe. */
#include "base/sort.h"
#include "lookup/dynamic/dynamic.h"
#include "lookup/intake.h"

#include <inttypes.h>

#define NO_CHANGE UINT64_MAX

/* Gives NULL, without failing, for a row that was changed and then changed back. */
static bool list_cells(struct dynamic *dynamic, const struct changed_slot *slot, struct cell **cells,
                       struct error *error)
{
    const struct feeds *feeds = &dynamic->feeds;
    const struct row *row = changed_slot_row(slot), *original = slot->changed->original;
    *cells = NULL;
    for (size_t i = 0; i < (original ? feeds->value_count : feeds->count); i++) {
        struct cell cell = row_cell(row, feeds->items[i].slot);
        if (original && text_equal(cell_text(cell), row_span(original, feeds->items[i].slot, 1)))
            continue;
        if (!*cells && !(*cells = arena_array(&dynamic->lookup->arena, feeds->count, sizeof cell, error)))
            return false;
        (*cells)[i] = cell;
    }
    return true;
}

/* `places` pairs the offsets of the updated rows, in order, with their slots. */
static bool list_updates(struct dynamic *dynamic, const struct pair *places, size_t count,
                         struct changes *changes, struct error *error)
{
    struct table_walk walk = {.table = &dynamic->lookup->table};
    for (size_t i = 0; i < count; i++) {
        const struct changed_slot *slot = &dynamic->rows.slots[places[i].payload];
        struct cell *cells;
        if (!list_cells(dynamic, slot, &cells, error))
            return false;
        slot->changed->number = cells ? changes->count : NO_CHANGE;
        if (cells)
            changes->rows[changes->count++] =
                (struct row_change){table_walk_to(&walk, slot->changed->original), cells, NULL};
    }
    changes->updated = changes->count;
    return true;
}

bool dynamic_list_changes(struct dynamic *dynamic, struct changes *changes, struct error *error)
{
    const struct changed_rows *rows = &dynamic->rows;
    const struct table *table = &dynamic->lookup->table;
    struct arena *arena = &dynamic->lookup->arena;
    size_t *columns, updated = rows->count - dynamic->inserted, listed = 0;
    struct pair *places;
    *changes = (struct changes){.column_count = dynamic->feeds.count};
    if (!(changes->columns = columns = arena_array(arena, changes->column_count, sizeof *columns, error)) ||
        !(changes->rows = arena_array(arena, rows->count, sizeof *changes->rows, error)) ||
        !(places = arena_array(arena, 2 * updated, sizeof *places, error)))
        return false;
    for (size_t i = 0; i < changes->column_count; i++)
        columns[i] = dynamic->feeds.items[i].table.column;

    for (size_t i = 0; i <= rows->mask; i++) {
        if (rows->slots[i].changed && rows->slots[i].changed->original)
            places[listed++] = (struct pair){table_offset(table, rows->slots[i].changed->original), i};
    }
    if (!list_updates(dynamic, pairs_sort(places, places + updated, updated), updated, changes, error))
        return false;
    for (const struct changed_slot *slot = rows->slots; slot <= rows->slots + rows->mask; slot++) {
        if (slot->changed && !slot->changed->original &&
            !list_cells(dynamic, slot, &changes->rows[changes->updated + slot->changed->number].cells, error))
            return false;
    }
    changes->count += dynamic->inserted;
    return true;
}

struct check {
    struct step step;
    struct dynamic *dynamic;
    struct changes *changes;
    struct sighting {
        struct cell *cells; /* of a row that is as it was read */
        size_t rows;        /* with its key */
    } * sightings;          /* for each updated row */
    bool *selects;          /* by the table's columns: it is in --on or --where */
    bool *is_kept;          /* or it has a slot */
};

static bool refuse(const struct dynamic *dynamic, const char *what, struct error *error)
{
    fail(error, "%s was changed by someone else during the run: %s; nothing was written back",
         dynamic->lookup->source->name, what);
    return error_hint(error, "run it again");
}

static bool refuse_key(const struct dynamic *dynamic, struct batch *batch, size_t record)
{
    const struct lookup *lookup = dynamic->lookup;
    const struct binding side = {lookup, lookup->keys, .count = lookup->keying.count};
    struct buffer what = {0};
    if (binding_describe(&side, batch, record, &what) && buffer_print(&what, batch->error, " has appeared"))
        refuse(dynamic, what.data, batch->error);
    buffer_release(&what);
    return false;
}

static bool is_as_read(const struct lookup *lookup, const struct cell *const *slots, size_t record,
                       const struct row *original)
{
    for (size_t slot = FIRST_ADDED_SLOT; slot < lookup->slot_count; slot++) {
        if (!text_equal(cell_text(slots[slot][record]), row_span(original, slot, 1)))
            return false;
    }
    return true;
}

static struct cell *copy_cells(const struct check *check, struct batch *batch, size_t record)
{
    struct arena *arena = &check->dynamic->lookup->arena;
    size_t count = batch->stream->schema.count;
    struct cell *cells = arena_array(arena, count, sizeof *cells, batch->error);
    for (size_t column = 0; cells && column < count; column++) {
        if (!check->selects[column] && !check->is_kept[column])
            continue;
        const struct cell *read = batch_cells(batch, column);
        if (!read)
            return NULL;
        cells[column] = read[record];
        if (!(cells[column].data = arena_copy(arena, cell_text(read[record]), batch->error)))
            return NULL;
    }
    return cells;
}

static bool check_batch(struct step *step, void *spare, struct batch *batch, struct flow flow)
{
    (void)flow;
    const struct check *check = (const struct check *)step;
    const struct lookup *lookup = check->dynamic->lookup;
    const struct key *keys = intake_sift(lookup, batch) ? keys_read(&lookup->keying, batch) : NULL;
    const struct cell **slots = keys ? batch_array(batch, lookup->slot_count, sizeof(struct cell *)) : NULL;
    for (size_t slot = FIRST_ADDED_SLOT; slots && slot < lookup->slot_count; slot++) {
        if (!(slots[slot] = intake_read_slot(&lookup->slots[slot], batch, spare)))
            return false;
    }
    for (size_t i = 0; slots && i < batch->count; i++) {
        if (batch->records[i].fate != FATE_MAIN || !keys[i].data)
            continue;
        const struct changed_row *changed = changed_rows_find(&check->dynamic->rows, keys[i])->changed;
        if (changed && !changed->original)
            return refuse_key(check->dynamic, batch, i);
        if (!changed || changed->number == NO_CHANGE)
            continue;
        struct sighting *sighting = &check->sightings[changed->number];
        sighting->rows++;
        if (!sighting->cells && is_as_read(lookup, slots, i, changed->original) &&
            !(sighting->cells = copy_cells(check, batch, i)))
            return false;
    }
    return slots != NULL;
}

static void check_stop(struct step *step, void *spare)
{
    (void)step;
    buffer_release(spare);
}

/* A row is known by its key and by what --where looks at; among rows with one key, by all that was read. */
static bool identify(const struct check *check, struct error *error)
{
    const struct lookup *lookup = check->dynamic->lookup;
    for (size_t i = 0; i < check->changes->updated; i++) {
        const struct sighting *sighting = &check->sightings[i];
        if (!sighting->cells)
            return refuse(check->dynamic, "a row to be updated no longer has the values that were read",
                          error);
        if (sighting->rows > 1 && !plan_picks_one(lookup->plan))
            return refuse(check->dynamic, "a key to be updated has gained a row", error);
        for (size_t column = 0; sighting->rows == 1 && column < lookup->source->schema.count; column++)
            sighting->cells[column].data = check->selects[column] ? sighting->cells[column].data : NULL;
        check->changes->rows[i].identity = sighting->cells;
    }
    return true;
}

static bool have_same_columns(const struct schema *a, const struct schema *b)
{
    size_t same = 0;
    while (same < MIN(a->count, b->count) && text_equal(a->columns[same].name, b->columns[same].name))
        same++;
    return same == MAX(a->count, b->count);
}

bool dynamic_check_changes(struct dynamic *dynamic, struct stream *afresh, struct changes *changes,
                           struct error *error)
{
    static const struct step_operations operations = {check_batch, sizeof(struct buffer), check_stop};
    struct lookup *lookup = dynamic->lookup;
    size_t columns = afresh->schema.count;
    struct check check = {{&operations}, dynamic, .changes = changes};
    if (!have_same_columns(&lookup->source->schema, &afresh->schema))
        return refuse(dynamic, "its columns are not the same", error);
    if (!(check.sightings = arena_array(&lookup->arena, changes->updated, sizeof *check.sightings, error)) ||
        !(check.selects = arena_array(&lookup->arena, columns, sizeof(bool), error)) ||
        !(check.is_kept = arena_array(&lookup->arena, columns, sizeof(bool), error)))
        return false;
    for (size_t i = 0; i < lookup->keying.count; i++)
        check.selects[lookup->keys[i].column] = true;
    for (size_t i = 0; i < lookup->plan->filter_count; i++)
        check.selects[lookup->sieves[i].comparand.column] = true;
    for (size_t slot = FIRST_ADDED_SLOT; slot < lookup->slot_count; slot++) {
        if (lookup->slots[slot].source.column != NO_COLUMN)
            check.is_kept[lookup->slots[slot].source.column] = true;
    }

    bool counts = dynamic->feeds.serial && dynamic->inserted;
    struct step *steps[] = {&dynamic->census.step, &check.step};
    struct pipeline pipeline = {afresh, steps + !counts, 1 + counts, columns, .threads = 1};
    struct tally tally;
    if (!pipeline_run(&pipeline, &tally, error))
        return false;
    if (counts && dynamic->census.greatest >= dynamic->first_serial)
        return refuse(dynamic, "numbers that --generate-key gave out have been taken", error);
    return identify(&check, error);
}
