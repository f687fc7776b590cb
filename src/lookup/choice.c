#include "lookup/choice.h"

#include "format/json/text.h"

#include <stdlib.h>

/* Heads that no value has. */
enum { HEAD_UNREAD = 0, HEAD_EMPTY = 1 };

enum { FEW_ROWS = 16 };

void chooser_release(struct chooser *chooser)
{
    slab_release(&chooser->values);
    slab_release(&chooser->order);
    buffer_release(&chooser->cells);
    buffer_release(&chooser->text);
    text_set_release(&chooser->seen);
    arena_release(&chooser->scratch);
}

static struct row *make_row(struct chooser *chooser, const struct cell *cells, size_t count)
{
    const struct cell **columns =
        arena_take(&chooser->scratch, count * sizeof(struct cell *), chooser->error);
    if (!columns)
        return NULL;
    uint64_t length = 0;
    bool kinds = false;
    for (size_t slot = 0; slot < count; slot++) {
        columns[slot] = &cells[slot];
        length += cells[slot].length;
        kinds |= cells[slot].kind != CELL_TEXT;
    }
    struct row_shape shape = row_shape_of(count, length, kinds);
    struct row *row = chooser->arena ? arena_take(chooser->arena, shape.size, chooser->error)
                                     : region_take(&chooser->cursor, shape.size, chooser->error);
    if (row)
        row_pack(row, shape, columns, count, 0, chooser->lookup->table.separator);
    chooser->bytes_made += shape.size;
    return row;
}

static bool check_size(const struct chooser *chooser, size_t size)
{
    return size <= UINT32_MAX / 2 ||
           fail(chooser->error, "the rows that match one key come to more than 2 GiB");
}

const struct row *chooser_make(struct chooser *chooser, enum role role, const struct row *model,
                               struct text payload)
{
    struct cell cells[] = {row_cell(model, KEY_SLOT), cell_of(payload, CELL_TEXT)};
    struct row *row = check_size(chooser, payload.length) ? make_row(chooser, cells, COUNT_OF(cells)) : NULL;
    if (row)
        row->flags |= (uint8_t)(role << ROW_ROLE_SHIFT);
    return row;
}

const struct row *chooser_make_cells(struct chooser *chooser, const struct cell *cells)
{
    const struct lookup *lookup = chooser->lookup;
    struct row *row = make_row(chooser, cells, FIRST_ADDED_SLOT + lookup->added_count);
    if (row)
        row_mark_special(row, FIRST_ADDED_SLOT, lookup->added_count, lookup->table.separator);
    return row;
}

/* For each row: its sort keys, then its tiebreaks. */
static size_t value_count(const struct lookup *lookup)
{
    return lookup->sort_key_count + lookup_tiebreak_count(lookup);
}

bool chooser_consider(struct chooser *chooser, const struct row *const *rows, size_t count)
{
    size_t size = count * value_count(chooser->lookup) * sizeof(struct value);
    void *values = slab_reuse(&chooser->values, chooser->lookup->table.region.budget, size, chooser->error);
    if (!values)
        return false;
    memset(values, HEAD_UNREAD, size);
    arena_reset(&chooser->scratch);
    chooser->rows = rows;
    return true;
}

/* Loading has checked that every value can be read. */
static const struct value *sort_value(struct chooser *chooser, size_t row, size_t key)
{
    const struct lookup *lookup = chooser->lookup;
    struct value *value = (struct value *)chooser->values.data + row * value_count(lookup) + key;
    if (value->head == HEAD_UNREAD) {
        const struct sort_key *sort_key = &lookup->sort_keys[key];
        enum reading reading =
            comparand_value(&sort_key->comparand, row_cell(chooser->rows[row], sort_key->slot), value,
                            &chooser->scratch, chooser->error);
        value->head = reading == READ_OK ? value->head : HEAD_EMPTY;
        chooser->failed |= reading == READ_NO_MEMORY;
    }
    return value;
}

/* A tiebreak goes by each cell's own kind, so it needs no look at other rows, and no value can spoil it. */
static enum type tiebreak_type(struct cell cell)
{
    return cell.kind == CELL_NUMBER ? TYPE_NUMBER : cell.kind == CELL_DATE ? TYPE_DATE : TYPE_TEXT;
}

static const struct value *tiebreak_value(struct chooser *chooser, size_t row, size_t column,
                                          struct cell cell)
{
    static const struct notation plain = {.decimal = DECIMAL_POINT};
    const struct lookup *lookup = chooser->lookup;
    struct value *value = BUFFER_ITEMS(&chooser->values, struct value) + row * value_count(lookup) +
                          lookup->sort_key_count + column;
    if (value->head == HEAD_UNREAD) {
        enum reading reading = value_read(tiebreak_type(cell), cell_text(cell), &plain, value,
                                          &chooser->scratch, chooser->error);
        value->head = reading == READ_OK ? value->head : HEAD_EMPTY;
        chooser->failed |= reading == READ_NO_MEMORY;
    }
    return value;
}

