#include "table/marks.h"

#include "base/thread.h"

enum { ROWS_PER_MARK = 16 };

struct marking {
    const struct table *table;
    uint64_t *offsets;
};

static bool mark_block(void *context, unsigned worker, size_t index, struct error *error)
{
    (void)worker, (void)error;
    const struct marking *marking = context;
    const struct table *table = marking->table;
    const struct table_block *block = table_block(table, index);
    const struct row *row = table_at(table, block->rows);
    for (uint64_t at = block->rows_before; at < block->rows_before + block->count; at++) {
        if (at % ROWS_PER_MARK == 0)
            marking->offsets[at / ROWS_PER_MARK] = table_offset(table, row);
        row = row_after(row, table->cells);
    }
    return true;
}

uint64_t marks_make(struct table *table, unsigned threads, struct error *error)
{
    size_t size = (table->row_count / ROWS_PER_MARK + 1) * sizeof(uint64_t);
    struct marking marking = {table, region_claim(&table->region, size, error)};
    bool ok = marking.offsets && parallel_for(threads, table_block_count(table), mark_block, &marking, error);
    return ok ? table_offset(table, marking.offsets) : 0;
}

/* The last block that starts at or before a line, or a count of rows; or else the first. */
static const struct table_block *find_block(const struct marks *marks, bool by_line, uint64_t wanted)
{
    const struct table_block *block = table_block(marks->table, 0);
    for (size_t count = marks->block_count; count > 1; count -= count / 2) {
        const struct table_block *middle = block + count / 2;
        block = (by_line ? middle->first_line : middle->rows_before) <= wanted ? middle : block;
    }
    return block;
}

static bool row_in_block(const struct marks *marks, const struct table_block *block, uint64_t rows_before,
                         const struct row **row)
{
    const struct table *table = marks->table;
    const uint64_t *mark = &marks->offsets[rows_before / ROWS_PER_MARK];
    if (!seal_check(marks->seal, mark, sizeof *mark))
        return false;
    *row = table_at(table, MAX(*mark, block->rows));
    uint64_t steps = MIN(rows_before % ROWS_PER_MARK, rows_before - block->rows_before);
    for (; seal_check_row(marks->seal, *row, table->cells); steps--) {
        if (!steps)
            return true;
        *row = row_after(*row, table->cells);
    }
    return false;
}

static bool line_in_block(const struct marks *marks, const struct table_block *block, uint64_t index,
                          uint64_t *line)
{
    const uint32_t *distance = (const uint32_t *)table_at(marks->table, block->lines) + index;
    if (block->lines && !seal_check(marks->seal, distance, sizeof *distance))
        return false;
    *line = block->first_line + (block->lines ? *distance : index);
    return true;
}

bool marks_row_at(const struct marks *marks, uint64_t rows_before, const struct row **row)
{
    return row_in_block(marks, find_block(marks, false, rows_before), rows_before, row);
}

bool marks_row_on(const struct marks *marks, uint64_t line, const struct row **row)
{
    *row = NULL;
    if (!marks->block_count)
        return true;
    const struct table_block *block = find_block(marks, true, line);
    for (uint64_t low = 0, high = block->count; low < high;) {
        uint64_t middle = low + (high - low) / 2, found;
        if (!line_in_block(marks, block, middle, &found))
            return false;
        if (found == line)
            return row_in_block(marks, block, block->rows_before + middle, row);
        low = found < line ? middle + 1 : low;
        high = found < line ? high : middle;
    }
    return true;
}

bool marks_line_of(const struct marks *marks, const struct row *row, uint64_t *line)
{
    const struct table *table = marks->table;
    const struct table_block *block = table_block_of(table, row);
    uint64_t mark = block->rows_before / ROWS_PER_MARK;
    uint64_t count = (block->rows_before + block->count - 1) / ROWS_PER_MARK - mark + 1;
    for (; count > 1; count -= count / 2) {
        const uint64_t *middle = &marks->offsets[mark + count / 2];
        if (!seal_check(marks->seal, middle, sizeof *middle))
            return false;
        mark += *middle <= table_offset(table, row) ? count / 2 : 0;
    }
    uint64_t rows_before = MAX(mark * ROWS_PER_MARK, block->rows_before);
    const struct row *at;
    if (!row_in_block(marks, block, rows_before, &at))
        return false;
    for (; at < row; at = row_after(at, table->cells), rows_before++) {
        if (!seal_check_row(marks->seal, at, table->cells))
            return false;
    }
    return line_in_block(marks, block, rows_before - block->rows_before, line);
}
