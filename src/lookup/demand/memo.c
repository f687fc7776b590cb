#include "lookup/demand/memo.h"

enum { SEPARATOR = ',', BATCH_ROWS = 4096, BATCH_BYTES = 256 << 10 };

struct memo_row {
    struct memo_row *next;
    char packed[];
};

struct entry {
    struct memo_row *first, *last;
    uint64_t round; /* the last that chose it */
};

static enum supply read_chosen(struct stream *stream, struct batch *batch)
{
    struct memo *memo = (struct memo *)stream;
    const struct entry *entries = BUFFER_ITEMS(&memo->entries, struct entry);
    const struct row **rows = batch_array(batch, BATCH_ROWS, sizeof(struct row *));
    if (!rows)
        return SUPPLY_FAILED;
    size_t count = 0;
    for (size_t bytes = 0; count < BATCH_ROWS && bytes < BATCH_BYTES; count++) {
        while (!memo->next_row && memo->next_chosen < BUFFER_COUNT(&memo->chosen, size_t))
            memo->next_row = entries[BUFFER_ITEMS(&memo->chosen, size_t)[memo->next_chosen++]].first;
        if (!memo->next_row)
            break;
        rows[count] = (const struct row *)memo->next_row->packed;
        bytes += row_bound(rows[count], stream->schema.count);
        memo->next_row = memo->next_row->next;
    }
    if (!count)
        return SUPPLY_END;
    batch->stream = stream;
    for (size_t column = 0; column < stream->schema.count; column++)
        batch->columns[column] = (struct batch_column){NULL, rows, column, SEPARATOR};
    return batch_make_records(batch, count) ? SUPPLY_BATCH : SUPPLY_FAILED;
}

static bool make_room(struct memo *memo, struct error *error)
{
    memo->arena = (struct arena){.region = &memo->region};
    return region_init(&memo->region, memo->budget, error);
}

static void drop_all(struct memo *memo)
{
    text_set_release(&memo->keys);
    buffer_release(&memo->entries);
    buffer_release(&memo->chosen);
    region_release(&memo->region);
}

bool memo_init(struct memo *memo, const struct stream *model, struct budget *budget, struct error *error)
{
    static const struct stream_operations operations = {.read = read_chosen};
    *memo = (struct memo){.budget = budget};
    if (!stream_init_like(&memo->stream, &operations, model, error))
        return false;
    memo->stream.unit = NULL; /* a row's place here says nothing of its place in the table */
    return make_room(memo, error);
}

void memo_release(struct memo *memo)
{
    drop_all(memo);
    schema_release(&memo->stream.schema);
}

size_t memo_size(const struct memo *memo)
{
    return memo->region.used + memo->keys.texts.length + memo->keys.slots.length + memo->entries.length +
           memo->chosen.capacity;
}

bool memo_forget(struct memo *memo, struct error *error)
{
    drop_all(memo);
    memo->row_count = 0;
    memo->epoch++;
    return make_room(memo, error);
}

bool memo_enter(struct memo *memo, struct text key, size_t *number, struct error *error)
{
    return text_set_keep(&memo->keys, key, number, &memo->arena, error) &&
           (*number < BUFFER_COUNT(&memo->entries, struct entry) ||
            buffer_append(&memo->entries, &(struct entry){0}, sizeof(struct entry), error));
}

void memo_begin(struct memo *memo)
{
    memo->round++;
    memo->chosen.length = 0;
}

bool memo_choose(struct memo *memo, size_t number, struct error *error)
{
    struct entry *entry = BUFFER_ITEMS(&memo->entries, struct entry) + number;
    if (entry->round == memo->round)
        return true;
    entry->round = memo->round;
    return buffer_append(&memo->chosen, &number, sizeof number, error);
}

bool memo_add_row(struct memo *memo, size_t number, const struct cell *const *columns, size_t record,
                  struct error *error)
{
    size_t width = memo->stream.schema.count;
    uint64_t length = 0;
    for (size_t column = 0; column < width; column++)
        length += columns[column][record].length;
    struct row_shape shape = row_shape_of(width, length, true);
    struct memo_row *row = arena_take(&memo->arena, sizeof *row + shape.size, error);
    if (!row)
        return false;
    row->next = NULL;
    row_pack((struct row *)row->packed, shape, columns, width, record, SEPARATOR);

    struct entry *entry = BUFFER_ITEMS(&memo->entries, struct entry) + number;
    *(entry->last ? &entry->last->next : &entry->first) = row;
    entry->last = row;
    memo->row_count++;
    return true;
}

struct stream *memo_replay(struct memo *memo)
{
    memo->next_chosen = 0;
    memo->next_row = NULL;
    return &memo->stream;
}
