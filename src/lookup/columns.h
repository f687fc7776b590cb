/* The columns that a lookup gives its records: their names, and their cells once the rows are known. */
#pragma once

#include "lookup/lookup.h"

struct lookup_columns {
    const struct lookup *lookup;
    size_t first;             /* in the schema, of one column for each that is added */
    size_t *replaced;         /* for each: the record's column that it shadows, or NO_COLUMN */
    size_t change;            /* of a dynamic lookup, or NO_COLUMN */
    size_t flag;              /* or NO_COLUMN */
    const struct row *unborn; /* like the miss row it has no values of its own, but it is a match */
};

/* Adds the columns to `schema`. */
bool lookup_columns_init(struct lookup_columns *columns, const struct lookup *lookup, struct schema *schema,
                         struct arena *arena, struct error *error);

/* Each record has one of the table's rows, or the miss row. */
bool lookup_columns_fill(const struct lookup_columns *columns, struct batch *batch,
                         const struct row *const *rows);

/* The width that a value takes in some output. */
struct ruler {
    size_t (*measure)(const void *context, struct text text);
    const void *context;
};

/* Of the values in a slot of a loaded lookup. */
size_t lookup_widest(const struct lookup *lookup, size_t slot, struct ruler ruler);

/* Once the lookup is loaded: gives each column without a width that of its widest value. */
bool lookup_columns_measure(const struct lookup_columns *columns, struct schema *schema, struct ruler ruler,
                            struct error *error);
