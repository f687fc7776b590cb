/*
 * Checks a record and finds its members in one pass, for records too varied to have shapes worth learning.
 * Like a match it only vouches: whatever is rare or wrong is left to the grammar, which has the words for it.
 */
#include "format/json/grammar.h"
#include "format/json/shapes.h"
#include "format/json/text.h"

enum { DEEPEST = 32 };

struct walker {
    struct shapes *shapes;
    struct span *spans;
    size_t record;
    bool one_line;
};

static inline const char *skip_space(const struct walker *walker, const char *at)
{
    if (LIKELY(*at > ' '))
        return at;
    return walker->one_line ? json_skip_blanks(at) : json_skip_space(at);
}

/* A survey must not list the keys of a record that proves malformed, so there only known keys will do. */
static struct key *find_key(const struct walker *walker, struct key *parent, const struct text *name)
{
    struct shapes *shapes = walker->shapes;
    struct key *key = keys_find(&shapes->seen, parent, name);
    struct error met_again;
    if (!key && !shapes->watch->is_survey)
        key = shapes_add_key(shapes, parent, name, walker->record, &met_again);
    return key && !shapes_judge_key(shapes, key) ? key : NULL;
}

static inline struct key *find_member(const struct walker *walker, struct key *parent, struct text name)
{
    /* A name has no NUL, so its first bytes tell it from any other that is as short. */
    lane_words head = (lane_words)(lanes_load(name.data) & lanes_first(name.length));
    uint64_t hash = (head[0] + 5 * head[1] + name.length + (uintptr_t)parent) * UINT64_C(0x9E3779B97F4A7C15);
    struct recent_key *recent = &walker->shapes->recent[hash >> (64 - RECENT_KEY_BITS)];
    if (LIKELY(recent->head[0] == head[0] && recent->head[1] == head[1] && recent->parent == parent &&
               (name.length < LANES || text_equal(recent->key->name, name))))
        return recent->key;
    struct key *key = find_key(walker, parent, &name);
    if (key)
        *recent = (struct recent_key){{head[0], head[1]}, parent, key};
    return key;
}

static const char *walk_escaped(const char *start, const struct key *key)
{
    const char *end = start;
    if (json_check(&end, true) || (key && key->watch && json_find_lone_surrogate(text_between(start, end))))
        return NULL;
    return end;
}

static const char *walk_object(const struct walker *walker, const char *at, struct key *key, unsigned depth);
static const char *walk_array(const struct walker *walker, const char *at, struct key *key, unsigned depth);

/* These three return the value's end, or NULL. `key` is NULL where keys are of no interest. */
static inline const char *walk_value(const struct walker *walker, const char *at, struct key *key,
                                     unsigned depth)
{
    if (*at == '"') {
        const char *end = json_skip_plain(at + 1);
        return LIKELY(*end == '"') ? end + 1 : walk_escaped(at, key);
    }
    if (*at != '{' && *at != '[')
        return json_quick_word_end(at);
    if (depth == DEEPEST)
        return NULL;
    bool lists = walker->shapes->watch->is_survey;
    return *at == '{' ? walk_object(walker, at, key && (lists || key->watch) ? key : NULL, depth + 1)
                      : walk_array(walker, at, lists ? key : NULL, depth + 1);
}

static const char *walk_array(const struct walker *walker, const char *at, struct key *key, unsigned depth)
{
    if (*(at = skip_space(walker, at + 1)) == ']')
        return at + 1;
    if (key && !(key = find_key(walker, key, NULL)))
        return NULL;
    while ((at = walk_value(walker, at, key, depth))) {
        if (*(at = skip_space(walker, at)) != ',')
            return *at == ']' ? at + 1 : NULL;
        at = skip_space(walker, at + 1);
    }
    return NULL;
}

static const char *walk_object(const struct walker *walker, const char *at, struct key *key, unsigned depth)
{
    const char *data = walker->shapes->chunk.data;
    if (*(at = skip_space(walker, at + 1)) == '}')
        return at + 1;
    while (*at == '"') {
        const char *quote = json_skip_plain(at + 1);
        struct key *member = NULL;
        if (*quote != '"' || (key && !(member = find_member(walker, key, text_between(at + 1, quote)))) ||
            *(at = skip_space(walker, quote + 1)) != ':')
            return NULL;
        const char *value = skip_space(walker, at + 1);
        if (!(at = walk_value(walker, value, member, depth)))
            return NULL;
        if (member && member->watch) {
            struct span *span = &walker->spans[member->watch->number];
            if (span->start)
                return NULL;
            *span = (struct span){(uint32_t)(value - data), (uint32_t)(at - data)};
        }
        if (*(at = skip_space(walker, at)) != ',')
            return *at == '}' ? at + 1 : NULL;
        at = skip_space(walker, at + 1);
    }
    return NULL;
}

const char *shapes_walk(struct shapes *shapes, const char *start, size_t record, bool one_line,
                        struct span *spans)
{
    struct walker walker = {shapes, spans, record, one_line};
    return *start == '{' ? walk_object(&walker, start, shapes->seen.root, 1) : NULL;
}
