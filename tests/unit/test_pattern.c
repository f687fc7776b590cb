#include "cells.h"

#include "value/pattern.h"

static const char *after_character(const char *text)
{
    return text + (*text & 0x80 ? 2 : 1);
}

static bool matches_naively(const char *pattern, const char *text)
{
    if (*pattern == '*')
        return matches_naively(pattern + 1, text) ||
               (*text && matches_naively(pattern, after_character(text)));
    if (!*pattern || !*text)
        return *pattern == *text;
    if (*pattern == '?')
        return matches_naively(pattern + 1, after_character(text));
    return *pattern == *text && matches_naively(pattern + 1, text + 1);
}

static void spell(char *out)
{
    const char *pieces[] = {"a", "a", "é", "è", "*", "?"};
    *out = '\0';
    for (unsigned count = draw(6); count; count--)
        out = stpcpy(out, pieces[draw(COUNT_OF(pieces))]);
}

TEST(agrees_with_a_naive_matcher)
{
    for (int round = 0; round < 100000; round++) {
        char pattern[16], text[16];
        spell(pattern);
        spell(text);
        if (pattern_matches(text_of(pattern), text_of(text)) != matches_naively(pattern, text))
            fail_msg("'%s' on '%s'", pattern, text);
    }
}

TEST(many_stars_end)
{
    char text[1000];
    memset(text, 'a', sizeof text);
    assert_false(pattern_matches(TEXT("*a*a*a*a*a*a*a*a*a*a*a*a*b"), (struct text){text, sizeof text}));
}

TEST(literal_ends)
{
    assert_true(text_equal(pattern_prefix(TEXT("db?.*.org")), TEXT("db")));
    assert_true(text_equal(pattern_suffix(TEXT("db?.*.org")), TEXT(".org")));
    assert_true(text_equal(pattern_suffix(TEXT("www")), TEXT("www")));
    assert_int_equal(pattern_prefix(TEXT("*")).length, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(agrees_with_a_naive_matcher),
        cmocka_unit_test(many_stars_end),
        cmocka_unit_test(literal_ends),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
