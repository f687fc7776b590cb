/*
 * Patterns that have the same literal start or end, or like `*word*` have none, cover the same interval, so
 * their group's order cannot tell them apart. Many such are a crowd, which stands in the group as one member.
 *
 * A crowd files each pattern under a clue: a few of its literal bytes, which few of the others have. A text
 * can fit only the patterns whose clue it contains.
 */
#pragma once

#include "lookup/lineup.h"

/* Replaces each crowd's intervals by one, whose row is of ROLE_GROUP. Uses the builder's pairs and heap. */
bool crowds_form(struct group_builder *builder, struct lineup *lineup);

/* For the row of a group's member. */
static inline bool is_crowd(const struct lookup *lookup, const struct row *row)
{
    return lookup_is_by_pattern(lookup) && row_role(row) == ROLE_GROUP;
}

/* The least row_precedence of its rows. */
uint64_t crowd_precedence(const struct row *crowd);

/* The offsets of the rows that have one clue, by their row_precedence. */
struct suspects {
    const uint64_t *rows;
    size_t count;
    size_t clue;
};

/* One thread's. Zeroed, it is ready. */
struct crowd_search {
    struct buffer found; /* of `struct suspects` */
    struct buffer seen;  /* a flag for each clue, all clear between searches */
};

/* Adds to `found` the suspects of each clue that a padded text contains, once. */
bool crowd_search(struct crowd_search *search, const struct table *table, const struct row *crowd,
                  struct text text, struct error *error);
void crowd_search_release(struct crowd_search *search);
