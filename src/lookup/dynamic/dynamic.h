/*
 * A lookup whose table changes as records pass.
 *
 * - The loaded table never changes. Keys are sought in it on any thread; only the changed rows, which lie
 *   over it, are consulted in the records' order.
 * - A record never points at a changed row, which a later one may rewrite: it gets a copy.
 * - Every row has the `change` column as a cell. It is 0 in all but those copies.
 */
#pragma once

#include "lookup/dynamic/feed.h"
#include "lookup/dynamic/rows.h"
#include "source/write_back/changes.h"

enum change_code { CHANGE_NONE = '0', CHANGE_INSERTED, CHANGE_UPDATED };

/* Finds the greatest value of --generate-key among all the rows that pass. */
struct serial_census {
    struct step step;
    struct comparand column;
    _Atomic int64_t greatest; /* INT64_MIN until there is one */
};

void serial_census_init(struct serial_census *census, const struct comparand *column);

/* Zeroed, it can be released. */
struct dynamic {
    struct turnstile order;
    struct lookup *lookup;
    const struct binding *binding;
    struct feeds feeds;
    struct serial_census census;
    bool shows_old_values;
    const struct row *unborn; /* what --old-values shows of a new row */
    int64_t first_serial;

    /* Under `order`. */
    struct changed_rows rows;
    uint64_t inserted;
    uint64_t updated; /* times; a row may count more than once */
};

/* Before the lookup is loaded. `schema` has the records' own columns. */
bool dynamic_init(struct dynamic *dynamic, struct lookup *lookup, const struct binding *binding,
                  const struct stream *input, const struct schema *schema, struct error *error);
/* Once it is loaded, and the binding settled. */
bool dynamic_settle(struct dynamic *dynamic, struct lookahead *records, struct error *error);
void dynamic_release(struct dynamic *dynamic);

/* One thread's. Zeroed, it is ready. */
struct dynamic_state {
    struct buffer spare;
    size_t
        *forgiven; /* if set, counts the changes that have several rows to choose from, which are left out */
};

/* Makes the records' changes, and turns `rows`, their answers from the loaded table, into the true ones.
 * `flow` is NULL outside a pipeline. */
bool dynamic_apply(struct dynamic *dynamic, struct dynamic_state *state, struct batch *batch,
                   const struct key *keys, const struct row **rows, const struct flow *flow);

/* After the last record: the rows that now differ from the table's. They live as long as the lookup. */
bool dynamic_list_changes(struct dynamic *dynamic, struct changes *changes, struct error *error);

/*
 * Reads the table `afresh`, and fails unless each row to be updated is as it was and no key to be inserted is
 * there. Gives the updated rows their `identity`.
 */
bool dynamic_check_changes(struct dynamic *dynamic, struct stream *afresh, struct changes *changes,
                           struct error *error);
