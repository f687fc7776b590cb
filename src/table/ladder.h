/*
 * Sorted points, each with a payload, and a quick way to the last one that is not above a given point.
 *
 * Buckets divide the span of most points evenly, and say which rungs fall in each. That leaves a binary
 * search over one or two rungs if the points are spread well, and over all of them at worst.
 */
#pragma once

#include "base/region.h"
#include "base/sort.h"

/* The first rung is at 0 and the last at UINT64_MAX, so that every point has a rung and one after it. */
struct ladder {
    uint64_t low; /* where the buckets start */
    uint32_t count;
    uint32_t last_bucket;
    uint32_t shift;                   /* log2 of a bucket's width */
    _Alignas(16) struct pair rungs[]; /* so that none lies in two cache lines */
    /* uint32_t buckets[last_bucket + 2]: the rung in force where each starts */
};

/* Copies `rungs`, whose points rise strictly and lie between those two ends. Their payloads are 0. */
struct ladder *ladder_create(struct region_cursor *cursor, const struct pair *rungs, size_t count,
                             unsigned threads, struct error *error);

/* The rung of one point. */
const struct pair *ladder_search(const struct ladder *ladder, uint64_t point);
/* Sets the rung of each point on its own ladder; NULL where that is NULL. */
void ladders_search(const struct ladder *const *ladders, const uint64_t *points, size_t count,
                    const struct pair **rungs);
