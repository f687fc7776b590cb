#include "lookup/roll.h"

/* What else lies in the table's region is aligned so, and shares no stretch with a row. */
enum { MOST_SHIFT = 6 };

enum { NEAR_STRETCHES = 64 << 10 }; /* so many numbers stay in the nearer caches */

bool roll_init(struct roll *roll, const struct lookup *lookup, struct arena *arena, struct error *error)
{
    const struct table *table = &lookup->table;
    const struct row **rows = arena_take(arena, (table->row_count + 1) * sizeof(struct row *), error);
    if (!rows)
        return false;
    size_t count = 0, smallest = 1 << MOST_SHIFT;
    rows[count++] = lookup->miss_row;
    for (struct table_cursor at = {table}; table_next(&at); rows[count++] = at.row)
        smallest = MIN(smallest, row_bound(at.row, table->cells));
    const unsigned shift = 63 - (unsigned)__builtin_clzll(smallest);
    const size_t stretches = (table->region.used >> shift) + 1;
    uint32_t *numbers = arena_array(arena, stretches + 1, sizeof *numbers, error);
    if (!numbers)
        return false;
    for (size_t i = 1; i < count; i++)
        numbers[table_offset(table, rows[i]) >> shift] = (uint32_t)i;
    *roll = (struct roll){rows, count, (uintptr_t)table->region.base, shift, numbers, stretches};
    return true;
}

static inline const uint32_t *number_of(const struct roll *roll, const struct row *row)
{
    return roll->numbers + MIN(((uintptr_t)row - roll->start) >> roll->shift, roll->stretches);
}

bool roll_number(const struct roll *roll, const struct row *const *rows, size_t count, uint32_t *numbers)
{
    const struct roll own = *roll;
    const struct row *miss_row = own.rows[0];
    size_t strays = 0;
    for (size_t i = 0; own.stretches > NEAR_STRETCHES && i < count; i++)
        prefetch_far(number_of(&own, rows[i]));
    for (size_t i = 0; i < count; i++) {
        const uint32_t number = *number_of(&own, rows[i]);
        strays += !number;
        strays -= rows[i] == miss_row;
        numbers[i] = number;
    }
    return !strays;
}
