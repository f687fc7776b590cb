/* The kernels for JSON. See kernels_body.h. */
#pragma once

#include "format/json/grammar.h"

/*
 * The bytes that a backslash escapes. Every other backslash of a run does that, counted from the run's
 * start; adding a run's first bit clears the run, which tells those that start on even places from the rest.
 */
static inline uint64_t find_escaped(uint64_t backslashes, uint64_t *carry)
{
    const uint64_t even = UINT64_C(0x5555555555555555);
    uint64_t runs = backslashes & ~*carry;
    uint64_t even_runs = runs & ~(runs + (runs & ~(runs << 1) & even));
    uint64_t escaping = (even_runs & even) | (runs & ~even_runs & ~even);
    uint64_t escaped = escaping << 1 | *carry;
    *carry = escaping >> 63;
    return escaped;
}

/* Which escapes of the block at `bytes` stand for no character. `second_half` is where a pair's was seen. */
static inline uint64_t find_wrong_escapes(const char *bytes, struct block block, uint64_t escaped,
                                          const char **second_half)
{
    uint64_t numbered = escaped & block_equal(block, 'u');
    uint64_t wrong = escaped & ~numbered;
#pragma GCC unroll 8
    for (size_t i = 0; i < 8; i++)
        wrong &= ~block_equal(block, "\"\\/bfnrt"[i]);
    for (; numbered; numbered &= numbered - 1) {
        const char *letter = bytes + bits_first(numbered);
        uint32_t character;
        size_t length = letter == *second_half ? 4 : json_read_character(letter + 1, &character);
        if (!length)
            wrong |= numbered & -numbered;
        if (length > 4)
            *second_half = letter + 6;
    }
    return wrong;
}

static size_t find_string_stops(const char *data, size_t start, size_t stop, uint32_t *stops)
{
    uint32_t *out = stops;
    uint64_t carry = 0;
    const char *second_half = NULL;
    for (size_t at = start; at < stop; at += BLOCK_SIZE) {
        struct block block = block_load(data + at);
        uint64_t found = block_equal(block, '"'), backslashes = block_equal(block, '\\');
        uint64_t within = UINT64_MAX;
        if (UNLIKELY(stop - at < BLOCK_SIZE))
            within = bits_within(stop - at);
        if (backslashes | carry) {
            uint64_t escaped = find_escaped(backslashes, &carry) & within;
            found = (found & ~escaped) | find_wrong_escapes(data + at, block, escaped, &second_half);
        }
        out = bits_write(out, (found | ~block_at_least(block, ' ')) & within, (uint32_t)at);
    }
    return (size_t)(out - stops);
}

static size_t find_objects_end(struct text text)
{
    size_t end = 0;
    ptrdiff_t depth = 0;
    uint64_t carry = 0, in_string = 0;
    for (size_t at = 0; at < text.length; at += BLOCK_SIZE) {
        struct block block = block_load(text.data + at);
        uint64_t quotes = block_equal(block, '"') & ~find_escaped(block_equal(block, '\\'), &carry);
        uint64_t strings = bits_prefix_xor(quotes) ^ in_string;
        uint64_t outside = ~strings & bits_within(text.length - at);
        uint64_t opening = block_equal(block, '{') & outside, closing = block_equal(block, '}') & outside;
        in_string = -(strings >> 63);
        for (; closing; closing &= closing - 1) {
            if (--depth + bits_count(opening & (closing ^ (closing - 1))) <= 0)
                end = at + bits_first(closing) + 1;
        }
        depth += bits_count(opening);
    }
    return end;
}
