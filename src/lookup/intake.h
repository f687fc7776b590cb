/* The pass that reads a table's source into rows. */
#pragma once

#include "lookup/lookup.h"

struct intake {
    struct lookup *lookup;
    struct table *table;
    const struct slot *slots; /* one for each cell of the table's rows */
    bool with_keys;           /* if so, they take the place of slot 0, and rows without one are left out */
    struct index_builder *builder;   /* or NULL */
    const struct key_filter *wanted; /* or NULL */
    struct buffer *lines; /* if set, gets the line of every record, kept or not; then there is one thread */
};

/* Keeps the rows that pass the sieves that are settled, and sets the lookup's `rows_kept`. */
bool intake_run(const struct intake *intake, struct stream *source, const struct load_request *request,
                struct tally *tally, struct error *error);

/* Drops the records that do not pass the sieves that are settled. */
bool intake_sift(const struct lookup *lookup, struct batch *batch);

/* These three give a cell for each record, or NULL if memory runs out. A bad number refuses its record. */
const struct cell *intake_read_slot(const struct slot *slot, struct batch *batch, struct buffer *spare);
const struct cell *cells_repeat(struct cell cell, struct batch *batch);
const struct cell *cells_to_numbers(const struct comparand *comparand, const struct cell *read,
                                    struct batch *batch, struct buffer *spare);

/* Rewrites a cell as CELL_NUMBER, or as CELL_NULL if it is empty. `spare` is scratch. */
enum reading cell_to_number(const struct comparand *comparand, struct cell *cell, struct buffer *spare,
                            struct arena *arena, struct error *error);
