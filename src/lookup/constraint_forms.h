/* The forms that a constraint gives to the values of rows and of records alike. */
#pragma once

#include "lookup/constraint.h"
#include "value/ip.h"

/* A pattern's cell has this after its bounds. */
struct kept_pattern {
    uint64_t offset, length;
};

/* Moves the IPv6 addresses below the IPv4 ones above them, so that `::/0` holds no IPv4 address. */
static inline struct value apart_from_four(struct value address, bool is_four)
{
    const uint64_t above_four = IP_FOUR_HEAD + (UINT64_C(2) << 32) + 1;
    if (is_four || address.head > above_four)
        return address;
    if (ip_is_four(&address))
        address.rest.high = UINT64_MAX;
    address.head = above_four;
    return address;
}

/* A marker keeps starts and reversed ends apart on one scale. There is room for one more byte after it. */
static inline char *mark_literal(struct text literal, bool reversed, struct arena *arena, struct error *error)
{
    char *marked = arena_take(arena, literal.length + 2, error);
    if (!marked)
        return NULL;
    marked[0] = (char)reversed;
    for (size_t i = 0; i < literal.length; i++)
        marked[1 + i] = literal.data[reversed ? literal.length - 1 - i : i];
    return marked;
}
