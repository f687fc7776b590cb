/* A table's source read once, with every row and column, so that any lookup can be loaded from it. */
#pragma once

#include "lookup/lookup.h"

/* Zeroed, it is empty. Each column is in the slot of its number. */
struct copy {
    const struct stream *model; /* NULL until it is read */
    struct table table;
    size_t *columns;
};

/* A cell that cannot be read is a fault only in a column that one of the lookups uses. */
bool copy_read(struct copy *copy, struct stream *source, const struct lookup *const *lookups,
               size_t lookup_count, const struct load_request *request, struct error *error);
void copy_release(struct copy *copy);

/* Loads a lookup that was created with the copy's model. The request's source is not used. */
bool copy_load(const struct copy *copy, struct lookup *lookup, struct load_request request,
               struct error *error);

/* From now on, the line of a row in a lookup that is loaded from the copy is its number here. */
void copy_number_rows(struct copy *copy);
const struct row *copy_row(const struct copy *copy, uint64_t number);

/* Goes over the rows. Set `copy`, and zero the rest. */
struct copy_cursor {
    const struct copy *copy;
    const struct row *row;
    size_t next_block, left;
};

static inline bool copy_next(struct copy_cursor *cursor)
{
    const struct table *table = &cursor->copy->table;
    if (cursor->left) {
        cursor->left--;
        cursor->row = row_after(cursor->row, table->cells);
        return true;
    }
    if (cursor->next_block == table_block_count(table))
        return false;
    const struct table_block *block = table_block(table, cursor->next_block++);
    cursor->row = table_at(table, block->rows);
    cursor->left = block->count - 1;
    return true;
}
