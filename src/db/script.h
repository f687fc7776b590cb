/* As much of SQL's grammar as it takes to find where statements end. */
#pragma once

#include "db/db.h"

struct sql_statement {
    struct text text;  /* without the comments around it or its `;`, unless that belongs to a PL/SQL block */
    bool ordered;      /* it has an ORDER BY that is not a subquery's or a window's */
    bool changes_rows; /* it inserts, updates or deletes, if only in a WITH clause */
};

/* The first word, sign or quoted text from `at` on, past any comments. Empty at the end of the script. */
struct text script_token(const char *at, enum db_dialect dialect);

/* Appends the statement, and a NUL, with '***' for each quoted text. */
bool script_mask(const char *sql, enum db_dialect dialect, struct buffer *masked, struct error *error);

/* Takes the next statement off the script; false if none is left. */
bool script_next(const char **script, enum db_dialect dialect, struct sql_statement *statement);

/* Whether a transaction is open after the script, given whether one was before it. */
bool script_leaves_transaction(const char *script, enum db_dialect dialect, bool open);
