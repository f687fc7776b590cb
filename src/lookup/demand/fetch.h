/* Asks the database for the rows of some records' keys. */
#pragma once

#include "lookup/binding.h"
#include "lookup/demand/memo.h"
#include "source/source.h"

struct fetcher {
    struct lookup *lookup; /* the run's own, which tells the rows that are kept, and counts them */
    struct source *source;
    const struct reader_request *request;
    struct memo *memo;
    pthread_mutex_t *lock; /* for the memo, and that count */
};

/* Keys that have no rows yet: those of a batch's `records`, which the memo numbers from `first`. */
struct portion {
    uint32_t *records;
    size_t first;
    size_t count;
};

/* Enough for all the rows of most queries. */
enum { HAUL_BATCHES = 4 };

/* Rows that have been read, but are not yet in the memo. Zeroed, it is empty. */
struct haul {
    struct portion portion;
    struct stream *stream;
    struct batch batches[HAUL_BATCHES];
    size_t count;
};

/* Orders each query's records by their `keys`, which spares the server that. */
void fetcher_sort(const struct fetcher *fetcher, struct portion portion, const struct key *keys);
/* Needs the connection, and not the lock. The last rows are left in the haul, which needs no connection. */
bool fetcher_fetch(const struct fetcher *fetcher, const struct binding *binding, struct batch *batch,
                   struct portion keys, struct haul *haul, struct error *error);
/* Needs the lock. Moves the haul's rows into the memo. */
bool fetcher_land(const struct fetcher *fetcher, struct haul *haul);
void haul_release(struct haul *haul);
