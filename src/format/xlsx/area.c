#include "format/xlsx/area.h"

#include <stdio.h>

/* corner: ["$"] [letters] ["$"] [digits]. What it leaves out stays as it was. */
static bool scan_corner(struct text *rest, uint32_t *row, uint32_t *column)
{
    scan_byte(rest, '$');
    bool has_column = is_letter(scan_peek(*rest));
    if (has_column && !scan_column(rest, column))
        return false;
    scan_byte(rest, '$');
    if (!is_digit(scan_peek(*rest)))
        return has_column;
    for (*row = 0; is_digit(scan_peek(*rest)) && *row <= SHEET_ROWS; *rest = text_after(*rest, 1))
        *row = *row * 10 + (uint32_t)(rest->data[0] - '0');
    return *row && *row <= SHEET_ROWS;
}

bool area_read(struct text text, struct area *area)
{
    *area = WHOLE_SHEET;
    struct text rest = text;
    if (!scan_corner(&rest, &area->first_row, &area->first_column))
        return false;
    if (!scan_byte(&rest, ':'))
        rest = text;
    return scan_corner(&rest, &area->last_row, &area->last_column) && !rest.length &&
           area->first_row <= area->last_row && area->first_column <= area->last_column;
}

struct phrase cell_name(uint32_t row, uint32_t column)
{
    char letters[8] = "", *start = letters + sizeof letters - 1;
    for (uint32_t number = column + 1; number; number = (number - 1) / 26)
        *--start = (char)('A' + (number - 1) % 26);
    struct phrase name;
    snprintf(name.text, sizeof name.text, "%s%u", start, row);
    return name;
}
