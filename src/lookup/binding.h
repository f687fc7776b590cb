/* The records' side of a lookup's conditions. */
#pragma once

#include "lookup/lookup.h"
#include "pipeline/lookahead.h"

/* The first records, whose dates may prove the order of day and month. */
struct binding {
    const struct lookup *lookup;
    struct comparand *comparands; /* of the keys, then of the constraints */
    size_t count;
    struct keying keying;
    bool is_settled;
    bool has_limit; /* --within */
    struct value limit;
    /* Each is NULL, or may answer in place of the index; the matcher then has no keys. */
    struct recall *recall;
    struct hunch *hunch;
};

/* Finds the conditions' columns in `schema`, which starts with those of `input`. The lookup need not be
 * loaded. */
bool binding_init(struct binding *binding, const struct lookup *lookup, const struct stream *input,
                  const struct schema *schema, struct arena *arena, struct error *error);

/*
 * Once the lookup is loaded: takes its types, and the order of day and month that the first records prove.
 * With no `records`, each date has to prove its own. Once that has succeeded, it is not done again.
 */
bool binding_settle(struct binding *binding, struct lookahead *records, struct error *error);

/* Appends a record's values, as in `sku 'A1', day '2024-01-31'`. */
bool binding_describe(const struct binding *binding, struct batch *batch, size_t record, struct buffer *out);
