/* Both questions ask whether a + b <= c + d. A limit on dates is held as a date whose origin is head 0. */
#include "value/distance.h"

#include "value/calendar.h"
#include "value/date.h"
#include "value/number.h"
#include "value/space.h"

enum { TERMS = 4, LONGEST_LIMIT = 128, FINE_DIGITS = 18 };

/* Longer than from the year 1 to 9999, in microseconds. */
#define FOREVER (INT64_C(1) << 59)

/* A leap second takes no time, and lies at the start of the next second. */
static __int128 fine_steps(const struct value *date)
{
    __int128 steps = (__int128)(date->head / 2) * DATE_FINE_STEPS;
    return date->head & 1 ? steps + (date->rest.high ? DATE_FINE_STEPS : date->rest.low) : steps;
}

/* Adds from the lowest digit up, however far apart the terms' exponents lie. */
static COLD bool sum_is_positive_slowly(struct decimal terms[TERMS], int lowest, int highest)
{
    int carry = 0;
    bool nonzero = false;
    for (int place = lowest; place <= highest + NUMBER_DIGITS; place++) {
        for (int i = 0; i < TERMS; i++) {
            if (terms[i].coefficient && terms[i].exponent <= place) {
                carry += (int)(terms[i].coefficient % 10);
                terms[i].coefficient /= 10;
            }
        }
        int digit = (carry % 10 + 10) % 10;
        nonzero |= digit != 0;
        carry = (carry - digit) / 10;
    }
    return carry > 0 || (carry == 0 && nonzero);
}

static bool sum_is_positive(struct decimal terms[TERMS])
{
    int lowest = INT16_MAX, highest = INT16_MIN;
    bool wide = false;
    for (int i = 0; i < TERMS; i++) {
        if (terms[i].coefficient) {
            lowest = MIN(lowest, terms[i].exponent);
            highest = MAX(highest, terms[i].exponent);
            wide |= MAX(terms[i].coefficient, -terms[i].coefficient) >= powers_of_ten[WORD_DIGITS];
        }
    }
    if (wide || highest - lowest >= WORD_DIGITS)
        return sum_is_positive_slowly(terms, lowest, highest);
    __int128 sum = 0;
    for (int i = 0; i < TERMS; i++)
        if (terms[i].coefficient)
            sum += terms[i].coefficient * powers_of_ten[terms[i].exponent - lowest];
    return sum > 0;
}

static struct decimal negated(const struct value *number)
{
    struct decimal decimal = number_decimal(number);
    return (struct decimal){-decimal.coefficient, decimal.exponent};
}

bool distance_within(enum type type, const struct value *low, const struct value *high,
                     const struct value *limit)
{
    if (type != TYPE_DATE)
        return !sum_is_positive((struct decimal[TERMS]){number_decimal(high), negated(low), negated(limit)});
    if (LIKELY(!((low->head | high->head | limit->head) & 1)))
        return high->head <= low->head + limit->head;
    return fine_steps(high) <= fine_steps(low) + fine_steps(limit);
}

bool distance_prefers_low(enum type type, const struct value *low, const struct value *middle,
                          const struct value *high)
{
    if (type != TYPE_DATE)
        return !sum_is_positive((struct decimal[TERMS]){number_decimal(middle), number_decimal(middle),
                                                        negated(low), negated(high)});
    if (LIKELY(!((low->head | middle->head | high->head) & 1)))
        return 2 * middle->head <= low->head + high->head;
    return 2 * fine_steps(middle) <= fine_steps(low) + fine_steps(high);
}

/* Removes a unit from the end of the text, and returns its microseconds; or 0. */
static int64_t take_unit(struct text *text)
{
    static const struct {
        const char *name;
        int64_t milliseconds;
    } units[] = {{"ms", 1}, {"s", 1000}, {"m", 1000 * MINUTE}, {"h", 1000 * HOUR}, {"d", 1000 * DAY}};
    for (size_t i = 0; i < COUNT_OF(units); i++) {
        struct text name = text_of(units[i].name);
        if (text->length > name.length && text_equal(text_after(*text, text->length - name.length), name)) {
            text->length -= name.length;
            return units[i].milliseconds * 1000;
        }
    }
    return 0;
}

/* Rounds down to the finest step of a date, which changes no comparison. Fails on too many digits. */
static bool duration_of(struct decimal amount, int64_t unit, struct value *limit)
{
    const __int128 most = (__int128)FOREVER * DATE_FINE_STEPS;
    for (; amount.coefficient && amount.coefficient % 10 == 0; amount.exponent++)
        amount.coefficient /= 10;
    if (amount.coefficient > most / (unit + 1))
        return false;
    __int128 steps = amount.coefficient * unit;
    int shift = amount.exponent + FINE_DIGITS;
    for (; shift > 0; shift--)
        steps = MIN(steps * 10, most);
    for (; shift < 0; shift++)
        steps /= 10;
    uint64_t fine = (uint64_t)(steps % DATE_FINE_STEPS);
    *limit = (struct value){.head = 2 * (uint64_t)(steps / DATE_FINE_STEPS) + (fine != 0), .rest = {0, fine}};
    return true;
}

bool distance_read(enum type type, struct text text, struct value *limit, struct error *error)
{
    struct phrase shown = quoted(text);
    if (type != TYPE_DATE && type != TYPE_NUMBER) {
        fail_usage(error, "--within needs dates or numbers, but the values compare as %s", type_name(type));
        return error_hint(error, "state the type with :date or :number, or leave out --within");
    }
    text = text_trim(text);
    int64_t unit = take_unit(&text);
    char padded[LONGEST_LIMIT + PADDING] = "";
    memcpy(padded, text.data, MIN(text.length, (size_t)LONGEST_LIMIT));
    bool ok = text.length <= LONGEST_LIMIT && !memchr(text.data, ',', text.length) &&
              number_read((struct text){padded, text.length}, &(struct notation){0}, limit) == READ_OK;
    struct decimal amount = ok ? number_decimal(limit) : (struct decimal){0};
    if (amount.coefficient < 0)
        return fail_usage(error, "--within %s is negative", shown.text);

    if (type == TYPE_NUMBER) {
        if (ok && !unit)
            return true;
        fail_usage(error, "--within %s is not a plain number, and the values are numbers", shown.text);
        return error_hint(error, "give a number such as 10 or 0.5, in the values' own unit");
    }
    if (ok && (unit || !amount.coefficient) && duration_of(amount, unit, limit))
        return true;
    fail_usage(error, "--within %s is not a length of time, and the values are dates", shown.text);
    return error_hint(error, "give a number and one of the units ms, s, m, h and d, such as 7d or 1.5h");
}
