/* The rows that only one of two versions has, whatever their order. Columns align by name. */
#pragma once

#include "store/scan.h"

struct diff_side {
    struct row_finder finder;
    struct spans own; /* the rows that it does not share by their blocks */
    size_t *columns;  /* where each of its columns goes */
    size_t *contents; /* a number for each own row from the next on, which equal rows share */
    size_t next_span;
    uint32_t next_row;
};

/* It must not move. */
struct diff {
    struct schema schema; /* "change", the later version's columns, and those that only the earlier has */
    struct diff_side sides[2];
    size_t side;
    int64_t *surpluses; /* for each content, how many more such rows the later version has */
    struct cell *cells;
    struct arena arena;
};

/* The versions outlive it. It must be released even on failure. */
bool diff_init(struct diff *diff, const struct version *earlier, const struct version *later,
               struct error *error);
/* The rows removed, then those added, then NULL. The cells live until the next call. */
bool diff_next(struct diff *diff, const struct cell **cells, struct error *error);
void diff_release(struct diff *diff);

/* Two versions of one table, and room for their diff. Zeroed, it can be released. */
struct comparison {
    struct version earlier, later;
    struct diff diff;
};

/* If `later` is 0, it is the current version; if `earlier` is, the one before that, or no rows at all. */
bool comparison_read(struct comparison *comparison, const struct stored_table *table, uint64_t earlier,
                     uint64_t later, struct error *error);
void comparison_release(struct comparison *comparison);
