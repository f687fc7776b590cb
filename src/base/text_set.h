/* Distinct texts, numbered in the order in which they were added. */
#pragma once

#include "base/arena.h"

#define NOT_IN_SET SIZE_MAX

enum { TEXTS_AHEAD = 16 };

/* Zeroed, it is empty. It does not copy the texts. */
struct text_set {
    struct buffer texts;
    struct buffer slots;
    uint64_t seed;
};

static inline size_t text_set_count(const struct text_set *set)
{
    return BUFFER_COUNT(&set->texts, struct text);
}

static inline struct text text_set_at(const struct text_set *set, size_t number)
{
    return BUFFER_ITEMS(&set->texts, struct text)[number];
}

size_t text_set_find(const struct text_set *set, struct text text);
/* The same for many, whose cache misses overlap. */
void text_set_find_all(const struct text_set *set, const struct text *texts, size_t count, size_t *numbers);
/* Starts to fetch what adding a new text will read. A loop does so for the one TEXTS_AHEAD. */
void text_set_prefetch(const struct text_set *set, struct text text);
/* Gives the text's number, which is the former count if it is new. */
bool text_set_add(struct text_set *set, struct text text, size_t *number, struct error *error);
/* The same, but a new text is copied into `arena`. */
bool text_set_keep(struct text_set *set, struct text text, size_t *number, struct arena *arena,
                   struct error *error);
/* Empties the set, and keeps what memory a small one needs. */
void text_set_clear(struct text_set *set);
void text_set_release(struct text_set *set);
