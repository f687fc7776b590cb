/* A date and time as it is spelt, before any time zone applies. */
#pragma once

#include "value/value.h"

enum { FRACTION_DIGITS = 24 };

struct moment {
    int day;  /* since 1970-01-01 */
    int days; /* that the date covers: 1, or those of a week or month */
    int second;
    int offset;
    uint32_t microsecond;
    uint64_t fine; /* the fraction's digits after the sixth */
    enum date_order proof;
    enum reading fault; /* of a spelling that is otherwise a date */
    bool has_time, has_offset, leap_second;
    bool like_integer; /* seven digits: an ordinal date, but far more often a number */
    bool short_year;   /* why it is malformed */
};

/* Of the notation, only the order of day and month matters. */
enum reading moment_read(struct text text, const struct notation *notation, struct moment *moment);
