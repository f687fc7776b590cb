/* A lookup that is loaded with the rows of the keys that a memo has chosen. */
#pragma once

#include "lookup/demand/demand.h"
#include "lookup/demand/memo.h"

struct edition {
    struct lookup *lookup;
    struct binding binding;
    uint64_t epoch; /* these two for a standing edition: it has the memo's first keys of that epoch */
    size_t key_count;
    atomic_uint users;
};

/* Loads a lookup with the rows of the keys that the memo has chosen. */
bool edition_load(struct lookup *lookup, struct memo *memo, struct load_request request, unsigned threads,
                  struct error *error);
/* Makes a lookup like `model`, and loads it. The caller holds the edition. */
struct edition *edition_make(struct memo *memo, const struct lookup *model, const struct binding *binding,
                             struct load_request request, unsigned threads, struct error *error);
/* Takes NULL too, and returns what it is given. Its counterpart, edition_let_go, is in demand.h. */
struct edition *edition_hold(struct edition *edition);