/* Negative if `a` is preferred, and 0 only if the two would be written alike. */
static int break_tie(struct chooser *chooser, size_t a, size_t b)
{
    int sign = chooser->lookup->plan->multiple == MULTIPLE_LAST ? -1 : 1, by_bytes = 0;
    for (size_t column = 0; column < lookup_tiebreak_count(chooser->lookup); column++) {
        struct cell left = row_cell(chooser->rows[a], FIRST_ADDED_SLOT + column);
        struct cell right = row_cell(chooser->rows[b], FIRST_ADDED_SLOT + column);
        int spelling = text_compare(cell_text(left), cell_text(right));
        spelling = spelling ? spelling : left.kind - right.kind;
        if (!spelling)
            continue;
        by_bytes = by_bytes ? by_bytes : spelling;
        const struct value *first = tiebreak_value(chooser, a, column, left);
        const struct value *second = tiebreak_value(chooser, b, column, right);
        if ((first->head == HEAD_EMPTY) != (second->head == HEAD_EMPTY))
            return first->head == HEAD_EMPTY ? 1 : -1;
        enum type type = tiebreak_type(left), other = tiebreak_type(right);
        int order = first->head == HEAD_EMPTY ? 0
                    : type == other           ? value_compare(type, first, second)
                    : type > other            ? -1
                                              : 1;
        if (order)
            return order < 0 ? -sign : sign;
    }
    return by_bytes < 0 ? -sign : by_bytes ? sign : 0;
}

bool chooser_prefers(struct chooser *chooser, size_t a, size_t b)
{
    const struct lookup *lookup = chooser->lookup;
    enum multiple multiple = lookup->plan->multiple;
    for (size_t key = 0; key < lookup->sort_key_count; key++) {
        const struct sort_key *sort_key = &lookup->sort_keys[key];
        const struct value *first = sort_value(chooser, a, key), *second = sort_value(chooser, b, key);
        if (first->head == HEAD_EMPTY || second->head == HEAD_EMPTY) {
            if (first->head != second->head)
                return second->head == HEAD_EMPTY;
            continue;
        }
        int order = value_compare(sort_key->comparand.type, first, second);
        if (order)
            return (order > 0) ==
                   (sort_key->descending != (multiple == MULTIPLE_LAST || multiple == MULTIPLE_MAX));
    }
    int tie = break_tie(chooser, a, b);
    if (tie)
        return tie < 0;
    return multiple == MULTIPLE_LAST ? chooser->rows[a] > chooser->rows[b]
                                     : chooser->rows[a] < chooser->rows[b];
}

static int compare_preferred(const void *a, const void *b, void *chooser)
{
    return chooser_prefers(chooser, *(const uint64_t *)a, *(const uint64_t *)b) ? -1 : 1;
}

/* Leaves the rows' offsets in `order`, the preferred first. */
static uint64_t *sort_rows(struct chooser *chooser, size_t count)
{
    uint64_t *order = slab_reuse(&chooser->order, chooser->lookup->table.region.budget, count * sizeof *order,
                                 chooser->error);
    if (!order)
        return NULL;
    bool sorted = true;
    for (size_t i = 0; i < count; i++) {
        size_t place = i;
        for (; i < FEW_ROWS && place && chooser_prefers(chooser, i, order[place - 1]); place--)
            order[place] = order[place - 1];
        order[place] = i;
        sorted = sorted && (i < FEW_ROWS || chooser_prefers(chooser, order[i - 1], i));
    }
    if (!sorted)
        qsort_r(order, count, sizeof *order, compare_preferred, chooser);
    for (size_t i = 0; i < count; i++)
        order[i] = table_offset(&chooser->lookup->table, chooser->rows[order[i]]);
    return order;
}

size_t rows_find_difference(const struct lookup *lookup, const struct row *a, const struct row *b)
{
    size_t count = lookup->added_count, column = 0;
    /* Without separators inside the cells, equal spans mean equal cells. */
    if (count && !(a->flags & ROW_SPECIAL) &&
        text_equal(row_span(a, FIRST_ADDED_SLOT, count), row_span(b, FIRST_ADDED_SLOT, count)))
        return count;
    while (column < count &&
           text_equal(row_span(a, FIRST_ADDED_SLOT + column, 1), row_span(b, FIRST_ADDED_SLOT + column, 1)))
        column++;
    return column;
}

