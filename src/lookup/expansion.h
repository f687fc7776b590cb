/* Repeats each record of a batch for every row of its answer, in portions of bounded size. */
#pragma once

#include "lookup/walker.h"

/* Set the first two, and zero the rest. */
struct expansion {
    struct walker *walker;
    struct batch *portion; /* the caller's, reused from batch to batch */
    size_t record;         /* the next */
    size_t taken;          /* of that record's set */
    size_t bytes;          /* that all the portions so far will make, roughly */
};

static inline bool expansion_is_over(const struct expansion *expansion)
{
    return expansion->record >= expansion->walker->batch->count;
}

/* Derives the next portion from the batch, and returns each of its records' answer. NULL is a failure. */
const struct row **expansion_next(struct expansion *expansion);
