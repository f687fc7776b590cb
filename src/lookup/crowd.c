#include "lookup/crowd.h"

#include "value/pattern.h"

enum {
    SMALLEST_CROWD = 4,
    LARGE_CROWD = 256,
    SHORT_CLUE = 3,
    LONGEST_CLUE = 8,
    FILTER_SPREAD = 6, /* log2 of the filter's bits for each pattern */
    TALLY_SPREAD = 3,  /* and of the tallies */
};

struct crowd {
    uint64_t filter; /* a bit for the start of each clue's hash */
    uint64_t ladder; /* from a clue's hash to the first of its rows; the next rung has their end */
    uint64_t rows;
    uint64_t precedence;
    uint32_t filter_shift;
    uint32_t lengths; /* a bit for each that a clue has */
};

static struct crowd crowd_of(const struct row *row)
{
    struct crowd crowd;
    memcpy(&crowd, row_span(row, 1, 1).data, sizeof crowd);
    return crowd;
}

uint64_t crowd_precedence(const struct row *crowd)
{
    return crowd_of(crowd).precedence;
}

/* A clue's hash is the word that it starts, times this. Clues that collide only share their suspects. */
static inline uint64_t multiplier_for(unsigned length)
{
    return length ? UINT64_C(0x9E3779B97F4A7C15) << 8 * (LONGEST_CLUE - length) : 0;
}

/* It keeps the hash's start, and lies between a ladder's ends. */
static inline uint64_t point_of(uint64_t hash)
{
    return (hash & ~UINT64_C(3)) | 2;
}

/* Goes over what could be a pattern's clue. Set the first two, and zero the others. */
struct clues {
    struct text rest;
    unsigned lengths; /* a bit for each that is allowed */
    struct text literal;
    unsigned length;
    uint64_t hash;
};

static bool clues_next(struct clues *clues)
{
    while (!clues->length || clues->literal.length < clues->length) {
        if (!pattern_next_literal(&clues->rest, &clues->literal))
            return false;
        for (clues->length = MIN(clues->literal.length, LONGEST_CLUE);
             !(clues->lengths >> clues->length & 1);)
            clues->length--;
    }
    clues->hash = word_load(clues->literal.data) * multiplier_for(clues->length);
    clues->literal = text_after(clues->literal, 1);
    return true;
}

struct forming {
    const struct lookup *lookup;
    const struct interval *intervals;
    size_t count;
    uint32_t *tallies; /* of the patterns' clues, by the start of the hash */
    unsigned tally_shift;
    unsigned lengths;
};

static struct clues clues_of(const struct forming *forming, size_t index)
{
    const struct table *table = &forming->lookup->table;
    const struct row *row = table_at(table, forming->intervals[index].row);
    return (struct clues){constraint_pattern(forming->lookup->indexed, table, row), forming->lengths};
}

/* Each length costs a pass over every text, so a small crowd makes do with one beyond the short ones. */
static unsigned allowed_lengths(const struct forming *forming)
{
    size_t common = LONGEST_CLUE;
    for (size_t i = 0; i < forming->count; i++) {
        size_t longest = 0;
        for (struct clues all = clues_of(forming, i); pattern_next_literal(&all.rest, &all.literal);)
            longest = MAX(longest, all.literal.length);
        common = longest > SHORT_CLUE ? MIN(common, longest) : common;
    }
    const unsigned longer =
        forming->count >= LARGE_CROWD ? (1u << 6 | 1u << LONGEST_CLUE) & ~0u << common : 0;
    return ((2u << SHORT_CLUE) - 1) | 1u << common | longer;
}

/* The one that the fewest texts should hold: long, and rare in the crowd. With no literal, it is empty. */
static struct clues best_clue(const struct forming *forming, size_t index)
{
    struct clues best = {0};
    uint64_t least = UINT64_MAX;
    for (struct clues clue = clues_of(forming, index); clues_next(&clue);) {
        uint64_t odds =
            forming->tallies[clue.hash >> forming->tally_shift] + (forming->count >> 2 * clue.length);
        if (odds < least)
            best = clue, least = odds;
    }
    return best;
}

/* Lists each pattern's clue and row, by precedence. Returns the clues' lengths, as bits. */
static unsigned choose_clues(const struct forming *forming, struct pair *pairs)
{
    for (size_t i = 0; i < forming->count; i++) {
        for (struct clues clue = clues_of(forming, i); clues_next(&clue);)
            forming->tallies[clue.hash >> forming->tally_shift]++;
    }
    unsigned lengths = 0;
    for (size_t i = 0; i < forming->count; i++) {
        struct clues clue = best_clue(forming, i);
        const size_t place = forming->lookup->plan->multiple == MULTIPLE_LAST ? forming->count - 1 - i : i;
        pairs[place] = (struct pair){point_of(clue.hash), forming->intervals[i].row};
        lengths |= 1u << clue.length;
    }
    return lengths;
}

/* Overwrites the pairs. */
static bool file_rows(struct crowd *crowd, struct chooser *chooser, struct pair *pairs, size_t count)
{
    const struct table *table = &chooser->lookup->table;
    const size_t filter_size = (UINT64_MAX >> crowd->filter_shift) / 8 + 1;
    uint64_t *filter = region_take(&chooser->cursor, filter_size, chooser->error);
    uint64_t *rows = filter ? region_take(&chooser->cursor, count * sizeof *rows, chooser->error) : NULL;
    if (!rows)
        return false;
    memset(filter, 0, filter_size);
    size_t clue_count = 0;
    for (size_t i = 0; i < count; i++) {
        const uint64_t hash = pairs[i].key, bit = hash >> crowd->filter_shift;
        filter[bit / 64] |= (uint64_t)1 << bit % 64;
        rows[i] = pairs[i].payload;
        if (!clue_count || pairs[clue_count - 1].key != hash)
            pairs[clue_count++] = (struct pair){hash, i};
    }
    struct ladder *ladder = ladder_create(&chooser->cursor, pairs, clue_count, 1, chooser->error);
    if (!ladder)
        return false;
    ladder->rungs[ladder->count - 1].payload = count;
    crowd->filter = table_offset(table, filter);
    crowd->ladder = table_offset(table, ladder);
    crowd->rows = table_offset(table, rows);
    return true;
}

