/*
 * Mementos lie in the order in which they were added, and an open-addressed table has their places. A place
 * is written after its memento, and 0 is that of one which no stamp equals.
 *
 * Small heads, such as a dictionary's indices, are also the indices of an array of their answers. That is
 * searched first while nearly all mementos are in it.
 */
#include "lookup/mementos.h"

#include <stdatomic.h>

enum {
    SPARSENESS = 4, /* homes for each key, at the least */
    REACH = 8,      /* how far from its home a place may lie, which bounds what collisions cost */
    INDIRECT_SHARE = 8,
    STRIDE = 256,
    CACHE_LINE = 64,
    FETCHED_AHEAD = 4096, /* bytes of stamps, which mostly come from far memory */
};

struct stamp {
    uint64_t head, tail;
};

struct memento {
    struct stamp stamp;
    uint32_t answer;
};

struct mementos {
    _Atomic uint32_t *places; /* REACH more follow the last home */
    _Atomic uint32_t *direct; /* answers plus one, or 0; as many as there are homes, and a last 0 */
    size_t homes;
    unsigned shift;               /* from a hash to a home */
    _Atomic uint64_t direct_tail; /* of all the stamps in `direct`; 0 until there is one */
    atomic_size_t count, direct_count;
    struct memento all[];
};

#define PEEK(place) atomic_load_explicit(place, memory_order_acquire)
#define POKE(place, value) atomic_store_explicit(place, value, memory_order_release)

struct mementos *mementos_create(struct region *region, size_t keys, struct error *error)
{
    const unsigned shift = (unsigned)__builtin_clzll(SPARSENESS * keys);
    const size_t homes = (size_t)1 << (64 - shift);
    const size_t size = sizeof(struct mementos) + homes / 2 * sizeof(struct memento) +
                        (2 * homes + REACH + 1) * sizeof(uint32_t);
    if (!region_init(region, NULL, error))
        return NULL;
    struct mementos *self = region_claim_scattered(region, size, error);
    if (!self) {
        region_release(region);
        return NULL;
    }
    _Atomic uint32_t *places = (_Atomic uint32_t *)(self->all + homes / 2);
    *self = (struct mementos){places, places + homes + REACH, homes, shift, .count = 1};
    return self;
}

static ALWAYS_INLINE struct stamp stamp_at(struct stamps stamps, size_t index)
{
    const char *item = stamps.items + index * stamps.width;
    return stamps.width == WIDE_STAMP
               ? (struct stamp){word_load(item + sizeof(uint64_t)), word_load(item) + 1}
               : (struct stamp){unsigned_load(item, stamps.width), stamps.tail};
}

/* The fold keeps heads that rise in equal steps from gathering in a few runs of homes. */
static ALWAYS_INLINE size_t home_of(struct stamp stamp, unsigned shift)
{
    const uint64_t golden = UINT64_C(0x9E3779B97F4A7C15), mixed = (stamp.head + stamp.tail * golden) * golden;
    return (mixed ^ mixed >> 32) * golden >> shift;
}

/* Sets `answer` in any case. */
static ALWAYS_INLINE bool recognise(const struct memento *memento, struct stamp stamp, uint32_t *answer)
{
    const uint64_t difference = (memento->stamp.head ^ stamp.head) | (memento->stamp.tail ^ stamp.tail);
    *answer = memento->answer;
    return !difference;
}

/* What a search holds in registers. */
struct search {
    const struct memento *all;
    _Atomic uint32_t *places, *direct;
    size_t homes;
    unsigned shift;
};

static ALWAYS_INLINE void fetch_stamps(struct stamps stamps, size_t index)
{
    if (index * stamps.width % CACHE_LINE == 0)
        __builtin_prefetch(stamps.items + index * stamps.width + FETCHED_AHEAD);
}

/* These two try one STRIDE of stamps, and append to `sought` those that they do not find. */

static ALWAYS_INLINE uint32_t *try_direct(struct search search, struct stamps stamps, size_t first,
                                          uint32_t *answers, uint32_t *sought)
{
#pragma GCC unroll 16
    for (size_t n = 0; n < STRIDE; n++) {
        fetch_stamps(stamps, n);
        const uint32_t known = PEEK(search.direct + MIN(stamp_at(stamps, n).head, search.homes));
        answers[n] = known - 1;
        if (UNLIKELY(!known))
            *sought++ = (uint32_t)(first + n);
    }
    return sought;
}

