/* What a run has done to its table, in the form that every kind of source can save. */
#pragma once

#include "batch/cell.h"

struct row_change {
    uint64_t line; /* where the row was read; 0 for a new one */
    /* One for each of the changes' columns. Where `data` is NULL, the row keeps what it has. */
    struct cell *cells;
    /* For a database's row: its cells, by the table's columns. Where `data` is NULL, it is not looked at. */
    const struct cell *identity;
};

struct changes {
    const size_t *columns; /* of the table */
    size_t column_count;
    struct row_change *rows; /* the updated ones in table order, then the new ones as they came */
    size_t updated;
    size_t count;
};
