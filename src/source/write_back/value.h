/* Between keyway's spelling of a value and what a database's column holds. */
#pragma once

#include "db/db.h"

/* Makes the cell what is to be bound, and fails if the database would silently store another value. */
bool column_fit_value(enum db_dialect dialect, struct db_column column, struct text name, struct cell *cell,
                      struct arena *arena, struct error *error);

/*
 * SQLite keeps a value as it was typed, so its spelling by keyway does not find it again. This is SQL that
 * gives that spelling, with `@` for the column; NULL if the two are the same.
 */
const char *column_sqlite_spelling(enum db_type type);
