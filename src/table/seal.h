/*
 * Checksums over a region that came from a file, one for each small block, so that a few lookups need check
 * only what they touch. Whoever reads through a seal checks each byte before following it.
 *
 * The sums need no check themselves: a damaged one fails its block.
 */
#pragma once

#include "table/index.h"

enum { SEAL_BLOCK = 512 };

struct seal {
    const char *base;
    uint64_t size; /* whole blocks */
    uint64_t seed; /* so that no block passes in another file */
    const uint32_t *sums;
    uint64_t after_last; /* 1 + the block that was checked last */
    bool whole;          /* every block has been checked */
};

/* Fills in the sum of every block. */
bool seal_make(const struct seal *seal, uint32_t *sums, unsigned threads, struct error *error);

/* All of these are false if what they read is damaged. */
bool seal_check_all(struct seal *seal, unsigned threads);
bool seal_check(struct seal *seal, const void *bytes, size_t size);
/* The row's first `cells` cells; if it has a role, the two that it has. */
bool seal_check_row(struct seal *seal, const struct row *row, size_t cells);
/* Sets the key's row, or NULL, and checks all that index_find reads for it, and `cells` of the row. */
bool seal_find(struct seal *seal, const struct index *index, struct key key, size_t cells,
               const struct row **row);

/* Starts to fetch what seal_find will check: the slots of a later key, and the row of the next. */
void seal_prefetch(const struct seal *seal, const struct index *index, struct key later, struct key next);
