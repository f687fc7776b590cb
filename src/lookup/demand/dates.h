/*
 * Preload learns from a whole column whether its dates have offsets, and whether day or month comes first.
 * Under demand that is settled once, before any key is asked for, so that no answer depends on which rows
 * were fetched together.
 */
#pragma once

#include "lookup/lookup.h"
#include "source/source.h"

/* Goes by a column's type where the server enforces one, and else by the table's first rows. */
bool dates_settle(struct lookup *lookup, struct source *source, const struct reader_request *request,
                  struct error *error);

/* Gives a lookup the notations of another that has the same plan. */
void dates_copy(struct lookup *to, const struct lookup *from);

/* Fails a batch of the table's rows at a date that the settled notations cannot read. */
bool dates_check(const struct lookup *lookup, struct batch *batch);