/* In stages, so that the cache misses of different stamps overlap. */
static ALWAYS_INLINE uint32_t *try_homes(struct search search, struct stamps stamps, size_t first,
                                         uint32_t *answers, uint32_t *sought)
{
    uint32_t places[STRIDE];
#pragma GCC unroll 8
    for (size_t n = 0; n < STRIDE; n++) {
        fetch_stamps(stamps, n);
        places[n] = (uint32_t)home_of(stamp_at(stamps, n), search.shift);
        __builtin_prefetch(search.places + places[n]);
    }
#pragma GCC unroll 8
    for (size_t n = 0; n < STRIDE; n++) {
        places[n] = PEEK(search.places + places[n]);
        __builtin_prefetch(search.all + places[n]);
    }
#pragma GCC unroll 8
    for (size_t n = 0; n < STRIDE; n++) {
        *sought = (uint32_t)(first + n);
        sought += !recognise(search.all + places[n], stamp_at(stamps, n), &answers[n]);
    }
    return sought;
}

static ALWAYS_INLINE size_t search_first(struct search search, bool is_direct, struct stamps stamps,
                                         size_t count, uint32_t *answers, uint32_t *sought)
{
    uint32_t *end = sought;
    size_t first = 0;
    for (; first + STRIDE <= count; first += STRIDE, stamps.items += STRIDE * stamps.width) {
        end = is_direct ? try_direct(search, stamps, first, answers + first, end)
                        : try_homes(search, stamps, first, answers + first, end);
    }
    while (first < count)
        *end++ = (uint32_t)first++;
    return (size_t)(end - sought);
}

/* Each pass over those that are still `sought` goes one place further, without a branch. */
static ALWAYS_INLINE size_t search_width(const struct mementos *self, struct stamps stamps, size_t width,
                                         size_t count, uint32_t *answers, uint32_t *strangers,
                                         uint32_t *sought)
{
    const struct search search = {self->all, self->places, self->direct, self->homes, self->shift};
    const size_t direct_count = self->direct_count;
    const bool is_direct = width != WIDE_STAMP && stamps.tail == self->direct_tail &&
                           self->count - direct_count < direct_count / INDIRECT_SHARE;
    stamps.width = width;
    size_t left = search_first(search, is_direct, stamps, count, answers, sought), unknown = 0;
    for (size_t distance = !is_direct && count % STRIDE == 0; distance < REACH; distance++) {
        const size_t total = left;
        left = 0;
        for (size_t n = 0; n < total; n++) {
            const size_t home = home_of(stamp_at(stamps, sought[n]), search.shift);
            __builtin_prefetch(search.all + PEEK(search.places + home + distance));
        }
        for (size_t n = 0; n < total; n++) {
            const uint32_t i = strangers[unknown] = sought[left] = sought[n];
            const struct stamp stamp = stamp_at(stamps, i);
            const uint32_t place = PEEK(search.places + home_of(stamp, search.shift) + distance);
            unknown += !place;
            left += !recognise(search.all + place, stamp, &answers[i]) & (place != 0);
        }
    }
    memcpy(strangers + unknown, sought, left * sizeof *sought);
    return unknown + left;
}

size_t mementos_search(const struct mementos *self, const struct stamps *stamps, size_t count,
                       uint32_t *answers, uint32_t *strangers, uint32_t *spare)
{
    switch (stamps->width) {
    case sizeof(uint8_t):
        return search_width(self, *stamps, sizeof(uint8_t), count, answers, strangers, spare);
    case sizeof(uint16_t):
        return search_width(self, *stamps, sizeof(uint16_t), count, answers, strangers, spare);
    case sizeof(uint32_t):
        return search_width(self, *stamps, sizeof(uint32_t), count, answers, strangers, spare);
    case sizeof(uint64_t):
        return search_width(self, *stamps, sizeof(uint64_t), count, answers, strangers, spare);
    default:
        return search_width(self, *stamps, WIDE_STAMP, count, answers, strangers, spare);
    }
}

static void add_direct(struct mementos *self, struct stamp stamp, uint32_t answer)
{
    if (stamp.tail != self->direct_tail || stamp.head >= self->homes)
        return;
    POKE(self->direct + stamp.head, answer + 1);
    POKE(&self->direct_count, self->direct_count + 1);
}

void mementos_add(struct mementos *self, const struct stamps *stamps, size_t index, uint32_t answer)
{
    const struct stamp stamp = stamp_at(*stamps, index);
    const size_t count = self->count;
    _Atomic uint32_t *home = self->places + home_of(stamp, self->shift), *place = home;
    for (uint32_t known; *place; place++) {
        if (recognise(self->all + *place, stamp, &known) || place + 1 == home + REACH)
            return;
    }
    if (count == self->homes / 2)
        return;
    self->all[count] = (struct memento){stamp, answer};
    POKE(place, (uint32_t)count);
    POKE(&self->count, count + 1);
    if (!self->direct_tail)
        self->direct_tail = stamps->tail;
    add_direct(self, stamp, answer);
}
