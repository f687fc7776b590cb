/* Places in a sheet, and Excel's limits. Rows count from 1, as they are shown, and columns from 0. */
#pragma once

#include "base/error.h"
#include "value/scan.h"

enum { SHEET_ROWS = 1 << 20, SHEET_COLUMNS = 1 << 14, CELL_CHARACTERS = 32767, CELL_DIGITS = 15 };

/* Its bounds are inclusive. */
struct area {
    uint32_t first_row, last_row;
    uint32_t first_column, last_column;
};

#define WHOLE_SHEET ((struct area){1, SHEET_ROWS, 0, SHEET_COLUMNS - 1})

/* Takes a column's letters. False if there are none, or they are past the last column. */
static ALWAYS_INLINE bool scan_column(struct text *rest, uint32_t *column)
{
    uint32_t number = 0;
    for (; is_letter(scan_peek(*rest)) && number <= SHEET_COLUMNS; *rest = text_after(*rest, 1))
        number = number * 26 + (uint32_t)(ascii_lower(rest->data[0]) - 'a' + 1);
    *column = number - 1;
    return number && number <= SHEET_COLUMNS;
}

/* A5:F15; or with some bounds left open, as in A5:F, A:F and 5:15. One cell stands for itself. */
bool area_read(struct text text, struct area *area);
/* As in C7. */
struct phrase cell_name(uint32_t row, uint32_t column);