static const struct row *form_crowd(struct group_builder *builder, const struct interval *intervals,
                                    size_t count)
{
    struct chooser *chooser = &builder->chooser;
    const struct table *table = &chooser->lookup->table;
    const unsigned shift = (unsigned)__builtin_clzll(count - 1);
    const size_t tallies_size = sizeof(uint32_t) << (64 - shift + TALLY_SPREAD);
    struct forming forming = {chooser->lookup, intervals, count,
                              slab_reuse(&builder->heap, table->region.budget, tallies_size, chooser->error),
                              shift - TALLY_SPREAD};
    if (!forming.tallies)
        return NULL;
    memset(forming.tallies, 0, tallies_size);
    forming.lengths = allowed_lengths(&forming);

    struct pair *pairs = builder->pairs.data;
    struct crowd padded[1 + PADDING / sizeof(struct crowd)] = {
        {.filter_shift = shift - FILTER_SPREAD, .lengths = choose_clues(&forming, pairs)}};
    padded->precedence = row_precedence(chooser->lookup, pairs->payload);
    return file_rows(padded, chooser, pairs_sort(pairs, pairs + count, count), count)
               ? chooser_make(chooser, ROLE_GROUP, table_at(table, intervals->row),
                              (struct text){(const char *)padded, sizeof *padded})
               : NULL;
}

bool crowds_form(struct group_builder *builder, struct lineup *lineup)
{
    struct interval *intervals = lineup->intervals;
    size_t kept = 0;
    for (size_t first = 0, after; first < lineup->count; first = after) {
        after = intervals_run_end(intervals, first, lineup->count);
        size_t count = after - first;
        if (count >= SMALLEST_CROWD) {
            const struct row *crowd = form_crowd(builder, intervals + first, count);
            if (!crowd)
                return false;
            intervals[first].row = table_offset(&builder->chooser.lookup->table, crowd);
            count = 1;
        }
        memmove(intervals + kept, intervals + first, count * sizeof *intervals);
        kept += count;
    }
    lineup->count = kept;
    return true;
}

/* A bit for each of `count` places, 64 at most, where the filter lets a clue start. */
static inline uint64_t sift_places(const struct table *table, const struct crowd *crowd, const char *bytes,
                                   size_t count, uint64_t multiplier)
{
    const uint64_t *filter = table_at(table, crowd->filter);
    uint64_t passed = 0;
    while (count--) {
        const uint64_t bit = word_load(bytes + count) * multiplier >> crowd->filter_shift;
        passed = 2 * passed + (filter[bit / 64] >> bit % 64 & 1);
    }
    return passed;
}

static bool follow_clue(struct crowd_search *search, const struct table *table, const struct crowd *crowd,
                        uint64_t point, struct error *error)
{
    const struct ladder *ladder = table_at(table, crowd->ladder);
    const struct pair *rung = ladder_search(ladder, point);
    const struct suspects suspects = {(const uint64_t *)table_at(table, crowd->rows) + rung->payload,
                                      rung[1].payload - rung->payload, (size_t)(rung - ladder->rungs)};
    if (rung->key != point || search->seen.data[suspects.clue])
        return true;
    if (!buffer_append(&search->found, &suspects, sizeof suspects, error))
        return false;
    search->seen.data[suspects.clue] = true;
    return true;
}

static bool seek_clues(struct crowd_search *search, const struct table *table, const struct crowd *crowd,
                       struct text text, unsigned length, struct error *error)
{
    const uint64_t multiplier = multiplier_for(length);
    const size_t places = !length ? 1 : text.length < length ? 0 : text.length - length + 1;
    for (size_t done = 0; done < places; done += 64) {
        const char *bytes = text.data + done;
        for (uint64_t passed = sift_places(table, crowd, bytes, MIN(places - done, 64), multiplier); passed;
             passed &= passed - 1) {
            uint64_t hash = word_load(bytes + __builtin_ctzll(passed)) * multiplier;
            if (!follow_clue(search, table, crowd, point_of(hash), error))
                return false;
        }
    }
    return true;
}

static bool make_flags(struct buffer *seen, size_t count, struct error *error)
{
    if (count <= seen->length)
        return true;
    char *flags = buffer_reuse(seen, count, error);
    if (flags)
        memset(flags, 0, count);
    return flags != NULL;
}

bool crowd_search(struct crowd_search *search, const struct table *table, const struct row *row,
                  struct text text, struct error *error)
{
    const struct crowd crowd = crowd_of(row);
    const size_t earlier = BUFFER_COUNT(&search->found, struct suspects);
    bool ok = make_flags(&search->seen, ((const struct ladder *)table_at(table, crowd.ladder))->count, error);
    for (unsigned lengths = crowd.lengths; ok && lengths; lengths &= lengths - 1)
        ok = seek_clues(search, table, &crowd, text, (unsigned)__builtin_ctz(lengths), error);
    for (size_t i = earlier; i < BUFFER_COUNT(&search->found, struct suspects); i++)
        search->seen.data[BUFFER_ITEMS(&search->found, struct suspects)[i].clue] = false;
    return ok;
}

void crowd_search_release(struct crowd_search *search)
{
    buffer_release(&search->found);
    buffer_release(&search->seen);
}
