/*
 * A WHERE clause that spares the reading of rows which cannot matter. It never loses one that could: keyway
 * still decides, so a condition that the database might judge more strictly is weakened, or left out.
 */
#pragma once

#include "options/syntax.h"
#include "source/database.h"

/* Set the first five, and zero the rest. */
struct selection {
    struct db *db;
    const struct stream *whole; /* has all the columns */
    bool binds;                 /* if not, values are escaped and written in */
    const char *query;          /* of `whole` */
    struct error *error;
    struct buffer sql;
    struct buffer values; /* cells */
    bool has_where;
    struct arena arena;
};

void selection_release(struct selection *selection);

/* Each appends conditions to the statement. */
bool selection_add_filters(struct selection *selection, const struct options *options);
bool selection_add_key(struct selection *selection, const struct database_key *key);

/* The most values that selection_add_filters binds. */
enum { MOST_FILTER_VALUES = 16 };
