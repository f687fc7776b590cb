/* A row held in memory as bytes that are equal exactly when the rows are. No part of the store's format. */
#pragma once

#include "batch/batch.h"
#include "store/varint.h"

static inline char *packed_put(char *at, struct cell cell)
{
    *at = (char)cell.kind;
    return mempcpy(varint_put(at + 1, cell.length), cell.data, cell.length);
}

static inline bool packed_append(struct buffer *row, struct cell cell, struct error *error)
{
    char *start = buffer_reserve(row, 1 + LONGEST_VARINT + cell.length, error);
    if (start)
        row->length += (size_t)(packed_put(start, cell) - start);
    return start != NULL;
}

/* Cell `record` of each of `width` columns, in the batch's arena. Without data if memory runs out. */
static inline struct text packed_record(const struct cell *const *columns, size_t width, size_t record,
                                        struct batch *batch)
{
    size_t most = 0;
    for (size_t column = 0; column < width; column++)
        most += 1 + LONGEST_VARINT + columns[column][record].length;
    char *start = arena_take(&batch->arena, most, batch->error), *end = start;
    for (size_t column = 0; start && column < width; column++)
        end = packed_put(end, columns[column][record]);
    return (struct text){start, start ? (size_t)(end - start) : 0};
}

static inline bool packed_append_cells(struct buffer *row, const struct cell *cells, size_t width,
                                       struct error *error)
{
    bool ok = true;
    for (size_t column = 0; ok && column < width; column++)
        ok = packed_append(row, cells[column], error);
    return ok;
}

/* Consumes the next cell. */
static inline struct cell packed_take(struct text *rest)
{
    enum cell_kind kind = (uint8_t)rest->data[0];
    struct text text = TEXT("");
    *rest = text_after(*rest, 1);
    varint_take_text(rest, &text);
    return cell_of(text, kind);
}
