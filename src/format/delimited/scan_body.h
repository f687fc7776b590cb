/*
 * The kernel that finds the fields of delimited records. See format/kernels_body.h.
 *
 * Counting quotes tells what is inside them only while every quote opens or closes a field. The masks
 * check just that, and the scan stops at the first quote that does neither, such as the one in `9" tile`.
 * The caller reads that one record with field_find_end, and starts again after it.
 */
#pragma once

#include "format/delimited/dialect.h"
#include "format/kernels.h"

static void find_separators(const struct dialect *dialect, const char *data, size_t start, size_t stop,
                            struct separators *found)
{
    const char delimiter = dialect->delimiter;
    const uint64_t quoting = dialect->quoting ? UINT64_MAX : 0;
    const bool spaced = dialect->spaced;
    uint32_t *ends = found->ends, *breaks = found->breaks;
    uint64_t doubled = 0, stray = 0;

    /* What the last byte of one block means for the first of the next. */
    uint64_t still_inside = 0, after_field = 1, after_closing = 0, after_return = 0, after_delimiter = 0;

    for (size_t at = start; at < stop && !stray; at += BLOCK_SIZE) {
        struct block block = block_load(data + at);
        uint64_t quotes = block_equal(block, '"') & quoting;
        uint64_t inside = bits_prefix_xor(quotes) ^ still_inside;
        uint64_t returns = block_equal(block, '\r') & ~inside, feeds = block_equal(block, '\n') & ~inside;
        uint64_t delimiters = block_equal(block, delimiter) & ~inside;
        uint64_t separators = delimiters | returns | feeds;

        uint64_t before_field = separators;
        if (spaced) {
            before_field |= block_equal(block, ' ') & (delimiters << 1 | after_delimiter);
            after_delimiter = delimiters >> 63;
        }
        uint64_t opening = quotes & inside, closing = quotes & ~inside;
        uint64_t past_closing = closing << 1 | after_closing;
        stray = (opening & ~(before_field << 1 | after_field | past_closing)) |
                (past_closing & ~(separators | quotes));
        doubled |= opening & past_closing;

        uint64_t line_ends = returns | (feeds & ~(returns << 1 | after_return));
        uint64_t field_ends = delimiters | line_ends;
        if (UNLIKELY(stray || stop - at < BLOCK_SIZE)) {
            uint64_t trusted = ((stray & -stray) - 1) & bits_within(stop - at);
            line_ends &= trusted;
            field_ends &= trusted;
        }

        /* Most blocks end two records at most, so two are written without asking. */
        uint32_t first = (uint32_t)(ends - found->ends), *next_break = breaks;
        breaks += bits_count(line_ends);
        do {
#pragma GCC unroll 2
            for (unsigned i = 0; i < 2; i++, line_ends &= line_ends - 1)
                *next_break++ = first + bits_count(field_ends & (line_ends - 1) & ~line_ends);
        } while (line_ends);
        ends = bits_write(ends, field_ends, (uint32_t)at);

        still_inside = -(inside >> 63);
        after_field = before_field >> 63;
        after_closing = closing >> 63;
        after_return = returns >> 63;
    }
    found->break_count = (size_t)(breaks - found->breaks);
    found->doubled_quotes |= doubled != 0;
}
