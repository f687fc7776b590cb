/*
 * Exact arithmetic on decimals. A coefficient has at most NUMBER_DIGITS digits, and an exponent lies from
 * -NUMBER_DIGITS to 0. A result keeps the places of its operands, as on paper: 2.50 * 2 is 5.00.
 */
#pragma once

#include "value/number.h"

enum {
    MOST_PLACES = 18,                  /* of a product or a quotient */
    LONGEST_NUMBER = NUMBER_DIGITS + 3 /* with a sign, a zero and a point */
};

enum division { DIVISION_EXACT, DIVISION_WHOLE, DIVISION_REMAINDER };

static inline bool fits_word(__int128 coefficient)
{
    return coefficient == (int64_t)coefficient;
}

/* These are false if the result has too many digits. */
bool arithmetic_add(struct decimal a, struct decimal b, struct decimal *sum);
bool arithmetic_multiply(struct decimal a, struct decimal b, struct decimal *product);
/* `b` is not zero. A whole quotient is cut toward zero, and a remainder has the sign of `a`. */
bool arithmetic_divide(struct decimal a, struct decimal b, enum division division, struct decimal *result);
/* To exactly so many places, within NUMBER_DIGITS either side of 0. A half goes away from zero. */
bool arithmetic_round(struct decimal number, int places, struct decimal *rounded);

int arithmetic_compare(struct decimal a, struct decimal b);

/* Reads an optional sign, digits with an optional point, and an optional exponent. */
enum reading arithmetic_read(struct text text, struct decimal *number);
/* Writes it without an exponent, and returns the end. Up to PADDING bytes beyond may be overwritten. */
char *arithmetic_write(struct decimal number, char *at);
