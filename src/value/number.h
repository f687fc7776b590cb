/* Exact decimal numbers of up to 38 significant digits. */
#pragma once

#include "value/real.h"
#include "value/value.h"

enum { NUMBER_DIGITS = 38 };

enum reading number_read(struct text text, const struct notation *notation, struct value *value);
bool number_explain(enum reading reading, struct text text, const struct notation *notation,
                    struct error *error);

/* Appends the number in JSON's grammar, with the scale that it shows: 2.50 stays, and 007 becomes 7. */
enum reading number_write_plain(struct text text, const struct notation *notation, struct buffer *out,
                                struct error *error);

/* False if it has more than 19 digits, or is out of range. */
bool number_of_scaled(bool negative, struct scaled size, struct value *value);

/* coefficient * 10^exponent */
struct decimal {
    __int128 coefficient;
    int exponent;
};

/* The coefficient is zero, or has the fewest of 15, 19 and NUMBER_DIGITS digits that hold it. */
struct decimal number_decimal(const struct value *value);
