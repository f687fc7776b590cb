#include "batch/row.h"

static inline void pack(struct row *row, unsigned shift, bool kinds, const struct cell *const *columns,
                        size_t cells, size_t record, char separator)
{
    size_t size = (size_t)1 << shift;
    char *start = (char *)row;
    char *body = row->rest + ((cells + 1) << shift) + (kinds ? cells : 0);
    char *out = body;
    for (size_t slot = 0; slot < cells; slot++) {
        struct cell cell = columns[slot][record];
        uint32_t bound = (uint32_t)(out - start);
        memcpy(row->rest + (slot << shift), &bound, size);
        if (kinds)
            *(body - 1 - slot) = (char)cell.kind;
        /* Most cells fit two vectors, which is half the stores of copy_padded. */
        lanes first = lanes_load(cell.data), second = lanes_load(cell.data + LANES);
        memcpy(out, &first, LANES);
        memcpy(out + LANES, &second, LANES);
        if (UNLIKELY(cell.length > 2 * LANES))
            memcpy(out, cell.data, cell.length);
        out += cell.length;
        *out++ = separator;
    }
    uint32_t end = (uint32_t)(out - start);
    memcpy(row->rest + (cells << shift), &end, size);
}

void row_pack(struct row *row, struct row_shape shape, const struct cell *const *columns, size_t cells,
              size_t record, char separator)
{
    row->flags = shape.flags;
    /* The usual shape gets a loop of its own from the compiler. */
    if (LIKELY(!shape.flags))
        pack(row, 0, false, columns, cells, record, separator);
    else
        pack(row, shape.flags & ROW_BOUND_SHIFT, shape.flags & ROW_KINDS, columns, cells, record, separator);
}
