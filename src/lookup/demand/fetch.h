/* Asks the database for the rows of some records' keys. */
#pragma once

#include "lookup/binding.h"
#include "lookup/demand/memo.h"
#include "source/source.h"

struct fetcher {
    struct lookup *lookup; /* the run's own, which tells the rows that are kept, and counts them */
    struct source *source;
    const struct reader_request *request;
};

/* The memo's last `count` keys, which have no rows yet, are those of the batch's `records`. */
bool fetcher_fetch(const struct fetcher *fetcher, struct memo *memo, const struct binding *binding,
                   struct batch *batch, const uint32_t *records, size_t count, struct error *error);
