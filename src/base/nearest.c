#include "base/nearest.h"

#include <ctype.h>
#include <stdio.h>

enum { COMPARED_BYTES = 64 };

static bool same_letter(char a, char b)
{
    return tolower((unsigned char)a) == tolower((unsigned char)b);
}

/* Insertions, deletions, changes and swaps of neighbours, ignoring case. */
static size_t edit_distance(struct text a, struct text b)
{
    size_t rows = MIN(a.length, COMPARED_BYTES), columns = MIN(b.length, COMPARED_BYTES);
    unsigned char cost[COMPARED_BYTES + 1][COMPARED_BYTES + 1];
    for (size_t i = 0; i <= rows; i++) {
        for (size_t j = 0; j <= columns; j++) {
            int least = (int)(i + j);
            if (i && j) {
                least = cost[i - 1][j - 1] + !same_letter(a.data[i - 1], b.data[j - 1]);
                least = MIN(least, MIN(cost[i - 1][j], cost[i][j - 1]) + 1);
            }
            if (i > 1 && j > 1 && same_letter(a.data[i - 1], b.data[j - 2]) &&
                same_letter(a.data[i - 2], b.data[j - 1]))
                least = MIN(least, cost[i - 2][j - 2] + 1);
            cost[i][j] = (unsigned char)least;
        }
    }
    return cost[rows][columns];
}

void nearest_offer(struct nearest *nearest, struct text name)
{
    struct text wanted = nearest->wanted;
    size_t distance = edit_distance(wanted, name);
    if (wanted.length > 1 && memmem(name.data, name.length, wanted.data, wanted.length))
        distance = MIN(distance, 2);

    size_t place = nearest->count;
    nearest->count = MIN(place + 1, NEAREST_KEPT);
    for (; place && nearest->distances[place - 1] > distance; place--) {
        if (place < NEAREST_KEPT) {
            nearest->names[place] = nearest->names[place - 1];
            nearest->distances[place] = nearest->distances[place - 1];
        }
    }
    if (place < NEAREST_KEPT) {
        nearest->names[place] = name;
        nearest->distances[place] = distance;
    }
}

bool nearest_hint(const struct nearest *nearest, struct error *error)
{
    if (!nearest->count)
        return false;
    bool close = nearest->distances[0] <= MAX(2, nearest->wanted.length / 3);
    size_t count = 1;
    while (count < nearest->count && (!close || nearest->distances[count] == nearest->distances[0]))
        count++;

    char list[NEAREST_KEPT * (sizeof(struct phrase) + 8)];
    int used = 0;
    for (size_t i = 0; i < count; i++) {
        const char *joint = !i ? "" : i + 1 < count ? ", " : close ? " or " : " and ";
        used += sprintf(list + used, "%s%s", joint, quoted(nearest->names[i]).text);
    }
    if (close)
        return error_hint(error, "did you mean %s?", list);
    return error_hint(error, "the nearest %s %s", count > 1 ? "are" : "is", list);
}
