/* Some servers fail a query that holds a character which the column, or the database, could not. */
#pragma once

#include "db/db.h"

/* How to seek text beyond ASCII in one column. */
struct charset_wrapping {
    const char *before, *after; /* each value */
    bool possible;
};

/* Asks the server where that matters. `column` is quoted, and is one of `query`'s. */
bool charset_find_wrapping(struct db *db, const char *query, const char *column,
                           struct charset_wrapping *wrapping, struct arena *arena, struct error *error);
