/* The kernels that any text needs. See kernels_body.h. */
#pragma once

static size_t count_lines(struct text text)
{
    size_t count = 0;
    uint64_t after_return = 0;
    for (size_t at = 0; at < text.length; at += BLOCK_SIZE) {
        struct block block = block_load(text.data + at);
        uint64_t returns = block_equal(block, '\r');
        uint64_t ends = returns | (block_equal(block, '\n') & ~(returns << 1 | after_return));
        if (UNLIKELY(text.length - at < BLOCK_SIZE))
            ends &= bits_within(text.length - at);
        count += bits_count(ends);
        after_return = returns >> 63;
    }
    return count;
}

/* The second bytes that make a long sequence overlong, a surrogate, or more than U+10FFFF. */
static inline uint64_t find_forbidden_leads(const char *bytes, struct block block)
{
    struct block next = block_load(bytes + 1);
    uint64_t from_90 = block_at_least(next, 0x90), from_a0 = block_at_least(next, 0xA0);
    return (block_equal(block, '\xE0') & ~from_a0) | (block_equal(block, '\xED') & from_a0) |
           (block_equal(block, '\xF0') & ~from_90) | (block_equal(block, '\xF4') & from_90) |
           block_at_least(block, 0xF5);
}

/* Lead bytes say which of the next bytes must be continuations, and exactly those must be. */
static size_t find_invalid_utf8(struct text text)
{
    uint64_t owed = 0;
    for (size_t at = 0; at < text.length; at += BLOCK_SIZE) {
        struct block block = block_load(text.data + at);
        uint64_t high = block_high(block);
        if (!(high | owed))
            continue;
        uint64_t within = bits_within(text.length - at);
        uint64_t leads = block_at_least(block, 0xC0) & within;
        uint64_t of_three = block_at_least(block, 0xE0) & within;
        uint64_t expected = leads << 1 | owed;
        uint64_t wrong = leads & ~block_at_least(block, 0xC2);
        owed = leads >> 63;
        if (of_three) {
            uint64_t of_four = block_at_least(block, 0xF0) & within;
            expected |= of_three << 2 | of_four << 3;
            owed |= of_three >> 62 | of_four >> 61;
            wrong |= find_forbidden_leads(text.data + at, block) & within;
        }
        wrong |= expected ^ (high & within & ~leads);
        if (wrong)
            return at + bits_first(wrong);
    }
    return owed ? text.length : SIZE_MAX;
}

static size_t find_copy_stops(const char *data, size_t start, size_t stop, uint32_t *stops)
{
    uint32_t *out = stops;
    for (size_t at = start; at < stop; at += BLOCK_SIZE) {
        struct block block = block_load(data + at);
        uint64_t found = block_equal(block, '\t') | block_equal(block, '\n') | block_equal(block, '\\');
        out = bits_write(out, found & bits_within(stop - at), (uint32_t)at);
    }
    return (size_t)(out - stops);
}
