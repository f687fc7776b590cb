/*
 * Brings a saved index up to a later version of its table, at a cost that follows the change and not the
 * table.
 *
 * A key is touched if a row with it was removed or added. All the present rows of the touched keys are copied
 * into one new block, in their new order, and get their answers as in any load, in a second index that
 * overrules the first. There, a key with no row left has an empty set.
 *
 * The removed rows stay in the table's blocks, so the result serves matching, but no walk over all rows.
 */
#pragma once

#include "lookup/image.h"

struct overlay_change {
    const uint64_t *removed; /* lines of the saved version, rising; they outlive the lookup's use */
    size_t removed_count;
    struct stream *added; /* in order, with their present lines */
};

/* The most rows that an overlay on this table should deal with, before a rebuild is the better bargain. */
uint64_t overlay_limit(const struct lookup *lookup);

/*
 * The image is attached to the lookup. False whenever the result might differ from a fresh load, and for any
 * fault too, which that load will report in its place; the error then says why, and the image must be
 * detached.
 */
bool overlay_build(struct lookup *lookup, struct image *image, const struct overlay_change *change,
                   struct error *error);

/* Replaces the answers of the keys that are touched. */
void overlay_amend(const struct lookup *lookup, const struct key *keys, size_t count,
                   const struct row **answers);
