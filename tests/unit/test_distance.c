#include "cells.h"

#include "value/distance.h"

static bool within(enum type type, const char *low, const char *high, const char *spelling)
{
    struct value limit = {0}, a = read_as(type, low, &plain), b = read_as(type, high, &plain);
    assert_true(distance_read(type, text_of(spelling), &limit, &error));
    return distance_within(type, &a, &b, &limit);
}

static bool prefers_low(enum type type, const char *low, const char *middle, const char *high)
{
    struct value a = read_as(type, low, &plain), b = read_as(type, middle, &plain),
                 c = read_as(type, high, &plain);
    return distance_prefers_low(type, &a, &b, &c);
}

TEST(numbers_of_any_scale)
{
    assert_true(within(TYPE_NUMBER, "0.1", "0.4", "0.3"));
    assert_false(within(TYPE_NUMBER, "-0.1", "0.2000001", "0.3"));
    assert_true(within(TYPE_NUMBER, "0", "0", "0"));
    assert_true(within(TYPE_NUMBER, "1e-900", "1e900", "1e900"));
    assert_false(within(TYPE_NUMBER, "-1e-900", "1e900", "1e900"));
    assert_true(within(TYPE_NUMBER, "-1152921504606846977", "-1152921504606846976", "1"));
    assert_false(within(TYPE_NUMBER, "1152921504606846976", "1152921504606846978", "1"));
    assert_true(within(TYPE_NUMBER, "0.30000000000000004", "0.80000000000000004", "0.5"));
    assert_false(within(TYPE_NUMBER, "0.30000000000000004", "0.80000000000000005", "0.5"));
    assert_false(
        prefers_low(TYPE_NUMBER, "-9999999999999999999", "9999999999999999999", "9.999999999999999999"));
    assert_true(prefers_low(TYPE_NUMBER, "0.1", "0.2", "0.3"));
    assert_true(prefers_low(TYPE_NUMBER, "-1e900", "0", "1e900"));
    assert_false(prefers_low(TYPE_NUMBER, "-1e900", "1e-900", "1e900"));
}

TEST(dates)
{
    assert_true(within(TYPE_DATE, "2024-02-25", "2024-03-03", "7d"));
    assert_false(within(TYPE_DATE, "2024-02-25", "2024-03-03 00:00:00.000000001", "7d"));
    assert_true(within(TYPE_DATE, "2024-02-25", "2024-02-25 01:30", "1.5h"));
    assert_false(within(TYPE_DATE, "2024-02-25", "2024-02-25 01:30", "89m"));
    assert_true(within(TYPE_DATE, "2024-02-25", "2024-02-25 00:00:00.000000001", "0.000001ms"));
    assert_true(within(TYPE_DATE, "0001-01-01", "9999-12-31", "1e900s"));
    assert_true(prefers_low(TYPE_DATE, "2024-01-01", "2024-01-02", "2024-01-03"));
    assert_false(prefers_low(TYPE_DATE, "2024-01-01", "2024-01-02 00:00:00.000000001", "2024-01-03"));
}

TEST(bad_limits_are_wrong_usage)
{
    const struct {
        enum type type;
        const char *spelling, *words;
    } cases[] = {{TYPE_DATE, "7", "7d"},
                 {TYPE_DATE, "1w", "units"},
                 {TYPE_DATE, "", "units"},
                 {TYPE_DATE, "-1d", "negative"},
                 {TYPE_NUMBER, "7d", "plain number"},
                 {TYPE_NUMBER, "1,200", "plain number"},
                 {TYPE_IP, "1", ":date"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct value limit;
        assert_false(distance_read(cases[i].type, text_of(cases[i].spelling), &limit, &error));
        assert_int_equal(error.kind, ERROR_USAGE);
        expect_told(cases[i].words);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(numbers_of_any_scale),
        cmocka_unit_test(dates),
        cmocka_unit_test(bad_limits_are_wrong_usage),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
