/*
 * A WHERE clause that spares the reading of rows which cannot matter. It never loses one that could: keyway
 * still decides, so a condition that the database might judge more strictly is weakened, or left out.
 */
#pragma once

#include "options/syntax.h"
#include "source/database/database.h"

/* Set the first five, and zero the rest. */
struct where_clause {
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

void where_clause_release(struct where_clause *clause);

/* Each appends conditions to the statement. */
bool where_clause_add_filters(struct where_clause *clause, const struct options *options);
bool where_clause_add_key(struct where_clause *clause, const struct database_key *key);

/* The most values that where_clause_add_filters binds. */
enum { MOST_FILTER_VALUES = 16 };
