/*
 * A version's rows, as a list of stretches of blocks.
 *
 * A row is known by its block and its place there. No change moves a row, so two rows that are both in two
 * versions have the same order in each.
 */
#pragma once

#include "base/memory.h"

#define MOST_STORED_ROWS UINT32_MAX

struct span {
    uint64_t block;
    uint32_t first; /* of the block's rows, from 0 */
    uint32_t count;
    uint64_t line; /* of that row in the version, from 1 */
};

/* Zeroed, it is empty. Its lines ascend: from 1 without a gap, unless it is a part of a version. */
struct spans {
    struct buffer storage;
    uint64_t row_count;
};

static inline const struct span *spans_items(const struct spans *spans)
{
    return BUFFER_ITEMS(&spans->storage, const struct span);
}

static inline size_t spans_count(const struct spans *spans)
{
    return BUFFER_COUNT(&spans->storage, struct span);
}

/* Adds a span with the line that it has. */
bool spans_pick(struct spans *spans, struct span span, struct error *error);
/* Adds a span as the next lines of a whole version. */
bool spans_append(struct spans *spans, struct span span, struct error *error);
void spans_release(struct spans *spans);

/* Appends the list's bytes, in which whatever it shares with `base` takes few. */
bool spans_encode(const struct spans *spans, const struct spans *base, struct buffer *out,
                  struct error *error);
/* Bytes that are no list give a part of one, which the caller tells by the number of rows. */
bool spans_decode(struct spans *spans, const struct spans *base, struct text bytes, struct error *error);

/* Picks the rows of `spans` that are not in `others`. */
bool spans_subtract(struct spans *rest, const struct spans *spans, const struct spans *others,
                    struct error *error);

/*
 * Cuts the list wherever no block has rows on both sides, and gives the index at which each piece ends, as
 * `size_t`. A piece is one block with the rows that later changes put among its own.
 */
bool spans_cut(const struct spans *spans, struct buffer *ends, struct error *error);
