/* Turns changes into UPDATE and INSERT statements, with bound values and many rows to each. */
#pragma once

#include "db/db.h"
#include "source/write_back/write_back.h"

/* Inside a transaction, which the caller must roll back on failure. */
bool sql_make_changes(const struct write_back *write_back, struct db *db, struct error *error);
