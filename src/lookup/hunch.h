/*
 * Seeks a text key by its bytes as they are. A key in the index is valid, trimmed and normalised, and stays
 * the same if that is done again, so a hit needs none of it. Only a miss is then read as any key is.
 */
#pragma once

#include "lookup/strangers.h"

/* One run's, shared by its threads. Zeroed, it is ready. */
struct hunch {
    struct merit merit;
    _Atomic uint64_t missed;       /* of the records that were tried */
    struct screen *_Atomic screen; /* made once most of many have missed... */
    atomic_bool is_screen_begun;   /* ...by one thread; the others do not wait */
};

/* For a lookup that is loaded, and keeps its rows. */
bool hunch_suits(const struct binding *binding);
/* As index_find. False, with no fault, if the keys must be read after all. */
bool hunch_find(struct hunch *hunch, const struct binding *binding, struct batch *batch,
                const struct row **rows, unsigned *flags);
void hunch_release(struct hunch *hunch);
