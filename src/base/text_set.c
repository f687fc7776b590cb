#include "base/text_set.h"

#include "base/hash.h"

enum { FEWEST_SLOTS = 32, MOST_TEXTS = INT32_MAX, STRIDE = 64 };

/* A text is placed by the start of its hash, so growing reads no text, and writes in order. */
struct slot {
    uint32_t hash;
    uint32_t ordinal; /* the text's number plus one; 0 if the slot is free */
};

static uint32_t hash_of(const struct text_set *set, struct text text)
{
    return (uint32_t)text_hash(text, set->seed);
}

static size_t home_of(const struct buffer *slots, uint32_t hash)
{
    return hash * BUFFER_COUNT(slots, struct slot) >> 32;
}

/* The first slot from `place` on that is free or has this hash. */
static struct slot *next_alike(const struct buffer *slots, size_t place, uint32_t hash)
{
    for (;; place++) {
        struct slot *slot =
            BUFFER_ITEMS(slots, struct slot) + (place & (BUFFER_COUNT(slots, struct slot) - 1));
        if (!slot->ordinal || slot->hash == hash)
            return slot;
    }
}

/* The text's slot, or the free one where it would go. */
static struct slot *find_slot(const struct text_set *set, struct text text, uint32_t hash)
{
    struct slot *slot = next_alike(&set->slots, home_of(&set->slots, hash), hash);
    while (slot->ordinal && !text_equal(text_set_at(set, slot->ordinal - 1), text))
        slot = next_alike(&set->slots, (size_t)(slot - BUFFER_ITEMS(&set->slots, struct slot)) + 1, hash);
    return slot;
}

static bool make_slots(struct buffer *slots, size_t count, struct error *error)
{
    if (!buffer_reuse(slots, count * sizeof(struct slot), error))
        return false;
    buffer_favour_huge_pages(slots);
    memset(slots->data, 0, slots->length);
    return true;
}

static bool grow(struct text_set *set, struct error *error)
{
    const size_t count = BUFFER_COUNT(&set->slots, struct slot);
    if (!count) {
        set->seed = set->seed ? set->seed : hash_seed();
        return make_slots(&set->slots, FEWEST_SLOTS, error);
    }
    if (text_set_count(set) >= MOST_TEXTS)
        return fail(error, "there are more than the limit of %s distinct values", counted(MOST_TEXTS).text);
    struct buffer wider = {0};
    if (!make_slots(&wider, 2 * count, error))
        return false;
    struct slot *from = BUFFER_ITEMS(&set->slots, struct slot), *to = BUFFER_ITEMS(&wider, struct slot);
    for (size_t i = 0; i < count; i++) {
        if (!from[i].ordinal)
            continue;
        size_t place = home_of(&wider, from[i].hash);
        while (to[place].ordinal)
            place = (place + 1) & (2 * count - 1);
        to[place] = from[i];
    }
    buffer_release(&set->slots);
    set->slots = wider;
    return true;
}

size_t text_set_find(const struct text_set *set, struct text text)
{
    return set->slots.length ? (size_t)find_slot(set, text, hash_of(set, text))->ordinal - 1 : NOT_IN_SET;
}

/* Each search reads a slot, a text and its bytes in turn. Here the searches take each step together. */
static void find_stride(const struct text_set *set, const struct text *texts, size_t count, size_t *numbers)
{
    const struct slot *slots = BUFFER_ITEMS(&set->slots, struct slot);
    const struct text *known = BUFFER_ITEMS(&set->texts, struct text), *likely[STRIDE];
    uint32_t hashes[STRIDE];
    for (size_t i = 0; i < count; i++)
        prefetch_far(slots + home_of(&set->slots, hashes[i] = hash_of(set, texts[i])));
    for (size_t i = 0; i < count; i++) {
        const struct slot *slot = next_alike(&set->slots, home_of(&set->slots, hashes[i]), hashes[i]);
        prefetch_far(likely[i] = slot->ordinal ? &known[slot->ordinal - 1] : &texts[i]);
    }
    for (size_t i = 0; i < count; i++) {
        prefetch_far(likely[i]->data);
        prefetch_far(likely[i]->data + likely[i]->length);
    }
    for (size_t i = 0; i < count; i++)
        numbers[i] = (size_t)find_slot(set, texts[i], hashes[i])->ordinal - 1;
}

void text_set_find_all(const struct text_set *set, const struct text *texts, size_t count, size_t *numbers)
{
    for (size_t done = 0; set->slots.length && done < count; done += STRIDE)
        find_stride(set, texts + done, MIN(count - done, STRIDE), numbers + done);
    for (size_t i = 0; !set->slots.length && i < count; i++)
        numbers[i] = NOT_IN_SET;
}

void text_set_prefetch(const struct text_set *set, struct text text)
{
    if (set->slots.length)
        prefetch_far(BUFFER_ITEMS(&set->slots, struct slot) + home_of(&set->slots, hash_of(set, text)));
}

bool text_set_add(struct text_set *set, struct text text, size_t *number, struct error *error)
{
    if (2 * text_set_count(set) >= BUFFER_COUNT(&set->slots, struct slot) && !grow(set, error))
        return false;
    const uint32_t hash = hash_of(set, text);
    struct slot *slot = find_slot(set, text, hash);
    if (!slot->ordinal) {
        if (!buffer_append(&set->texts, &text, sizeof text, error))
            return false;
        *slot = (struct slot){hash, (uint32_t)text_set_count(set)};
    }
    *number = slot->ordinal - 1;
    return true;
}

bool text_set_keep(struct text_set *set, struct text text, size_t *number, struct arena *arena,
                   struct error *error)
{
    return (*number = text_set_find(set, text)) != NOT_IN_SET ||
           ((text.data = arena_copy(arena, text, error)) && text_set_add(set, text, number, error));
}

void text_set_clear(struct text_set *set)
{
    set->texts.length = set->slots.length = 0;
}

void text_set_release(struct text_set *set)
{
    buffer_release(&set->texts);
    buffer_release(&set->slots);
}
