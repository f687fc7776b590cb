/* The keys asked of a database, numbered in that order, each with its rows in the order they came. */
#pragma once

#include "base/region.h"
#include "base/text_set.h"
#include "batch/stream.h"

/* Zeroed, it can be released. One thread at a time. */
struct memo {
    struct stream stream; /* see memo_replay */
    struct budget *budget;
    struct text_set keys;
    struct buffer entries; /* one for each key */
    struct region region;
    struct arena arena; /* in the region: the keys' bytes, and the rows */
    uint64_t row_count;
    uint64_t epoch; /* how often all has been forgotten */

    uint64_t round;
    struct buffer chosen; /* the numbers of this round's keys */
    size_t next_chosen;
    const struct memo_row *next_row;
};

/* Rows have all the columns of `model`. */
bool memo_init(struct memo *memo, const struct stream *model, struct budget *budget, struct error *error);
void memo_release(struct memo *memo);

size_t memo_size(const struct memo *memo);
bool memo_forget(struct memo *memo, struct error *error);

/* Gives a key's number. A new key has the next, and no rows yet. */
bool memo_enter(struct memo *memo, struct text key, size_t *number, struct error *error);

/* Starts a round, with no key chosen. */
void memo_begin(struct memo *memo);
bool memo_choose(struct memo *memo, size_t number, struct error *error);

/* Gives key `number` a copy of cell `record` of each column. */
bool memo_add_row(struct memo *memo, size_t number, const struct cell *const *columns, size_t record,
                  struct error *error);

/* The rows of the chosen keys. The stream is the memo's own, and is not closed. */
struct stream *memo_replay(struct memo *memo);
