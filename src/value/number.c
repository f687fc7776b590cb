/*
 * A number other than zero is 0.D * 10^E, where D has NUMBER_DIGITS digits and does not start with 0. Its
 * magnitude packs E, the first HEAD_DIGITS of D, and a last bit set if any other digit is not 0. The head is
 * ZERO_HEAD plus or minus that. `rest` has the other digits, complemented if the number is negative.
 */
#include "value/number.h"

#include "value/scan.h"
#include "value/space.h"

#define ZERO_HEAD (UINT64_C(1) << 63)

enum {
    HEAD_DIGITS = 15,
    EXPONENT_SHIFT = 51,
    EXPONENT_BIAS = 1024,
    GROUP_DIGITS = 3,
    HUGE_EXPONENT = 1 << 30, /* no cell has enough digits to bring it back into range */
};

/* A number as it is spelt. */
struct numeral {
    bool negative;
    bool grouped_by_mark; /* by the comma or point that is not the decimal mark */
    struct text whole;    /* with its group separators */
    struct text fraction;
    struct text exponent_text; /* from the `e` on */
    int64_t exponent;
    size_t digit_count;
    uint64_t digits; /* of the whole and the fraction, if there are WORD_DIGITS at most */
};

static inline char point_of(enum decimal_mark decimal)
{
    return decimal == DECIMAL_COMMA ? ',' : '.';
}

static bool scan_separator(struct text *rest, char mark)
{
    return scan_byte(rest, mark) || scan_space(rest) || scan_byte(rest, '\'') ||
           scan_text(rest, TEXT("\u2019"));
}

/* Reads the groups after the first, which all follow the same separator. */
static ALWAYS_INLINE bool scan_groups(struct text *rest, char mark, struct numeral *numeral)
{
    struct text after = *rest;
    if (!scan_separator(&after, mark))
        return true;
    if (!numeral->digit_count || numeral->digit_count > GROUP_DIGITS || numeral->whole.data[0] == '0')
        return false;
    struct text separator = text_between(rest->data, after.data);
    numeral->grouped_by_mark = separator.data[0] == mark;
    while (scan_text(rest, separator)) {
        if (scan_more_digits(rest, &numeral->digits) != GROUP_DIGITS)
            return false;
        numeral->digit_count += GROUP_DIGITS;
    }
    return true;
}

static bool read_exponent(struct text rest, int64_t *exponent)
{
    if (!scan_word(&rest, TEXT("e")))
        return false;
    int sign = scan_sign(&rest);
    int64_t size = 0;
    for (size_t i = 0; i < rest.length; i++) {
        if (!is_digit(rest.data[i]))
            return false;
        size = MIN(size * 10 + (rest.data[i] - '0'), (int64_t)HUGE_EXPONENT);
    }
    *exponent = sign < 0 ? -size : size;
    return rest.length != 0;
}

/* numeral: [sign] [digits {separator digits}] [point [digits]] [exponent] */
static ALWAYS_INLINE bool numeral_parse(struct text rest, enum decimal_mark decimal, struct numeral *numeral)
{
    char point = point_of(decimal);
    *numeral = (struct numeral){.negative = scan_sign(&rest) < 0};
    numeral->whole = rest;
    numeral->digit_count = scan_digits(&rest, &numeral->digits);
    if (UNLIKELY(rest.length && rest.data[0] != point) &&
        !scan_groups(&rest, point == '.' ? ',' : '.', numeral))
        return false;
    numeral->whole.length -= rest.length;

    bool has_point = scan_byte(&rest, point);
    numeral->fraction.data = rest.data;
    numeral->fraction.length = has_point ? scan_more_digits(&rest, &numeral->digits) : 0;
    numeral->digit_count += numeral->fraction.length;

    numeral->exponent_text = rest;
    if (UNLIKELY(rest.length)) {
        int64_t exponent;
        if (!read_exponent(rest, &exponent))
            return false;
        numeral->exponent = exponent;
    }
    return numeral->digit_count != 0;
}

static COLD bool is_numeral(struct text text, enum decimal_mark decimal)
{
    struct numeral numeral;
    return numeral_parse(text, decimal, &numeral);
}

