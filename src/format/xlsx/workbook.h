/* All that a workbook says around its cells: sheets, Excel tables, shared strings and styles. */
#pragma once

#include "batch/schema.h"
#include "format/xlsx/area.h"
#include "format/xlsx/strings.h"
#include "format/xlsx/styles.h"

struct sheet {
    struct text name;
    const char *path; /* NULL if it has no cells, like a chart */
    bool visible;
};

/* What Excel calls a table: a named area with named columns. */
struct excel_table {
    struct text name;
    struct area area; /* without the totals row */
    bool has_header;
    struct schema columns;
};

/* Zeroed, it is safe to release. */
struct workbook {
    const char *name;
    struct archive *archive;
    struct expat expat;
    struct buffer sheets; /* struct sheet */
    struct buffer tables; /* struct excel_table */
    struct styles styles;
    struct strings strings;
    const char *styles_path, *strings_path;
    bool counts_from_1904;
    bool uncalculated; /* its maker asks for every formula to be calculated on opening */
    struct arena arena;
};

/* Lists the sheets. */
bool workbook_open(struct workbook *workbook, const char *path, const char *name, struct error *error);
void workbook_release(struct workbook *workbook);

/* By name, else by number from 1. If `wanted` is NULL, the first that is visible. */
const struct sheet *workbook_find_sheet(const struct workbook *workbook, const char *wanted,
                                        struct error *error);
bool workbook_load_tables(struct workbook *workbook, const struct sheet *sheet, struct error *error);
/* Loads the styles and the shared strings. */
bool workbook_load_shared(struct workbook *workbook, unsigned threads, struct error *error);
