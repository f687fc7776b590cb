#include "lookup/expansion.h"

/* A portion ends at either size, however many rows one record matches. */
enum { PORTION_RECORDS = 32 << 10, PORTION_BYTES = 2 << 20 };

struct listing {
    uint32_t *origins;
    const struct row **rows;
    size_t count;
    size_t bytes;
};

static bool has_room(const struct listing *listing)
{
    return listing->count < PORTION_RECORDS && listing->bytes < PORTION_BYTES;
}

static void list(struct listing *listing, const struct expansion *expansion, const struct row *row,
                 size_t size)
{
    listing->origins[listing->count] = (uint32_t)expansion->record;
    listing->rows[listing->count++] = row;
    listing->bytes += expansion->walker->batch->records[expansion->record].size + size + 32;
}

/* A set that a walk made would die with the portion, so one that goes on into the next moves to the batch. */
static bool keep_set(const struct table *table, const struct row **set, struct batch *batch)
{
    if (table_offset(table, *set) < table->region.reserved)
        return true;
    struct text bytes = {(const char *)*set, row_bound(*set, 2)};
    return (*set = (const struct row *)arena_copy(&batch->arena, bytes, batch->error)) != NULL;
}

static bool list_set(struct listing *listing, struct expansion *expansion, const struct row **set)
{
    const struct table *table = &expansion->walker->matcher->binding->lookup->table;
    size_t taken = expansion->taken, size = answer_size(*set);
    for (; taken < size && has_room(listing); taken++)
        list(listing, expansion, answer_row(table, *set, taken), answer_row_size(*set, taken));
    bool is_new = !expansion->taken;
    expansion->taken = taken < size ? taken : 0;
    return !expansion->taken || !is_new || keep_set(table, set, expansion->walker->batch);
}

static bool list_records(struct listing *listing, struct expansion *expansion)
{
    struct walker *walker = expansion->walker;
    const struct batch *batch = walker->batch;
    const struct row **answers = walker->matcher->answers;
    const size_t slots = FIRST_ADDED_SLOT + walker->matcher->binding->lookup->added_count;
    while (!expansion_is_over(expansion) && has_room(listing)) {
        size_t record = expansion->record;
        row_prefetch(answers[MIN(record + ROWS_AHEAD, batch->count - 1)]);
        if (!walker_resolve(walker, record, &expansion->portion->arena))
            return false;
        if (expansion_is_over(expansion))
            break;
        const struct row *row = batch->records[record].fate == FATE_MAIN ? answers[record] : NULL;
        if (!row || row_role(row) != ROLE_SET)
            list(listing, expansion, row, row && row_role(row) == ROLE_CELLS ? row_bound(row, slots) : 0);
        else if (!list_set(listing, expansion, &answers[record]))
            return false;
        expansion->record += !expansion->taken;
    }
    return true;
}

const struct row **expansion_next(struct expansion *expansion)
{
    struct batch *batch = expansion->walker->batch, *portion = expansion->portion;
    portion->width = batch->width;
    portion->takes_bad_rows = batch->takes_bad_rows;
    portion->error = batch->error;
    struct listing listing = {0};
    if (!batch_reset(portion) ||
        !(listing.origins = batch_array(portion, PORTION_RECORDS, sizeof *listing.origins)) ||
        !(listing.rows = batch_array(portion, PORTION_RECORDS, sizeof(struct row *))) ||
        !list_records(&listing, expansion) || !batch_derive(portion, batch, listing.origins, listing.count))
        return NULL;

    /* Only a chunk's first portion is rendered before its turn, so aim at chunks that make just one. */
    expansion->bytes += listing.bytes;
    batch->next_size = 1 + batch->bytes.length * (PORTION_BYTES / 4) / MAX(expansion->bytes, 1);
    return listing.rows;
}
