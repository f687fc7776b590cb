/* A workbook stores dates and times as numbers. Only a cell's number format says which it holds. */
#pragma once

#include "format/xlsx/markup.h"

enum style {
    STYLE_NUMBER,
    STYLE_DATE,
    STYLE_TIME,
    STYLE_MOMENT, /* a date with its time */
    STYLE_DURATION,
    STYLE_PADDED, /* plus the number of digits, as in the format 00000 */
};

enum { MOST_PADDED_DIGITS = 32 };

/* Appends one byte, an `enum style`, for each of the workbook's cell formats. */
bool styles_load(struct buffer *styles, struct archive *archive, const struct expat *expat, const char *path,
                 struct error *error);
