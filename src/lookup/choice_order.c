/* Which of two rows the policy prefers: by the sort keys, then any tiebreaks, then table order. */
#include "lookup/choice.h"

#include <stdlib.h>

/* Heads that no value has. */
enum { HEAD_UNREAD = 0, HEAD_EMPTY = 1 };

enum { FEW_ROWS = 16 };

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

/* Loading has checked the sort keys' values, and a tiebreak's cannot be wrong. */
static const struct value *cached_value(struct chooser *chooser, size_t row, size_t index,
                                        const struct comparand *comparand, size_t slot)
{
    struct value *value = (struct value *)chooser->values.data + row * value_count(chooser->lookup) + index;
    if (value->head == HEAD_UNREAD) {
        enum reading reading = comparand_value(comparand, row_cell(chooser->rows[row], slot), value,
                                               &chooser->scratch, chooser->error);
        value->head = reading == READ_OK ? value->head : HEAD_EMPTY;
        chooser->failed |= reading == READ_NO_MEMORY;
    }
    return value;
}

static const struct value *sort_value(struct chooser *chooser, size_t row, size_t key)
{
    const struct sort_key *sort_key = &chooser->lookup->sort_keys[key];
    return cached_value(chooser, row, key, &sort_key->comparand, sort_key->slot);
}

/* A tiebreak goes by each cell's own kind, so it needs no look at other rows, and no value can spoil it. */
static enum type tiebreak_type(struct cell cell)
{
    return cell.kind == CELL_NUMBER ? TYPE_NUMBER : cell.kind == CELL_DATE ? TYPE_DATE : TYPE_TEXT;
}

static const struct value *tiebreak_value(struct chooser *chooser, size_t row, size_t column,
                                          struct cell cell)
{
    const struct comparand by_kind = {.type = tiebreak_type(cell)};
    return cached_value(chooser, row, chooser->lookup->sort_key_count + column, &by_kind,
                        FIRST_ADDED_SLOT + column);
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

static bool prefers_greater(const struct lookup *lookup, size_t key)
{
    const enum multiple multiple = lookup->plan->multiple;
    return lookup->sort_keys[key].descending != (multiple == MULTIPLE_LAST || multiple == MULTIPLE_MAX);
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
            return (order > 0) == prefers_greater(lookup, key);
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

/* Sorts by the heads of the first key, and compares only the rows that share one. */
static uint64_t *rank_afresh(struct chooser *chooser, size_t count)
{
    const struct lookup *lookup = chooser->lookup;
    struct pair *pairs =
        slab_reuse(&chooser->order, lookup->table.region.budget, 2 * count * sizeof *pairs, chooser->error);
    if (!pairs)
        return NULL;
    for (size_t i = 0; i < count; i++) {
        const uint64_t head = lookup->sort_key_count ? sort_value(chooser, i, 0)->head : HEAD_EMPTY;
        pairs[i] = (struct pair){head == HEAD_EMPTY           ? UINT64_MAX
                                 : prefers_greater(lookup, 0) ? ~head
                                                              : head,
                                 i};
    }
    const struct pair *sorted = pairs_sort(pairs, pairs + count, count);
    uint64_t *order = (uint64_t *)(sorted == pairs ? pairs + count : pairs);
    for (size_t first = 0, after; first < count; first = after) {
        after = pairs_run_end(sorted, first, count);
        for (size_t i = first; i < after; i++)
            order[i] = sorted[i].payload;
        qsort_r(order + first, after - first, sizeof *order, compare_preferred, chooser);
    }
    return order;
}

uint64_t *chooser_rank(struct chooser *chooser, size_t count)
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
    return sorted ? order : rank_afresh(chooser, count);
}

uint64_t *chooser_sort(struct chooser *chooser, size_t count)
{
    uint64_t *order = chooser_rank(chooser, count);
    for (size_t i = 0; order && i < count; i++)
        order[i] = table_offset(&chooser->lookup->table, chooser->rows[order[i]]);
    return order;
}
