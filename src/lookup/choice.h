/*
 * --multiple: turns the rows that match one record into its answer. This is the one place that does, whether
 * it is asked while the table loads, to remember the answer, or when the record arrives.
 *
 * An answer is a row. It is one of the table's, or one made here with the same key.
 */
#pragma once

#include "base/text_set.h"
#include "lookup/lookup.h"

/* In a row of any role but the first, cell 1 holds what is said here, and there are no other cells. */
enum role {
    ROLE_CELLS,    /* the added cells are in their slots */
    ROLE_SET,      /* the offsets of the rows that each give an output record */
    ROLE_CONFLICT, /* the offsets of two rows that disagree */
    ROLE_GROUP,    /* a `struct group`, in which the answer has still to be sought */
};

static inline enum role row_role(const struct row *row)
{
    return (enum role)(row->flags >> ROW_ROLE_SHIFT);
}

/* For a set or a conflict. */
static inline size_t answer_size(const struct row *answer)
{
    return row_span(answer, 1, 1).length / sizeof(uint64_t);
}

/* An entry is a row's offset, below the row's size in cache lines. */
static inline uint64_t answer_entry(const struct row *answer, size_t index)
{
    return word_load(row_span(answer, 1, 1).data + index * sizeof(uint64_t));
}

static inline const struct row *answer_row(const struct table *table, const struct row *answer, size_t index)
{
    return table_at(table, answer_entry(answer, index) & REGION_OFFSET_MASK);
}

/* Roughly, and without fetching the row. */
static inline size_t answer_row_size(const struct row *answer, size_t index)
{
    return (answer_entry(answer, index) >> REGION_OFFSET_BITS) * 64;
}

/* One thread's. Set `lookup`, `error`, and `arena` or the cursor's region, where rows are made; zero the
 * rest. */
struct chooser {
    const struct lookup *lookup;
    struct error *error;
    struct arena *arena;
    struct region_cursor cursor;

    const struct row *const *rows; /* those being compared */
    struct slab values;            /* of their sort keys, read when first needed */
    bool failed;
    struct arena scratch;
    struct slab order;
    struct buffer cells;
    struct buffer text;
    struct text_set seen;
};

void chooser_release(struct chooser *chooser);

/* `rows` are the table's own, at least one, in any order. NULL if memory runs out. */
const struct row *choose(struct chooser *chooser, const struct row *const *rows, size_t count);

/* Makes `rows` the ones that chooser_prefers speaks of, until the next call of this or of `choose`. */
bool chooser_consider(struct chooser *chooser, const struct row *const *rows, size_t count);
/* Whether row `a` comes before row `b` under the policy. Sets `failed` if memory runs out. */
bool chooser_prefers(struct chooser *chooser, size_t a, size_t b);

/* The places of those rows, the preferred first, until the next such call. NULL if memory runs out. */
uint64_t *chooser_rank(struct chooser *chooser, size_t count);
/* The same, as their offsets. */
uint64_t *chooser_sort(struct chooser *chooser, size_t count);

/* The first added column in which two rows differ, or `added_count`. */
size_t rows_find_difference(const struct lookup *lookup, const struct row *a, const struct row *b);

/* Borrowed rows may conflict only as "7" and 7 do. For an output that hides this, they are one answer. */
const struct row *answer_reconcile(const struct lookup *lookup, const struct row *answer);

/* Makes a row with the key of `model`, and `payload`, which is padded, in cell 1. */
const struct row *chooser_make(struct chooser *chooser, enum role role, const struct row *model,
                               struct text payload);
/* Makes a row of a key and the added cells, which are `cells` in that order. */
const struct row *chooser_make_cells(struct chooser *chooser, const struct cell *cells);
