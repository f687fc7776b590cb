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

/* Set up the lock, and zero the rest. */
struct merge {
    pthread_mutex_t lock;   /* of the arena, while rows are copied */
    struct arena arena;     /* for each of the message's rows: its key, its length, and it, packed */
    struct text_set keys;   /* each is followed by the first row that has it */
    struct text_set others; /* the distinct rows that differ from the first with their key */
    struct buffer arrivals; /* the message's rows, in order */
};

/* From any thread: copies some of the message's rows, and lists the copies of their keys. */
const struct text *merge_copy(struct merge *merge, const struct cell *const *columns, size_t width,
                              const struct key *keys, size_t count, struct batch *batch);
/* Takes such copies, in the message's order. */
bool merge_add(struct merge *merge, const struct text *keys, size_t count, struct error *error);

/* Adds the old version's rows, so changed, to the draft, and counts what was added and removed. */
bool merge_apply(struct merge *merge, const struct version *old, const struct options *options,
                 unsigned threads, struct draft *draft, struct version_entry *entry, struct error *error);
void merge_release(struct merge *merge);