static const struct row *make_set(struct chooser *chooser, uint64_t *order, size_t count)
{
    const struct lookup *lookup = chooser->lookup;
    for (size_t i = 0; i < count; i++) {
        uint64_t lines =
            row_bound(table_at(&lookup->table, order[i]), FIRST_ADDED_SLOT + lookup->added_count) / 64;
        order[i] |= MIN(lines, UINT64_MAX >> REGION_OFFSET_BITS) << REGION_OFFSET_BITS;
    }
    return chooser_make(chooser, ROLE_SET, chooser->rows[0],
                        (struct text){(const char *)order, count * sizeof *order});
}

/* The first row if all agree; else a conflict between it and the first that does not. */
static const struct row *require_agreement(struct chooser *chooser, const struct row *first, size_t count)
{
    const struct lookup *lookup = chooser->lookup;
    const struct row *dissenter = NULL;
    for (size_t i = 0; i < count; i++) {
        const struct row *row = chooser->rows[i];
        if (row != first && (!dissenter || row < dissenter) &&
            rows_find_difference(lookup, first, row) < lookup->added_count)
            dissenter = row;
    }
    if (!dissenter && !lookup->keeps_twins)
        return first;
    if (!dissenter) {
        uint64_t *order = sort_rows(chooser, count);
        return order ? make_set(chooser, order, count) : NULL;
    }
    uint64_t offsets[2 + PADDING / sizeof(uint64_t)] = {table_offset(&lookup->table, first),
                                                        table_offset(&lookup->table, dissenter)};
    return chooser_make(chooser, ROLE_CONFLICT, first,
                        (struct text){(const char *)offsets, 2 * sizeof *offsets});
}

/* Appends one column's distinct values to the chooser's text. */
static bool join_values(struct chooser *chooser, const uint64_t *order, size_t count, size_t slot,
                        struct text separator)
{
    const struct lookup *lookup = chooser->lookup;
    struct buffer *text = &chooser->text;
    bool as_array = lookup->wishes.keeps_arrays;
    if (as_array && !buffer_append_text(text, TEXT("["), chooser->error))
        return false;
    text_set_clear(&chooser->seen);
    for (size_t i = 0; i < count; i++) {
        struct cell cell = row_cell(table_at(&lookup->table, order[i]), slot);
        size_t known = text_set_count(&chooser->seen), number = NOT_IN_SET;
        if (cell.length && !text_set_add(&chooser->seen, cell_text(cell), &number, chooser->error))
            return false;
        if (number != known)
            continue;
        if (known && !buffer_append_text(text, as_array ? TEXT(",") : separator, chooser->error))
            return false;
        if (as_array ? !json_write_value(text, cell, chooser->error)
                     : !buffer_append_text(text, cell_text(cell), chooser->error))
            return false;
    }
    return !as_array || buffer_append_text(text, TEXT("]"), chooser->error);
}

static const struct row *make_list(struct chooser *chooser, const uint64_t *order, size_t count)
{
    const struct lookup *lookup = chooser->lookup;
    size_t slots = FIRST_ADDED_SLOT + lookup->added_count;
    struct cell *cells = buffer_reuse(&chooser->cells, slots * sizeof *cells, chooser->error);
    if (!cells || !buffer_reuse(&chooser->text, 0, chooser->error))
        return NULL;
    for (size_t slot = FIRST_ADDED_SLOT; slot < slots; slot++) {
        size_t start = chooser->text.length;
        if (!join_values(chooser, order, count, slot, lookup->plan->list_separator) ||
            !check_size(chooser, chooser->text.length))
            return NULL;
        cells[slot] = cell_of(text_after(buffer_text(&chooser->text), start),
                              lookup->wishes.keeps_arrays ? CELL_JSON : CELL_TEXT);
    }
    /* The text may have moved as it grew. */
    cells[KEY_SLOT] = row_cell(chooser->rows[0], KEY_SLOT);
    for (size_t slot = FIRST_ADDED_SLOT, start = 0; slot < slots; start += cells[slot++].length)
        cells[slot].data = chooser->text.data + start;
    return chooser_make_cells(chooser, cells);
}

const struct row *choose(struct chooser *chooser, const struct row *const *rows, size_t count)
{
    const struct lookup *lookup = chooser->lookup;
    enum multiple multiple = lookup->plan->multiple;
    if (count == 1 && !lookup_rewrites_lone_rows(lookup))
        return rows[0];
    if (!chooser_consider(chooser, rows, count))
        return NULL;

    if (multiple == MULTIPLE_ALL || multiple == MULTIPLE_LIST) {
        uint64_t *order = sort_rows(chooser, count);
        if (!order || chooser->failed)
            return NULL;
        return multiple == MULTIPLE_LIST ? make_list(chooser, order, count) : make_set(chooser, order, count);
    }
    size_t best = 0;
    for (size_t i = 1; i < count; i++)
        best = chooser_prefers(chooser, i, best) ? i : best;
    if (chooser->failed)
        return NULL;
    return multiple == MULTIPLE_ERROR ? require_agreement(chooser, rows[best], count) : rows[best];
}
