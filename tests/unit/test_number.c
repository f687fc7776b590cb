#include "cells.h"

#include "value/number.h"

static const struct notation comma = {.option_prefix = "--table-", .decimal = DECIMAL_COMMA};
static const struct notation semicolons = {.option_prefix = "--", .semicolons = true};

TEST(spellings)
{
    const char *pairs[][2] = {
        {"007", "7"},
        {" +7.0\u00A0", "7"},
        {"7e0", "7"},
        {"700E-2", "7"},
        {"7.", "7"},
        {".5", "0.5"},
        {"-0.0", "0"},
        {"0e99999999999999999999", "0"},
        {"\u22125", "-5"},
        {"1,200", "1200"},
        {"1,234,567.5", "1234567.5"},
        {"1 234", "1234"},
        {"1\u202F234\u202F567", "1234567"},
        {"1'234.5", "1234.5"},
        {"0000000000000000000000012.50", "12.5"},
        {"10000000000000000000000000000000000000000000", "1e43"},
        {"1234567890123456789.0", "1234567890123456789"},
    };
    for (size_t i = 0; i < COUNT_OF(pairs); i++)
        expect_same(TYPE_NUMBER, pairs[i][0], &plain, pairs[i][1]);
    expect_same(TYPE_NUMBER, "1.234,5", &comma, "1234.5");
    expect_same(TYPE_NUMBER, "1,200", &comma, "1.2");
    expect_same(TYPE_NUMBER, "0.200", &semicolons, "0.2");
    expect_same(TYPE_NUMBER, "1,200.5", &semicolons, "1200.5");
}

TEST(faults)
{
    const char *malformed[] = {"-",           ".",   "e5",    "1e",   "1e+",     "1e5.0",
                               "$9",          "9%",  "NaN",   "0x10", "1 23",    "1,23,456",
                               "1,234 567.5", "--1", "1.2.3", "- 1",  "1234 567"};
    for (size_t i = 0; i < COUNT_OF(malformed); i++)
        expect_fault(TYPE_NUMBER, malformed[i], &plain, READ_MALFORMED, "not a number");
    const char *continental[] = {"12,5", "0,200", "1234,567", "1.234,5", "1.234.567", ",5", "1 234,5"};
    for (size_t i = 0; i < COUNT_OF(continental); i++)
        expect_fault(TYPE_NUMBER, continental[i], &plain, READ_DECIMAL, "--decimal comma");
    expect_fault(TYPE_NUMBER, "1.200", &semicolons, READ_DECIMAL, "--decimal point");
    expect_fault(TYPE_NUMBER, "1,200", &semicolons, READ_DECIMAL, "--decimal comma");
    expect_fault(TYPE_NUMBER, "1.5", &comma, READ_MALFORMED, "--table-decimal point");
    expect_fault(TYPE_NUMBER, "123456789012345678901234567890123456789", &plain, READ_TOO_LONG, "38");
    expect_fault(TYPE_NUMBER, "1e-2000", &plain, READ_TOO_LONG, "exponent");
}

TEST(order_is_exact)
{
    EXPECT_RISING(TYPE_NUMBER, "-1e1000", "-1152921504606846977", "-1152921504606846976", "-1.00000000000001",
                  "-1.0000000000000000000000000000000000002", "-1.0000000000000000000000000000000000001",
                  "-1", "-1e-1000", "0", "1e-1000", "0.09", "0.1", "9", "10", "999999999999999",
                  "1000000000000001", "9999999999999999999", "18446744073709551616",
                  "99999999999999999999999999999999999999", "1e1000");
}

TEST(digits_survive)
{
    for (int round = 0; round < 20000; round++) {
        arena_reset(&arena);
        char spelling[64], *end = spelling;
        bool negative = draw(2);
        int count = 1 + (int)draw(NUMBER_DIGITS), point = (int)draw((unsigned)count),
            exponent = point - count;
        __int128 digits = 0;
        *end++ = negative ? '-' : '+';
        for (int i = 0; i < count; i++) {
            if (i == point)
                *end++ = '.';
            *end = (char)('0' + (i ? draw(10) : 1 + draw(9)));
            digits = digits * 10 + (*end++ - '0');
        }
        *end = '\0';
        struct value value = read_as(TYPE_NUMBER, spelling, &plain);
        struct decimal decimal = number_decimal(&value);
        for (; exponent > decimal.exponent; exponent--)
            digits *= 10;
        for (; exponent < decimal.exponent; decimal.exponent--)
            decimal.coefficient *= 10;
        assert_true(decimal.coefficient == (negative ? -digits : digits));
    }
}

TEST(written_as_json)
{
    const char *pairs[][2] = {{"2.50", "2.50"},
                              {"007", "7"},
                              {"1,234.5", "1234.5"},
                              {"+.5", "0.5"},
                              {"5.", "5"},
                              {"000", "0"},
                              {"\u22121.0E\u221203", "-1.0E-03"}};
    struct buffer out = {0};
    for (size_t i = 0; i < COUNT_OF(pairs); i++) {
        out.length = 0;
        assert_int_equal(number_write_plain(cell(pairs[i][0]), &plain, &out, &error), READ_OK);
        assert_true(text_equal(buffer_text(&out), text_of(pairs[i][1])));
    }
    assert_int_equal(number_write_plain(cell("12,5"), &plain, &out, &error), READ_DECIMAL);
    buffer_release(&out);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(spellings),      cmocka_unit_test(faults),          cmocka_unit_test(order_is_exact),
        cmocka_unit_test(digits_survive), cmocka_unit_test(written_as_json),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
