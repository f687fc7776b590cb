/* A tree of the keys that lead to values: those that records have, or those that columns ask for. */
#pragma once

#include "base/arena.h"

enum key_role {
    KEY_PLAIN,
    KEY_COLUMN,
    KEY_SHOWN, /* a column that is only looked at, so that nothing in it is a fault */
    KEY_RIVAL, /* a name as it was typed, when its column is a key that is spelt otherwise */
};

struct key {
    struct key *parent; /* NULL for the root, which is the record */
    struct text name;
    bool is_element;     /* stands for all elements of its parent, an array, and has no name */
    uint32_t number;     /* from 0, in the order of adding */
    struct key *younger; /* the next in that order */
    struct key *bucket;

    /* The rest is for the tree's user. */
    enum key_role role;
    uint64_t first_record;
    const struct key *watch; /* the same key among those asked for, or NULL */
    struct key *twin;
    struct move *moves;
};

struct keys {
    struct arena *arena; /* holds all of it, with copies of the names */
    struct key *root, *youngest;
    size_t count; /* without the root */
    struct key **buckets;
    size_t bucket_count;
};

bool keys_init(struct keys *keys, struct arena *arena, struct error *error);

/* In these two, a NULL `name` means the elements of an array. */
struct key *keys_find(const struct keys *keys, const struct key *parent, const struct text *name);
/* Finds the key, or adds it. */
struct key *keys_add(struct keys *keys, struct key *parent, const struct text *name, struct error *error);

/* Adds a key for each of a path's parts between dots, and returns the last. */
struct key *keys_add_path(struct keys *keys, struct text path, struct error *error);
/* Finds `name` as one key, or else as a path from `parent`. */
struct key *keys_find_path(const struct keys *keys, const struct key *parent, struct text name);

/* Appends the names that lead to a key, with dots between them, and `[]` for an array's elements. */
bool key_write_path(const struct key *key, struct buffer *out, struct error *error);

static inline bool key_is_top(const struct key *key)
{
    return key->parent && !key->parent->parent;
}
