/*
 * The offset of every sixteenth row of a saved table, so that a row can be found by its line, and a line by
 * its row, without reading the whole block that it is in.
 */
#pragma once

#include "table/seal.h"

/* Writes the marks into the table's region, and gives their offset; 0 on failure. */
uint64_t marks_make(struct table *table, unsigned threads, struct error *error);

struct marks {
    const struct table *table;
    size_t block_count; /* those that were saved */
    const uint64_t *offsets;
    struct seal *seal;
};

/* All of these are false if what they read is damaged. A row that they give has been checked. */
bool marks_row_at(const struct marks *marks, uint64_t rows_before, const struct row **row);
/* Sets NULL if the line gave the table no row. */
bool marks_row_on(const struct marks *marks, uint64_t line, const struct row **row);
bool marks_line_of(const struct marks *marks, const struct row *row, uint64_t *line);
