/* Makes a workbook of one sheet through libxlsxwriter, in flat memory. One thread at a time. */
#pragma once

#include "io/output.h"

enum { MOST_PLACES = 30 }; /* that a number format can show */

/* How a cell is shown. */
enum look {
    LOOK_GENERAL,
    LOOK_HEADER,
    LOOK_TEXT, /* it stays text even when it is edited */
    LOOK_DATE,
    LOOK_TIME, /* each of these three is followed by its form with milliseconds */
    LOOK_MOMENT = LOOK_TIME + 2,
    LOOK_DURATION = LOOK_MOMENT + 2,
    LOOK_PLACES = LOOK_DURATION + 2, /* plus the number of decimal places */
    LOOK_COUNT = LOOK_PLACES + MOST_PLACES + 1,
};

enum item_kind {
    ITEM_EMPTY,
    ITEM_TEXT,
    ITEM_DECIMAL, /* text that is a number if its column's other text is too */
    ITEM_NUMBER,
    ITEM_BOOLEAN,
};

/* A cell to be written. Its escaped text and a NUL follow it, and then the next item, unaligned. */
struct item {
    double number;
    uint32_t length;
    uint16_t width; /* on the screen, roughly */
    uint8_t kind, look;
};

struct sheet_writer *sheet_writer_open(size_t width, bool has_header, struct error *error);
/* Takes whole rows of items. */
bool sheet_writer_add(struct sheet_writer *sheet, struct text items, struct error *error);
/* Packs the workbook, and writes it to the output. */
bool sheet_writer_finish(struct sheet_writer *sheet, struct output *output, struct error *error);
/* Takes NULL too. */
void sheet_writer_close(struct sheet_writer *sheet);
