/* A row held in memory as bytes that are equal exactly when the rows are. No part of the store's format. */
#pragma once

#include "batch/cell.h"
#include "store/varint.h"

/* It may write into the padding. */
static inline char *packed_put(char *at, struct cell cell)
{
    *at = (char)cell.kind;
    return copy_padded(varint_put(at + 1, cell.length), cell.data, cell.length);
}

static inline bool packed_append(struct buffer *row, struct cell cell, struct error *error)
{
    char *start = buffer_reserve(row, 1 + LONGEST_VARINT + cell.length, error);
    if (start)
        row->length += (size_t)(packed_put(start, cell) - start);
    return start != NULL;
}

/* Enough for cell `record` of each of `width` columns. */
static inline size_t packed_room(const struct cell *const *columns, size_t width, size_t record)
{
    size_t room = 0;
    for (size_t column = 0; column < width; column++)
        room += 1 + varint_room(columns[column][record].length) + columns[column][record].length;
    return room;
}

static inline struct text packed_put_record(char *start, const struct cell *const *columns, size_t width,
                                            size_t record)
{
    char *end = start;
    for (size_t column = 0; column < width; column++)
        end = packed_put(end, columns[column][record]);
    return text_between(start, end);
}

/* Replaces what the buffer holds. */
static inline bool packed_fill(struct buffer *row, const struct cell *const *columns, size_t width,
                               size_t record, struct error *error)
{
    char *start = buffer_reuse(row, packed_room(columns, width, record), error);
    row->length = start ? packed_put_record(start, columns, width, record).length : 0;
    return start != NULL;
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
