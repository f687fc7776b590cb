/* Whole numbers as digits, and moments in ISO 8601. */
#pragma once

#include "base/memory.h"
#include "value/moment.h"

enum { INTEGER_LENGTH = 20 }; /* at most, of either of these */

/* Each writes so that the text ends at `end`. */
static inline struct text digits_write(uint64_t number, char *end)
{
    char *at = end;
    do
        *--at = (char)('0' + number % 10);
    while (number /= 10);
    return text_between(at, end);
}

static inline struct text integer_write(int64_t number, char *end)
{
    char *at = end - digits_write(number < 0 ? -(uint64_t)number : (uint64_t)number, end).length;
    if (number < 0)
        *--at = '-';
    return text_between(at, end);
}

/* Writes the 19 bytes of 2024-01-31T10:00:00, for seconds since 1970 in the years 0 to 9999. */
void timestamp_write(int64_t seconds, char *text);

/* Appends the date, and whatever it has of a time, a fraction and an offset. */
bool moment_write(const struct moment *moment, struct buffer *out, struct error *error);
