#include "format/json/keys.h"

#include "base/hash.h"

enum { FIRST_BUCKETS = 64 };

/* The parent's address is the seed, so a file cannot be made to fill one bucket. */
static struct key **bucket_of(const struct keys *keys, const struct key *parent, struct text name)
{
    return &keys->buckets[text_hash(name, (uintptr_t)parent) & (keys->bucket_count - 1)];
}

static void put_in_bucket(struct keys *keys, struct key *key)
{
    struct key **bucket = bucket_of(keys, key->parent, key->name);
    key->bucket = *bucket;
    *bucket = key;
}

static bool make_buckets(struct keys *keys, size_t count, struct error *error)
{
    struct key **buckets = arena_array(keys->arena, count, sizeof *buckets, error);
    if (!buckets)
        return false;
    keys->buckets = buckets;
    keys->bucket_count = count;
    for (struct key *key = keys->root->younger; key; key = key->younger)
        put_in_bucket(keys, key);
    return true;
}

bool keys_init(struct keys *keys, struct arena *arena, struct error *error)
{
    struct key *root = arena_array(arena, 1, sizeof *root, error);
    *keys = (struct keys){.arena = arena, .root = root, .youngest = root};
    return root && make_buckets(keys, FIRST_BUCKETS, error);
}

struct key *keys_find(const struct keys *keys, const struct key *parent, const struct text *name)
{
    struct text text = name ? *name : TEXT("");
    struct key *key = *bucket_of(keys, parent, text);
    while (key && !(key->parent == parent && key->is_element == !name && text_equal(key->name, text)))
        key = key->bucket;
    return key;
}

struct key *keys_add(struct keys *keys, struct key *parent, const struct text *name, struct error *error)
{
    struct key *key = keys_find(keys, parent, name);
    if (key)
        return key;
    struct text text = name ? *name : TEXT("");
    if ((keys->count == keys->bucket_count && !make_buckets(keys, 4 * keys->count, error)) ||
        !(text.data = arena_copy(keys->arena, text, error)) ||
        !(key = arena_take(keys->arena, sizeof *key, error)))
        return NULL;
    *key =
        (struct key){.parent = parent, .name = text, .is_element = !name, .number = (uint32_t)keys->count++};
    keys->youngest->younger = key;
    keys->youngest = key;
    put_in_bucket(keys, key);
    return key;
}

/* Cuts the first part off a path, and says whether another follows. */
static bool take_part(struct text *path, struct text *part)
{
    const char *dot = memchr(path->data, '.', path->length);
    *part = dot ? text_between(path->data, dot) : *path;
    *path = text_after(*path, part->length + (dot != NULL));
    return dot != NULL;
}

struct key *keys_add_path(struct keys *keys, struct text path, struct error *error)
{
    struct key *key = keys->root;
    for (bool more = true; more && key;) {
        struct text part;
        more = take_part(&path, &part);
        key = keys_add(keys, key, &part, error);
    }
    return key;
}

struct key *keys_find_path(const struct keys *keys, const struct key *parent, struct text name)
{
    struct key *key = keys_find(keys, parent, &name);
    for (bool more = !key; more && parent; parent = key) {
        struct text part;
        more = take_part(&name, &part);
        key = keys_find(keys, parent, &part);
    }
    return key;
}

bool key_write_path(const struct key *key, struct buffer *out, struct error *error)
{
    if (!key_is_top(key) && !(key_write_path(key->parent, out, error) &&
                              buffer_append_text(out, key->is_element ? TEXT("[]") : TEXT("."), error)))
        return false;
    return buffer_append_text(out, key->name, error);
}
