#include "base/sort.h"

enum { FEW_PAIRS = 48, MOST_DIGIT_BITS = 12 };

static void insertion_sort(struct pair *pairs, size_t count)
{
    for (size_t i = 1; i < count; i++) {
        struct pair moving = pairs[i];
        size_t place = i;
        for (; place && pairs[place - 1].key > moving.key; place--)
            pairs[place] = pairs[place - 1];
        pairs[place] = moving;
    }
}

static void distribute(const struct pair *from, struct pair *to, size_t count, unsigned shift, unsigned bits)
{
    size_t places[1 << MOST_DIGIT_BITS];
    size_t digits = (size_t)1 << bits, mask = digits - 1;
    memset(places, 0, digits * sizeof *places);
    for (size_t i = 0; i < count; i++)
        places[from[i].key >> shift & mask]++;
    for (size_t digit = 0, total = 0; digit < digits; digit++) {
        size_t share = places[digit];
        places[digit] = total;
        total += share;
    }
    for (size_t i = 0; i < count; i++)
        to[places[from[i].key >> shift & mask]++] = from[i];
}

struct pair *pairs_sort(struct pair *pairs, struct pair *spare, size_t count)
{
    if (count <= FEW_PAIRS) {
        insertion_sort(pairs, count);
        return pairs;
    }
    uint64_t varying = 0;
    bool sorted = true;
    for (size_t i = 1; i < count; i++) {
        varying |= pairs[i].key ^ pairs[0].key;
        sorted &= pairs[i - 1].key <= pairs[i].key;
    }
    if (sorted)
        return pairs;

    /* Wide digits save passes, but only pay for their counters on many pairs. */
    unsigned bits = count < 4096 ? 8 : MOST_DIGIT_BITS;
    while (varying) {
        unsigned shift = (unsigned)__builtin_ctzll(varying);
        distribute(pairs, spare, count, shift, bits);
        varying &= ~((((uint64_t)1 << bits) - 1) << shift);
        struct pair *result = spare;
        spare = pairs;
        pairs = result;
    }
    return pairs;
}
