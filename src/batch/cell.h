/* One value of one record or row, as text. */
#pragma once

#include "value/lanes.h"

/* What a value was at its source. Kinds other than text are spelt one way, despite --decimal or --dates. */
enum cell_kind {
    CELL_TEXT,
    CELL_NULL,    /* no text */
    CELL_NUMBER,  /* in JSON's grammar */
    CELL_BOOLEAN, /* true or false */
    CELL_DATE,    /* ISO 8601 */
    CELL_JSON,    /* an array or an object */
};

/* A view of unescaped UTF-8, followed by PADDING readable bytes. */
struct cell {
    const char *data;
    uint32_t length;
    uint8_t kind;
    bool kept; /* what it would replace stays: the record's own value, or in a dynamic lookup the row's */
};

static inline struct text cell_text(struct cell cell)
{
    return (struct text){cell.data, cell.length};
}

static inline struct cell cell_of(struct text text, enum cell_kind kind)
{
    return (struct cell){text.data, (uint32_t)text.length, (uint8_t)kind, false};
}

/* An empty cell, with its padding. */
static inline struct cell cell_empty(enum cell_kind kind)
{
    static const char padding[64];
    return cell_of((struct text){padding, 0}, kind);
}

/* A member that its record lacks. */
static inline struct cell cell_absent(void)
{
    struct cell cell = cell_empty(CELL_NULL);
    cell.kept = true;
    return cell;
}

/*
 * Counts the bytes that some writer would have to escape: the separator, quotes, backslashes and control
 * characters. Most text has none, and is copied as it is.
 */
static inline size_t count_special(struct text text, char separator)
{
    enum { STEP = 3 * LANES }; /* so that the loop seldom ends where the processor did not expect it to */
    static const uint64_t edge[2 * STEP / 8] = {EVERY_BYTE(1), EVERY_BYTE(1), EVERY_BYTE(1),
                                                EVERY_BYTE(1), EVERY_BYTE(1), EVERY_BYTE(1)};
    size_t count = 0, done = 0;
    do {
        const char *ones = (const char *)edge + STEP - MIN(text.length - done, STEP);
        lanes found = {0};
#pragma GCC unroll 3
        for (size_t at = 0; at < STEP; at += LANES) {
            lanes bytes = lanes_load(text.data + done + at);
            lanes special = (bytes == (uint8_t)separator) | (bytes == '"') | (bytes == '\\') | (bytes < ' ');
            found += special & lanes_load(ones + at);
        }
        count += lanes_sum(found);
        done += STEP;
    } while (done < text.length);
    return count;
}
