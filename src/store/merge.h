/*
 * Replaces some of a table's rows by a message's, which are held in memory.
 *
 * The message's rows of one key replace the table's selected rows of that key. Rows that are in both stay.
 * With --key the others take the places of the old ones, as far as those go; all that are left come last.
 */
#pragma once

#include "base/text_set.h"
#include "pipeline/pipeline.h"
#include "store/draft.h"
#include "store/selection.h"

/* Zeroed, it is empty. */
struct merge {
    struct arena arena;
    struct text_set keys;
    struct text_set contents; /* the distinct rows, packed */
    struct buffer arrivals;   /* the message's rows, in order */
};

/* Copies packed rows of the message, and their keys. */
bool merge_add(struct merge *merge, const struct text *rows, const struct key *keys, size_t count,
               struct error *error);

/* Adds the old version's rows, so changed, to the draft, and counts what was added and removed. */
bool merge_apply(struct merge *merge, const struct version *old, const struct options *options,
                 unsigned threads, struct draft *draft, struct version_entry *entry, struct error *error);
void merge_release(struct merge *merge);
