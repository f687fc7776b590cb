/* Puts a job's parameters, and the staging folder, into SQL: as values, escaped by the driver. */
#pragma once

#include "db/db.h"
#include "options/options.h"

#define STAGE_PLACEHOLDER "${stage}"

/*
 * The text of `option`, in the arena, with `${name}` filled from each OPTION_PARAM. `stage` is NULL unless
 * there is such a folder.
 */
const char *sql_fill(struct db *db, const struct options *options, enum option option, const char *stage,
                     struct arena *arena, struct error *error);

/* Fails as that would over a parameter inside quotes in any of the SQL, but needs no connection. */
bool sql_check_parameters(enum db_dialect dialect, const struct options *options, struct error *error);
