/* Patterns in which `*` is any run of characters and `?` is one character. Nothing here needs padding. */
#pragma once

#include "base/error.h"

/* Takes time in line with the two lengths, plus the text's length times the pattern's cost. */
bool pattern_matches(struct text pattern, struct text text);
/* The longest part between two stars that holds a `?`, as each place in the text is tried against it. */
size_t pattern_cost(struct text pattern);
/* Refuses a pattern that costs more than the limit. */
bool pattern_check(struct text pattern, struct error *error);

/* The literal text before the first wildcard, and after the last. With no wildcard, the whole pattern. */
struct text pattern_prefix(struct text pattern);
struct text pattern_suffix(struct text pattern);
/* Takes the next run of literal bytes from a pattern. False if there is none. */
bool pattern_next_literal(struct text *pattern, struct text *literal);
