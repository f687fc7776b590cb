/* Operands that fit 64 bits take a short way. All others go through magnitudes too wide to overflow. */
#include "rules/arithmetic.h"

typedef unsigned __int128 uint128;

enum { WORD_DIGITS = 18, LIMBS = 6 };

struct wide {
    uint64_t limbs[LIMBS]; /* the lowest first */
};

static const int64_t powers[WORD_DIGITS + 1] = {
    1,
    10,
    100,
    1000,
    10000,
    100000,
    1000000,
    10000000,
    100000000,
    1000000000,
    10000000000,
    100000000000,
    1000000000000,
    10000000000000,
    100000000000000,
    1000000000000000,
    10000000000000000,
    100000000000000000,
    1000000000000000000,
};

#define COEFFICIENT_LIMIT ((uint128)10000000000000000000u * 10000000000000000000u)

static uint128 magnitude_of(__int128 coefficient)
{
    return coefficient < 0 ? -(uint128)coefficient : (uint128)coefficient;
}

static struct wide wide_of(uint128 magnitude)
{
    return (struct wide){{(uint64_t)magnitude, (uint64_t)(magnitude >> 64)}};
}

static struct wide wide_multiply(struct wide a, struct wide b)
{
    struct wide product = {{0}};
    for (size_t i = 0; i < LIMBS; i++) {
        uint128 carry = 0;
        for (size_t j = 0; b.limbs[i] && i + j < LIMBS; j++, carry >>= 64) {
            carry += (uint128)a.limbs[j] * b.limbs[i] + product.limbs[i + j];
            product.limbs[i + j] = (uint64_t)carry;
        }
    }
    return product;
}

/* The coefficient's magnitude times 10^zeros. */
static struct wide wide_scaled(__int128 coefficient, int zeros)
{
    struct wide scaled = wide_of(magnitude_of(coefficient));
    for (; zeros > 0; zeros -= WORD_DIGITS)
        scaled = wide_multiply(scaled, wide_of((uint64_t)powers[MIN(zeros, WORD_DIGITS)]));
    return scaled;
}

static int wide_compare(struct wide a, struct wide b)
{
    for (size_t i = LIMBS; i--;) {
        if (a.limbs[i] != b.limbs[i])
            return a.limbs[i] < b.limbs[i] ? -1 : 1;
    }
    return 0;
}

static struct wide wide_add(struct wide a, struct wide b, bool subtracts)
{
    uint128 carry = subtracts;
    for (size_t i = 0; i < LIMBS; i++, carry >>= 64) {
        carry += (uint128)a.limbs[i] + (subtracts ? ~b.limbs[i] : b.limbs[i]);
        a.limbs[i] = (uint64_t)carry;
    }
    return a;
}

static size_t wide_length(struct wide number)
{
    size_t length = LIMBS;
    while (length && !number.limbs[length - 1])
        length--;
    return length;
}

static struct wide wide_divide(struct wide dividend, struct wide divisor, struct wide *remainder)
{
    struct wide quotient = {{0}}, rest = {{0}};
    if (wide_length(divisor) == 1) {
        for (size_t i = wide_length(dividend); i--;) {
            uint128 part = (uint128)rest.limbs[0] << 64 | dividend.limbs[i];
            quotient.limbs[i] = (uint64_t)(part / divisor.limbs[0]);
            rest.limbs[0] = (uint64_t)part - quotient.limbs[i] * divisor.limbs[0];
        }
    } else {
        for (size_t bit = 64 * wide_length(dividend); bit--;) {
            rest = wide_add(rest, rest, false);
            rest.limbs[0] |= dividend.limbs[bit / 64] >> bit % 64 & 1;
            if (wide_compare(rest, divisor) >= 0) {
                rest = wide_add(rest, divisor, true);
                quotient.limbs[bit / 64] |= (uint64_t)1 << bit % 64;
            }
        }
    }
    *remainder = rest;
    return quotient;
}

static struct wide wide_divide_rounding(struct wide dividend, struct wide divisor, bool half_to_even)
{
    struct wide rest, quotient = wide_divide(dividend, divisor, &rest);
    int half = wide_compare(wide_add(rest, rest, false), divisor);
    return wide_add(quotient, wide_of(half > 0 || (!half && (!half_to_even || quotient.limbs[0] & 1))),
                    false);
}

