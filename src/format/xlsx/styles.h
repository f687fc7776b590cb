/* A workbook stores dates and times as numbers. Only a cell's number format says which it holds. */
#pragma once

#include "format/xlsx/markup.h"
#include "format/xlsx/mask.h"

enum style {
    STYLE_NUMBER,
    STYLE_DATE,
    STYLE_TIME,
    STYLE_MOMENT, /* a date with its time */
    STYLE_DURATION,
    STYLE_MASKED, /* plus the index of its mask */
};

struct styles {
    struct buffer of_cells; /* one byte, an `enum style`, for each of the workbook's cell formats */
    struct buffer masks;    /* struct mask */
};

bool styles_load(struct styles *styles, struct archive *archive, const struct expat *expat, const char *path,
                 struct error *error);
void styles_release(struct styles *styles);
