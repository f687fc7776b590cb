/* Exact differences between dates, or between numbers. Under an even head, `rest` is never read. */
#pragma once

#include "value/value.h"

/* Reads the argument of --within, which needs no padding. A day is 24 hours. */
bool distance_read(enum type type, struct text text, struct value *limit, struct error *error);

/* high - low <= limit */
bool distance_within(enum type type, const struct value *low, const struct value *high,
                     const struct value *limit);

/* middle - low <= high - middle */
bool distance_prefers_low(enum type type, const struct value *low, const struct value *middle,
                          const struct value *high);
