/* Patterns in which `*` is any run of characters and `?` is one character. Nothing here needs padding. */
#pragma once

#include "base/text.h"

bool pattern_matches(struct text pattern, struct text text);

/* The literal text before the first wildcard, and after the last. With no wildcard, the whole pattern. */
struct text pattern_prefix(struct text pattern);
struct text pattern_suffix(struct text pattern);
