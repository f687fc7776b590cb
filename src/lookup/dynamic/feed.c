/* Reads what a batch of records offers to the table. None of this depends on earlier records. */
#include "lookup/dynamic/feed.h"

#include "lookup/intake.h"
#include "value/normal.h"
#include "value/write.h"

/*
 * A number or a date keeps the record's spelling if the table would read that as the same value. If not, or
 * if the table's column has a type of its own, it becomes a plain decimal or ISO.
 */
static enum reading respell(const struct feed *feed, bool is_typed, struct cell *cell, struct batch *batch,
                            struct buffer *spare)
{
    struct error *error = batch->error;
    struct value meant, read;
    enum reading reading = comparand_value(&feed->record, *cell, &meant, &batch->arena, error);
    if (reading != READ_OK || feed->table.type == TYPE_IP)
        return reading;
    if (!is_typed &&
        comparand_value(&feed->table, cell_of(cell_text(*cell), CELL_TEXT), &read, &batch->arena, error) ==
            READ_OK &&
        value_compare(feed->table.type, &meant, &read) == 0)
        return READ_OK;

    if (feed->table.type == TYPE_NUMBER) {
        reading = cell_to_number(&feed->record, cell, spare, &batch->arena, error);
        char *point = reading == READ_OK ? memchr(cell->data, '.', cell->length) : NULL;
        if (point && !is_typed && feed->table.spelling.notation.decimal == DECIMAL_COMMA) {
            *point = ',';
            cell->kind = CELL_TEXT;
        }
        return reading;
    }
    spare->length = 0;
    struct moment moment; /* it has been read once, so this cannot fail */
    moment_read(text_trim(cell_text(*cell)), &feed->record.spelling.notation, &moment);
    const char *copy =
        moment_write(&moment, spare, error) ? arena_copy(&batch->arena, buffer_text(spare), error) : NULL;
    if (copy)
        *cell = cell_of((struct text){copy, spare->length}, CELL_DATE);
    return copy ? READ_OK : READ_NO_MEMORY;
}

static const struct cell *read_feed(const struct feed *feed, const struct lookup *lookup, struct batch *batch,
                                    const struct row *const *rows, struct buffer *spare)
{
    const struct cell *read = comparand_cells(&feed->record, batch);
    bool is_typed = lookup->source->schema.columns[feed->table.column].type == feed->table.type;
    if (!read || type_is_textual(feed->table.type))
        return read;
    struct cell *cells = batch_array(batch, batch->count, sizeof *cells);
    for (size_t i = 0; cells && i < batch->count; i++) {
        cells[i] = read[i];
        bool may_be_kept =
            rows[i] ? feed->kind == FEED_VALUE && lookup->plan->updates : lookup->plan->inserts;
        if (!may_be_kept || !read[i].length || batch->records[i].fate != FATE_MAIN)
            continue;
        enum reading reading = respell(feed, is_typed, &cells[i], batch, spare);
        if (reading == READ_EMPTY)
            cells[i] = cell_empty(CELL_NULL);
        else if (reading != READ_OK && !comparand_refuse(&feed->record, batch, i, read[i], reading))
            return NULL;
    }
    return cells;
}

const struct cell **feeds_read(const struct feeds *feeds, const struct lookup *lookup, struct batch *batch,
                               const struct row *const *rows, struct buffer *spare)
{
    const struct cell **offers =
        arena_array(&batch->arena, feeds->cell_count, sizeof(struct cell *), batch->error);
    for (const struct feed *feed = feeds->items; offers && feed < feeds->items + feeds->count; feed++) {
        if (feed->kind != FEED_SERIAL &&
            !(offers[feed->slot] = feed->kind == FEED_LITERAL
                                       ? cells_repeat(cell_of(feed->literal, CELL_TEXT), batch)
                                       : read_feed(feed, lookup, batch, rows, spare)))
            return NULL;
    }
    /* A column may be added twice, or as a number. */
    for (size_t slot = FIRST_ADDED_SLOT; offers && slot < lookup->slot_count; slot++) {
        const struct feed *feed = feeds->of_cell[slot];
        if (!feed || feed->slot == slot || !(offers[slot] = offers[feed->slot]) ||
            !lookup->slots[slot].as_number)
            continue;
        struct comparand spelt =
            type_is_textual(feed->table.type) && feed->kind != FEED_LITERAL ? feed->record : feed->table;
        spelt.type = TYPE_NUMBER;
        if (!(offers[slot] = cells_to_numbers(&spelt, offers[slot], batch, spare)))
            return NULL;
    }
    return offers;
}

enum reading feed_compare(const struct feed *feed, struct cell held, struct cell offered, struct batch *batch,
                          bool *differs)
{
    *differs = true;
    if (feed->table.type == TYPE_TEXT && text_is_plain_key(cell_text(held)) &&
        text_is_plain_key(cell_text(offered)))
        return READ_OK;
    struct text old, new;
    enum reading offer = comparand_key(&feed->table, offered, &new, &batch->arena, batch->error);
    if (offer == READ_NO_MEMORY)
        return offer;
    if (offer == READ_EMPTY && (feed->keeps_if_empty || offered.kept)) {
        *differs = false;
        return READ_OK;
    }
    enum reading reading = comparand_key(&feed->table, held, &old, &batch->arena, batch->error);
    *differs = reading != offer || (reading != READ_EMPTY && (reading != READ_OK || !text_equal(old, new)));
    /* A cell that is no value at all is mended by the record's; one that could be two values is not. */
    return reading == READ_EMPTY || reading == READ_MALFORMED ? READ_OK : reading;
}

static const struct feed *feed_of_column(const struct feeds *feeds, size_t column)
{
    for (const struct feed *feed = feeds->items; feed < feeds->items + feeds->count; feed++) {
        if (feed->table.column == column)
            return feed;
    }
    return NULL;
}

bool feeds_check_visible(const struct feeds *feeds, const struct lookup *lookup, const struct cell *cells,
                         struct batch *batch, size_t record)
{
    for (const struct sieve *sieve = lookup->sieves; sieve < lookup->sieves + lookup->plan->filter_count;
         sieve++) {
        const struct feed *feed = feed_of_column(feeds, sieve->comparand.column);
        if (feed && feed->kind == FEED_LITERAL && feed->literal.data == sieve->literal.data)
            continue;
        struct cell cell = feed ? cells[feed->slot] : cell_empty(CELL_NULL);
        bool passed;
        enum reading reading = sieve_test(sieve, cell, batch, &passed);
        if (reading == READ_NO_MEMORY)
            return false;
        if (reading <= READ_EMPTY && passed)
            continue;
        fail(batch->error, "its new row would have %s in the column %s, and so be hidden by --where",
             quoted(cell_text(cell)).text, quoted(sieve->comparand.name).text);
        error_hint(batch->error,
                   "feed that column a value that passes, with --set, or leave out the --where");
        batch_fail(batch, record, NULL);
        return false;
    }
    return true;
}