static ALWAYS_INLINE enum reading numeral_read(struct text text, const struct notation *notation,
                                               struct numeral *numeral)
{
    text = text_trim(text);
    if (UNLIKELY(!text.length))
        return READ_EMPTY;
    bool unsure = notation->decimal == DECIMAL_UNKNOWN;
    if (UNLIKELY(!numeral_parse(text, notation->decimal, numeral)))
        return unsure && !is_letter(text.data[0]) && is_numeral(text, DECIMAL_COMMA) ? READ_DECIMAL
                                                                                     : READ_MALFORMED;
    if (UNLIKELY(unsure && notation->semicolons) &&
        (numeral->grouped_by_mark || numeral->fraction.length == GROUP_DIGITS) &&
        is_numeral(text, DECIMAL_COMMA))
        return READ_DECIMAL;
    return READ_OK;
}

/* The significant digits, WORD_DIGITS a word and filled up with zeros. */
struct significand {
    uint64_t words[2];
    size_t count;
    bool too_long;
};

static inline struct significand significand_of_word(uint64_t digits)
{
    size_t count = (size_t)(64 - __builtin_clzll(digits | 1)) * 1233 >> 12; /* 1233 / 4096 is log10(2) */
    count += digits >= powers_of_ten[count];
    return (struct significand){.words = {digits * powers_of_ten[WORD_DIGITS - count]}, .count = count};
}

/* `text` runs from the first digit to the last, with whatever marks lie between. */
static __attribute__((noinline)) struct significand significand_of_text(struct text text)
{
    struct significand result = {0};
    for (size_t i = 0; i < text.length; i++) {
        if (!is_digit(text.data[i]) || (text.data[i] == '0' && !result.count))
            continue;
        uint64_t digit = (uint64_t)(text.data[i] - '0');
        size_t place = result.count++;
        if (place < NUMBER_DIGITS)
            result.words[place / WORD_DIGITS] += digit * powers_of_ten[WORD_DIGITS - 1 - place % WORD_DIGITS];
        else
            result.too_long |= digit != 0;
    }
    return result;
}

static inline uint64_t head_of(bool negative, uint64_t biased_exponent, uint64_t digits, bool odd)
{
    uint64_t magnitude = biased_exponent << EXPONENT_SHIFT | digits << 1 | odd;
    return ZERO_HEAD + (negative ? -magnitude : magnitude);
}

static ALWAYS_INLINE enum reading numeral_value(const struct numeral *numeral, struct value *value)
{
    struct significand significand =
        LIKELY(numeral->digit_count <= WORD_DIGITS)
            ? significand_of_word(numeral->digits)
            : significand_of_text(text_between(numeral->whole.data, numeral->exponent_text.data));
    if (!significand.count) {
        *value = (struct value){.head = ZERO_HEAD};
        return READ_OK;
    }
    uint64_t exponent =
        (uint64_t)numeral->exponent + significand.count - numeral->fraction.length + EXPONENT_BIAS;
    if (UNLIKELY(significand.too_long || exponent >= 2 * EXPONENT_BIAS))
        return READ_TOO_LONG;

    const uint64_t cut = powers_of_ten[WORD_DIGITS - HEAD_DIGITS];
    uint64_t high = significand.words[0] % cut, low = significand.words[1];
    bool odd = high | low;
    uint64_t flip = -(uint64_t)(numeral->negative & odd);
    value->head = head_of(numeral->negative, exponent, significand.words[0] / cut, odd);
    value->rest.high = high ^ flip;
    value->rest.low = low ^ flip;
    return READ_OK;
}

static __attribute__((noinline)) enum reading read_any(struct text text, const struct notation *notation,
                                                       struct value *value)
{
    struct numeral numeral;
    enum reading reading = numeral_read(text, notation, &numeral);
    return reading == READ_OK ? numeral_value(&numeral, value) : reading;
}

/*
 * The usual number is [-] digits [point digits], fits a head, and does not start with 0. Once its point is
 * taken out, its digits stand as the head wants them.
 */
enum reading number_read(struct text text, const struct notation *notation, struct value *value)
{
    const bool negative = scan_peek(text) == '-';
    const struct text size = text_after(text, negative);
    if (UNLIKELY(size.length - 1 >= HEAD_DIGITS || (unsigned char)(size.data[0] - '1') > 8))
        return read_any(text, notation, value);
    const lanes bytes = lanes_load(size.data);
    const unsigned others = ~lanes_mask(lanes_between(bytes, '0', '9')) & ((1u << size.length) - 1);
    const size_t whole = (size_t)__builtin_ctz(others | 1u << size.length);
    if (others && UNLIKELY(others & (others - 1) || size.data[whole] != point_of(notation->decimal) ||
                           (notation->semicolons && notation->decimal == DECIMAL_UNKNOWN)))
        return read_any(text, notation, value);

