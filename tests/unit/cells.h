/* What the tests of src/value share. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>

#include "value/value.h"

#include <cmocka.h>

static struct arena arena;
static struct error error;

static const struct notation plain = {.option_prefix = "--"};

/* The padding is digits, so that a parser that trusts it goes wrong. */
static inline struct text padded(struct text text)
{
    char *copy = arena_take(&arena, text.length + PADDING, &error);
    assert_non_null(copy);
    memset(mempcpy(copy, text.data, text.length), '1', PADDING);
    return (struct text){copy, text.length};
}

static inline struct text cell(const char *string)
{
    return padded(text_of(string));
}

static inline struct value read_as(enum type type, const char *string, const struct notation *notation)
{
    struct value value = {0};
    enum reading reading = value_read(type, cell(string), notation, &value, &arena, &error);
    if (reading != READ_OK)
        fail_msg("'%s' gives reading %d", string, reading);
    return value;
}

static inline struct text key_as(enum type type, struct text text, const struct notation *notation)
{
    struct text key = TEXT("");
    enum reading reading = value_read_key(type, padded(text), notation, &key, &arena, &error);
    assert_in_range(reading, READ_OK, READ_EMPTY);
    return key;
}

static inline void expect_same(enum type type, const char *string, const struct notation *notation,
                               const char *usual)
{
    struct value a = read_as(type, string, notation), b = read_as(type, usual, &plain);
    if (value_compare(type, &a, &b) ||
        !text_equal(key_as(type, text_of(string), notation), key_as(type, text_of(usual), &plain)))
        fail_msg("'%s' is not '%s'", string, usual);
}

#define EXPECT_RISING(type, ...) expect_rising(type, (const char *[]){__VA_ARGS__, NULL})

static inline void expect_rising(enum type type, const char *const *strings)
{
    for (size_t i = 0; strings[i]; i++) {
        struct value a = read_as(type, strings[i], &plain);
        assert_in_range(a.head, 2, UINT64_MAX - 4);
        for (size_t j = i + 1; strings[j]; j++) {
            struct value b = read_as(type, strings[j], &plain);
            if (value_compare(type, &a, &b) >= 0 || value_compare(type, &b, &a) <= 0)
                fail_msg("'%s' is not below '%s'", strings[i], strings[j]);
        }
    }
}

static inline void expect_told(const char *words)
{
    if (!strstr(error.message, words) && !strstr(error.hint, words))
        fail_msg("no '%s' in: %s; %s", words, error.message, error.hint);
}

static inline void expect_fault(enum type type, const char *string, const struct notation *notation,
                                enum reading fault, const char *words)
{
    struct value value = {0};
    enum reading reading = value_read(type, cell(string), notation, &value, &arena, &error);
    if (reading != fault)
        fail_msg("'%s' gives reading %d, not %d", string, reading, fault);
    assert_false(value_explain(reading, type, cell(string), notation, &error));
    expect_told(words);
}

/* A seeded number below `limit`. */
static inline unsigned draw(unsigned limit)
{
    static uint64_t state = 1;
    state = state * 6364136223846793005u + 1442695040888963407u;
    return (unsigned)(state >> 33) % limit;
}

#define TEST(name) static void name(void **state __attribute__((unused)))
