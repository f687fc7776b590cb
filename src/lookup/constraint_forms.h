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
    char *room = arena_take(arena, sizeof(uint64_t) + literal.length + 1, error);
    if (!room)
        return NULL;
    char *bytes = room + sizeof(uint64_t); /* the last word to be reversed spills over the start */
    if (!reversed)
        copy_padded(bytes, literal.data, literal.length);
    for (size_t done = 0; reversed && done < literal.length; done += sizeof(uint64_t)) {
        uint64_t word = __builtin_bswap64(word_load(literal.data + done));
        memcpy(room + literal.length - done, &word, sizeof word);
    }
    bytes[-1] = (char)reversed;
    return bytes - 1;
}