/* Makes a decimal, dropping zeros from the end of its fraction beyond `places`, and more if it must. */
static bool narrow(struct wide magnitude, bool negative, int exponent, int places, struct decimal *result)
{
    bool fits;
    for (;; exponent++) {
        fits = wide_compare(magnitude, wide_of(COEFFICIENT_LIMIT)) < 0;
        if (!exponent || (fits && -exponent <= places))
            break;
        struct wide digit, shorter = wide_divide(magnitude, wide_of(10), &digit);
        if (digit.limbs[0])
            break;
        magnitude = shorter;
    }
    if (!fits)
        return false;
    __int128 coefficient = (__int128)((uint128)magnitude.limbs[1] << 64 | magnitude.limbs[0]);
    *result = (struct decimal){negative ? -coefficient : coefficient, exponent};
    return true;
}

/* Gives both the lesser exponent, if that can be done cheaply and leaves room for their sum. */
static inline bool align_words(struct decimal *a, struct decimal *b)
{
    int exponent = MIN(a->exponent, b->exponent);
    if (!fits_word(a->coefficient) || !fits_word(b->coefficient) ||
        MAX(a->exponent, b->exponent) - exponent > WORD_DIGITS)
        return false;
    *a = (struct decimal){(__int128)(int64_t)a->coefficient * powers[a->exponent - exponent], exponent};
    *b = (struct decimal){(__int128)(int64_t)b->coefficient * powers[b->exponent - exponent], exponent};
    return true;
}

bool arithmetic_add(struct decimal a, struct decimal b, struct decimal *sum)
{
    if (LIKELY(align_words(&a, &b))) {
        *sum = (struct decimal){a.coefficient + b.coefficient, a.exponent};
        return true;
    }
    int exponent = MIN(a.exponent, b.exponent);
    struct wide left = wide_scaled(a.coefficient, a.exponent - exponent),
                right = wide_scaled(b.coefficient, b.exponent - exponent);
    bool subtracts = (a.coefficient < 0) != (b.coefficient < 0), swaps = wide_compare(left, right) < 0;
    return narrow(swaps ? wide_add(right, left, subtracts) : wide_add(left, right, subtracts),
                  (swaps ? b : a).coefficient < 0, exponent, NUMBER_DIGITS, sum);
}

int arithmetic_compare(struct decimal a, struct decimal b)
{
    if (a.exponent == b.exponent || align_words(&a, &b) || (a.coefficient < 0) != (b.coefficient < 0))
        return (a.coefficient > b.coefficient) - (a.coefficient < b.coefficient);
    int order = wide_compare(wide_scaled(a.coefficient, a.exponent - b.exponent),
                             wide_scaled(b.coefficient, b.exponent - a.exponent));
    return a.coefficient < 0 ? -order : order;
}

bool arithmetic_multiply(struct decimal a, struct decimal b, struct decimal *product)
{
    int exponent = a.exponent + b.exponent;
    if (LIKELY(fits_word(a.coefficient) && fits_word(b.coefficient) && exponent >= -MOST_PLACES)) {
        *product = (struct decimal){(__int128)(int64_t)a.coefficient * (int64_t)b.coefficient, exponent};
        return true;
    }
    struct wide exact = wide_multiply(wide_scaled(a.coefficient, 0), wide_scaled(b.coefficient, 0));
    return narrow(wide_divide_rounding(exact, wide_scaled(1, -exponent - MOST_PLACES), true),
                  (a.coefficient < 0) != (b.coefficient < 0), MAX(exponent, -MOST_PLACES), MOST_PLACES,
                  product);
}

static bool divide_exactly(struct decimal a, struct decimal b, struct decimal *quotient)
{
    int zeros = MOST_PLACES + a.exponent - b.exponent;
    int places = MIN(MAX(b.exponent - a.exponent, 0), MOST_PLACES);
    bool negative = (a.coefficient < 0) != (b.coefficient < 0);
    if (!fits_word(a.coefficient) || !fits_word(b.coefficient) || zeros < 0 || zeros > WORD_DIGITS)
        return narrow(
            wide_divide_rounding(wide_scaled(a.coefficient, zeros), wide_scaled(b.coefficient, -zeros), true),
            negative, -MOST_PLACES, places, quotient);

    uint128 dividend = magnitude_of(a.coefficient) * (uint64_t)powers[zeros];
    uint64_t divisor = (uint64_t)magnitude_of(b.coefficient);
    uint128 scaled = dividend / divisor, twice_rest = 2 * (dividend - scaled * divisor);
    scaled += twice_rest > divisor || (twice_rest == divisor && scaled & 1);
    __int128 whole = (__int128)(scaled / (uint64_t)powers[MOST_PLACES]);
    uint64_t fraction = (uint64_t)scaled - (uint64_t)whole * (uint64_t)powers[MOST_PLACES];
    int shown = MOST_PLACES;
    for (; shown >= places + 4 && fraction % 10000 == 0; shown -= 4)
        fraction /= 10000;
    for (; shown > places && fraction % 10 == 0; shown--)
        fraction /= 10;
    whole = whole * powers[shown] + fraction;
    *quotient = (struct decimal){negative ? -whole : whole, -shown};
    return true;
}