    const lanes before = lanes_first(whole),
                closed = (bytes & before) | (lanes_load(size.data + 1) & ~before);
    const lane_words digits = (lane_words)((closed - '0') & lanes_first(size.length - (others != 0)));
    const uint64_t significand = digits_value(digits[0], 8) * 10000000 + digits_value(digits[1], 7);
    *value = (struct value){.head = head_of(negative, whole + EXPONENT_BIAS, significand, false)};
    return READ_OK;
}

bool number_of_scaled(bool negative, struct scaled size, struct value *value)
{
    struct numeral numeral = {negative, .exponent = size.exponent, .digits = size.coefficient};
    return size.coefficient < powers_of_ten[WORD_DIGITS] && numeral_value(&numeral, value) == READ_OK;
}

struct decimal number_decimal(const struct value *value)
{
    if (value->head == ZERO_HEAD)
        return (struct decimal){0};
    bool negative = value->head < ZERO_HEAD;
    uint64_t magnitude = negative ? ZERO_HEAD - value->head : value->head - ZERO_HEAD;
    __int128 digits = (magnitude & ((UINT64_C(1) << EXPONENT_SHIFT) - 1)) >> 1;
    int exponent = (int)(magnitude >> EXPONENT_SHIFT) - EXPONENT_BIAS - HEAD_DIGITS;
    const uint64_t flip = -(uint64_t)negative;
    if (magnitude & 1) {
        digits = digits * powers_of_ten[WORD_DIGITS - HEAD_DIGITS] + (value->rest.high ^ flip);
        exponent -= WORD_DIGITS - HEAD_DIGITS;
    }
    if (magnitude & 1 && value->rest.low != flip) {
        digits = digits * powers_of_ten[WORD_DIGITS] + (value->rest.low ^ flip);
        exponent -= WORD_DIGITS;
    }
    return (struct decimal){negative ? -digits : digits, exponent};
}

/* Copies the digits, less leading zeros, but at least one. */
static char *write_whole(char *out, struct text text)
{
    char *start = out;
    for (size_t i = 0; i < text.length; i++)
        if (is_digit(text.data[i]) && (out != start || text.data[i] != '0'))
            *out++ = text.data[i];
    if (out == start)
        *out++ = '0';
    return out;
}

enum reading number_write_plain(struct text text, const struct notation *notation, struct buffer *out,
                                struct error *error)
{
    struct numeral numeral;
    struct value value;
    enum reading reading = numeral_read(text, notation, &numeral);
    if (reading != READ_OK || (reading = numeral_value(&numeral, &value)) != READ_OK)
        return reading;
    char *end = buffer_reserve(out, text.length + 1, error);
    if (!end)
        return READ_NO_MEMORY;
    if (numeral.negative)
        *end++ = '-';
    end = write_whole(end, numeral.whole);
    if (numeral.fraction.length) {
        *end++ = '.';
        end = copy_padded(end, numeral.fraction.data, numeral.fraction.length);
    }
    if (numeral.exponent_text.length) {
        struct text rest = text_after(numeral.exponent_text, 1);
        int sign = scan_sign(&rest);
        *end++ = numeral.exponent_text.data[0];
        if (sign)
            *end++ = sign < 0 ? '-' : '+';
        end = copy_padded(end, rest.data, rest.length);
    }
    out->length = (size_t)(end - out->data);
    return READ_OK;
}

bool number_explain(enum reading reading, struct text text, const struct notation *notation,
                    struct error *error)
{
    const char *prefix = notation->option_prefix;
    text = text_trim(text);
    struct phrase shown = quoted(text);
    if (reading == READ_TOO_LONG) {
        fail(error, "%s has more than %d digits, or an exponent beyond 1000", shown.text, NUMBER_DIGITS);
        return error_hint(error, "if it stands for no value, name it with %snull", prefix);
    }
    bool by_point = is_numeral(text, DECIMAL_POINT), by_comma = is_numeral(text, DECIMAL_COMMA);
    if (by_point && by_comma) {
        fail(error, "%s could have a decimal mark or a thousands separator", shown.text);
        return error_hint(error, "say which with %sdecimal comma (1.234,5) or %sdecimal point (1,234.5)",
                          prefix, prefix);
    }
    if (by_point || by_comma) {
        const char *mark = by_comma ? "comma" : "point";
        fail(error, "%s is a number only if the decimal mark is a %s", shown.text, mark);
        return error_hint(error, "if it is, use %sdecimal %s", prefix, mark);
    }
    fail(error, "%s is not a number", shown.text);
    return error_hint(error, "if it stands for no value, name it with %snull", prefix);
}
