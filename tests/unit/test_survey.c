#include "cells.h"

#include "value/survey.h"

#define SURVEY(...) survey_of((const char *[]){__VA_ARGS__, NULL})

/* Surveys each value apart and merges from the last, as far from one pass as can be. */
static struct survey survey_of(const char *const *strings)
{
    struct survey whole = {0};
    size_t count = 0;
    while (strings[count])
        count++;
    while (count--) {
        struct survey part = {0};
        survey_add(&part, SURVEY_TYPES, cell(strings[count]), count, &plain);
        survey_merge(&whole, &part);
    }
    return whole;
}

static enum type chosen(struct survey survey, bool may_be_text)
{
    enum type type;
    uint64_t place = 0;
    assert_true(survey_choose(&survey, may_be_text, &plain, &type, &place, &error));
    return type;
}

static uint64_t spoilt_at(struct survey survey, bool may_be_text)
{
    enum type type;
    uint64_t place = 0;
    assert_false(survey_choose(&survey, may_be_text, &plain, &type, &place, &error));
    expect_told(":text");
    expect_told("--null");
    return place;
}

TEST(the_first_type_that_fits_all)
{
    assert_int_equal(chosen(SURVEY("", " "), false), TYPE_TEXT);
    assert_int_equal(chosen(SURVEY("20240131", "", "03/04/2024"), false), TYPE_DATE);
    assert_int_equal(chosen(SURVEY("20240131", "20240132", "12,5"), false), TYPE_NUMBER);
    assert_int_equal(chosen(SURVEY("1000001", "2500100"), false), TYPE_NUMBER);
    assert_int_equal(chosen(SURVEY("10.0.0.1", "::"), false), TYPE_IP);
    assert_int_equal(chosen(SURVEY("192.168.100.200"), false), TYPE_IP);
    assert_int_equal(chosen(SURVEY("1.5e-3"), false), TYPE_NUMBER);
    assert_int_equal(chosen(SURVEY("Ann", "7", "Bob"), true), TYPE_TEXT);
    assert_int_equal(chosen(SURVEY("1.2.10", "1.2.11"), true), TYPE_TEXT);
}

TEST(the_earliest_spoiler_is_named)
{
    assert_int_equal(spoilt_at(SURVEY("1", "2024-01-31", "n/a", "2", "3"), true), 1);
    expect_told("'2024-01-31' is not a number");
    assert_int_equal(spoilt_at(SURVEY("", "$9", "$100"), false), 1);
    expect_told("'$9'");
    assert_int_equal(spoilt_at(SURVEY("1/2/24", "12/2/23"), true), 0);
    expect_told("two-digit year");
}

TEST(dates_prove_their_order)
{
    uint64_t place = 0;
    struct notation notation = plain;
    struct survey survey = SURVEY("03/04/2024", "31.01.2024");
    assert_true(survey_settle_dates(&survey, &notation, &place, &error));
    assert_true(survey.needs_order && survey.without_offsets && !survey.with_offsets && !notation.dates);

    survey = SURVEY("03/04/2024", "04/13/2024 10:00Z");
    assert_true(survey_settle_dates(&survey, &notation, &place, &error));
    assert_true(notation.dates == DATES_MDY && notation.dates_proven && survey.with_offsets);

    notation = plain;
    survey = SURVEY("13/04/2024", "14/04/2024", "04/15/2024", "04/16/2024");
    assert_false(survey_settle_dates(&survey, &notation, &place, &error));
    assert_int_equal(place, 2);
    expect_told("'13/04/2024' has the day first, but '04/15/2024'");
    expect_told("--dates");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_first_type_that_fits_all),
        cmocka_unit_test(the_earliest_spoiler_is_named),
        cmocka_unit_test(dates_prove_their_order),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