bool arithmetic_divide(struct decimal a, struct decimal b, enum division division, struct decimal *result)
{
    if (division == DIVISION_EXACT)
        return divide_exactly(a, b, result);
    int exponent = MIN(a.exponent, b.exponent);
    if (LIKELY(align_words(&a, &b))) {
        *result = division == DIVISION_WHOLE ? (struct decimal){a.coefficient / b.coefficient, 0}
                                             : (struct decimal){a.coefficient % b.coefficient, exponent};
        return true;
    }
    struct wide rest, quotient = wide_divide(wide_scaled(a.coefficient, a.exponent - exponent),
                                             wide_scaled(b.coefficient, b.exponent - exponent), &rest);
    return division == DIVISION_WHOLE
               ? narrow(quotient, (a.coefficient < 0) != (b.coefficient < 0), 0, 0, result)
               : narrow(rest, a.coefficient < 0, exponent, NUMBER_DIGITS, result);
}

bool arithmetic_round(struct decimal number, int places, struct decimal *rounded)
{
    int dropped = -number.exponent - places;
    bool negative = number.coefficient < 0;
    if (LIKELY(fits_word(number.coefficient) && places >= 0 && dropped >= 0 && dropped <= WORD_DIGITS)) {
        uint64_t unit = (uint64_t)powers[dropped];
        __int128 kept = ((uint64_t)magnitude_of(number.coefficient) + unit / 2) / unit;
        *rounded = (struct decimal){negative ? -kept : kept, -places};
        return true;
    }
    struct wide kept =
        wide_divide_rounding(wide_scaled(number.coefficient, -dropped), wide_scaled(1, dropped), false);
    return narrow(wide_multiply(kept, wide_scaled(1, -places)), negative, -MAX(places, 0), NUMBER_DIGITS,
                  rounded);
}

static bool read_exponent(struct text text, int *exponent)
{
    enum { FAR = 100000 };
    size_t at = 1 + (text.length > 1 && (text.data[1] == '-' || text.data[1] == '+'));
    if ((text.data[0] | ' ') != 'e' || at == text.length)
        return false;
    int size = 0;
    for (; at < text.length && is_digit(text.data[at]); at++)
        size = MIN(10 * size + (text.data[at] - '0'), FAR);
    *exponent += text.data[1] == '-' ? -size : size;
    return at == text.length;
}

enum reading arithmetic_read(struct text text, struct decimal *number)
{
    bool negative = text.length && text.data[0] == '-', has_point = false, too_long = false;
    size_t at = negative || (text.length && text.data[0] == '+'), digits = 0;
    uint128 magnitude = 0;
    int exponent = 0;
    for (; at < text.length; at++) {
        if (LIKELY(is_digit(text.data[at]))) {
            too_long |= magnitude >= COEFFICIENT_LIMIT / 10;
            magnitude = 10 * magnitude + (unsigned)(text.data[at] - '0');
            exponent -= has_point;
            digits++;
        } else if (text.data[at] == '.' && !has_point) {
            has_point = true;
        } else {
            break;
        }
    }
    if (!digits || (at < text.length && !read_exponent(text_after(text, at), &exponent)))
        return READ_MALFORMED;
    for (; exponent > 0 && magnitude < COEFFICIENT_LIMIT / 10; exponent = magnitude ? exponent - 1 : 0)
        magnitude *= 10;
    if (too_long || exponent > 0 || exponent < -NUMBER_DIGITS)
        return READ_TOO_LONG;
    *number = (struct decimal){negative ? -(__int128)magnitude : (__int128)magnitude, exponent};
    return READ_OK;
}

char *arithmetic_write(struct decimal number, char *at)
{
    char spelt[LONGEST_NUMBER + PADDING], *end = spelt + LONGEST_NUMBER, *start = end;
    const char *point = number.exponent ? end + number.exponent : NULL;
    uint128 magnitude = magnitude_of(number.coefficient);
    for (; UNLIKELY(magnitude >> 64); magnitude /= 10) {
        *--start = (char)('0' + magnitude % 10);
        if (start == point)
            *--start = '.';
    }
    uint64_t word = (uint64_t)magnitude;
    do {
        *--start = (char)('0' + word % 10);
        if (start == point)
            *--start = '.';
    } while ((word /= 10) || (point && start >= point - 1));
    *at = '-';
    return copy_padded(at + (number.coefficient < 0), start, (size_t)(end - start));
}
