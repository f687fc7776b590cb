/* What a message must be, to be stored without losing a value or a meaning. */
#pragma once

#include "batch/stream.h"
#include "store/selection.h"
#include "store/version.h"

/*
 * Gives the message the order of dates and the decimal mark of the options, and `convention` what the new
 * version will have. `kept` is the version whose rows the message joins, and must agree with; or NULL.
 */
bool message_settle(struct stream *message, const struct options *options, const struct version *kept,
                    struct convention *convention, struct arena *arena, struct error *error);

/* A time zone is not stored, so it is refused unless the selection uses it. */
bool message_check_zone(const struct selection *selection, struct error *error);

/* Stops at a value in a column that has no name. A data frame's index, which comes first, does not count. */
bool message_check_unnamed(struct batch *batch);

/* Stops at a selected value that is not of the column's type, as no lookup could then read the column. */
bool message_check_type(struct batch *batch, const struct comparand *column);

/* Stops at a selected row whose key matches nothing, as each load of it would append it again. */
bool message_check_keys(struct batch *batch, const struct keying *keying, const struct key *keys);

/* Whether any of the cells is a number that only the semicolons of its file put in doubt, as 1.200 is. */
bool message_is_ambiguous(const struct cell *cells, size_t count);
