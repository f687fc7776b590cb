/*
 * Checks records and finds their members by the shapes of the records before them.
 *
 * A record is scalars with joints between them: `{"id":` 7 `,"tags":[` "a" `,` "b" `]}`. The key of a scalar
 * fixes all the containers that are open around it, so a joint that was well formed after it once always is,
 * and leads to the same key. Each such move is learnt from a record that passed the grammar. A record that is
 * made of known moves, compared byte for byte, and of well-formed scalars is therefore well formed; any other
 * is left to the grammar.
 */
#pragma once

#include "format/json/keys.h"
#include "format/kernels.h"

/* Where a watched key's value lies in the chunk. Zeroed if the record has none. */
struct span {
    uint32_t start, end;
};

/* The keys that records are searched for. A record has one span for each, at the key's number. */
struct watch {
    struct keys keys;
    bool is_complete; /* a record may have no key at its top that is not a column */
    bool is_survey;   /* keys are wanted at every depth, and not only at the top and inside watched ones */
};

enum { RECENT_KEY_BITS = 9 };

/* Spares a walk most searches among the keys seen. */
struct recent_key {
    uint64_t head[2]; /* the name's first bytes, then zeros */
    const struct key *parent;
    struct key *key;
};

/* Lives in its arena, for one chunk. */
struct shapes {
    const struct kernels *kernels;
    const struct watch *watch;
    struct text chunk;
    struct keys seen;
    struct recent_key *recent;
    size_t move_count, lesson_count;
    uint32_t *stops; /* of strings, in a window of the chunk */
    size_t stop_count, next_stop;
};

bool shapes_init(struct shapes *shapes, const struct kernels *kernels, const struct watch *watch,
                 struct text chunk, struct arena *arena, struct error *error);

/* Whether so many of the chunk's first `records` had new shapes that walking is quicker than learning. */
static inline bool shapes_vary(const struct shapes *shapes, size_t records)
{
    enum { FREE_LESSONS = 32, RECORDS_A_LESSON = 128 };
    return shapes->lesson_count > FREE_LESSONS + records / RECORDS_A_LESSON;
}

/* Matching, walking and learning take records in their order, and fill zeroed `spans`. */

/* Both return the end of the object at `start`, or NULL if they cannot vouch for it. */
const char *shapes_match(struct shapes *shapes, const char *start, struct span *spans);
const char *shapes_walk(struct shapes *shapes, const char *start, size_t record, bool one_line,
                        struct span *spans);

enum lesson {
    LESSON_LEARNT,
    LESSON_NO_MEMORY,
    LESSON_TWICE,     /* a watched key has two values */
    LESSON_SURROGATE, /* a column's text holds half a surrogate pair */
    LESSON_RIVAL,
    LESSON_UNKNOWN, /* a key that a complete watch lacks */
};

/* Adds a key that is new among those seen. */
struct key *shapes_add_key(struct shapes *shapes, struct key *parent, const struct text *name, size_t record,
                           struct error *error);

/* Whether a record may have this key. */
static inline enum lesson shapes_judge_key(const struct shapes *shapes, const struct key *key)
{
    enum key_role role = key->watch ? key->watch->role : KEY_PLAIN;
    if (role == KEY_RIVAL)
        return LESSON_RIVAL;
    return role != KEY_COLUMN && shapes->watch->is_complete && key_is_top(key) ? LESSON_UNKNOWN
                                                                               : LESSON_LEARNT;
}

struct culprit {
    const char *at;
    const struct key *key;
};

/* Takes a well-formed object, the chunk's record number `record`. Only running out of memory sets `error`. */
enum lesson shapes_learn(struct shapes *shapes, const char *start, size_t record, struct span *spans,
                         struct culprit *culprit, struct error *error);
