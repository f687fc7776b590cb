/*
 * Maps the values of any type to 64-bit points, so that one ordered index serves all types.
 *
 * A table's values get even points, and a value between two of them gets a point between theirs. If all the
 * table's values have even heads, as most dates, numbers and IPv4 addresses do, a point is simply the head.
 * If not, it comes from the value's rank among the table's.
 */
#pragma once

#include "table/table.h"

enum { POINT_NONE = 0, POINT_LOWEST = 1 };

#define POINT_HIGHEST (UINT64_MAX - 2)

struct scale {
    enum type type;
    uint64_t ladder; /* from each head to the first rank with it; 0 if heads are points */
    uint64_t ranked; /* the offset of the distinct values, in order; of a text, what its head leaves */
    uint64_t count;
};

/* Ranks `values`, and replaces each one's head by its point. Those with a head of POINT_NONE stay so. */
bool scale_rank(struct scale *scale, struct table *table, struct value *values, size_t count,
                unsigned threads, struct error *error);

/* A value whose head is POINT_NONE gets that point. */
void scale_place(const struct scale *scale, const struct table *table, const struct value *values,
                 size_t count, uint64_t *points);

/* The table's value at one of its points. Not for text, which has no distances. */
struct value scale_value(const struct scale *scale, const struct table *table, uint64_t point);
/* Starts to fetch what that will read for a rung's point, which may be an end, and for the next one. */
void scale_prefetch(const struct scale *scale, const struct table *table, uint64_t point);
