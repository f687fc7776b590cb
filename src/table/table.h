/*
 * A table in memory: packed rows in blocks, one block for each chunk of its source.
 *
 * Everything that a lookup needs lives in the table's one region, and refers to the rest by offset. Rows lie
 * in their source's order, so of two rows the one at the lower address came first. No row is at offset 0.
 */
#pragma once

#include "base/region.h"
#include "pipeline/pipeline.h"

struct table_block {
    uint64_t rows; /* the offset of the first */
    uint64_t count;
    uint64_t first_line;
    uint64_t lines; /* the offset of each row's distance from `first_line`, or 0 if those are 0, 1, 2... */
    uint64_t rows_before;
};

struct table {
    struct region region;
    struct buffer blocks;
    size_t cells; /* in each row */
    char separator;
    uint64_t row_count;
};

bool table_init(struct table *table, size_t cells, char separator, struct error *error);
/* Does nothing to a zeroed table. */
void table_release(struct table *table);

static inline void *table_at(const struct table *table, uint64_t offset)
{
    return table->region.base + offset;
}

static inline uint64_t table_offset(const struct table *table, const void *place)
{
    return (uint64_t)((const char *)place - table->region.base);
}

static inline size_t table_block_count(const struct table *table)
{
    return BUFFER_COUNT(&table->blocks, struct table_block);
}

static inline const struct table_block *table_block(const struct table *table, size_t index)
{
    return BUFFER_ITEMS(&table->blocks, struct table_block) + index;
}

/* Some of a batch's records, on their way into a table. */
struct table_rows {
    const struct cell *const *columns; /* one for each cell of a row */
    const uint32_t *records;
    size_t count;
    size_t first_written, written; /* the cells that ROW_SPECIAL speaks of */
};

/* Adds a block, and gives its rows, in the batch's arena. This takes the chunk's turn, and ends it. */
struct row **table_append(struct table *table, const struct table_rows *rows, struct batch *batch,
                          struct flow flow);

/* Where one of the blocks' rows was in the source. */
uint64_t table_line(const struct table *table, const struct row *row);

/*
 * The table's rows again, as the records of a stream like `model`, whose column `columns[slot]` is in each
 * slot. The other columns must not be asked for. All three outlive the stream.
 */
struct stream *table_stream(const struct table *table, const struct stream *model, const size_t *columns,
                            struct error *error);
