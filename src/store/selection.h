/* What --criteria and --key make of the rows of one stream: a message, or a table. */
#pragma once

#include "batch/stream.h"
#include "table/keys.h"

struct criterion {
    struct comparand comparand;
    struct text key; /* empty asks for an empty value */
};

/* All that it points to, but for the table, is in the arena that it was read into. */
struct selection {
    const struct schema *table;
    struct criterion *criteria;
    size_t criterion_count;
    struct keying keying; /* without --key, it gives every row the same key */
    struct spelling spelling;
};

/* A column whose type is not stated is compared as the type that it has in `table`. */
bool selection_read(struct selection *selection, const struct options *options, const struct stream *stream,
                    const struct schema *table, struct arena *arena, struct error *error);

/* Drops the records that fail a criterion, and gives the keys of the rest. */
struct key *selection_apply(const struct selection *selection, struct batch *batch);
