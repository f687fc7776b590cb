#include "cells.h"

#include "value/date.h"
#include "value/zone.h"

static struct notation in_zone(const char *name)
{
    struct notation notation = {
        .option_prefix = "--", .offsets = OFFSETS_ALWAYS, .zone = zone_open(name, &arena, &error)};
    assert_non_null(notation.zone);
    return notation;
}

TEST(local_times)
{
    const char *cases[][3] = {
        {"utc", "2024-01-31 10:00", "2024-01-31T10:00Z"},
        {"-03:30", "2024-01-31 10:00", "2024-01-31T13:30Z"},
        {"Europe/Paris", "2024-01-31 10:00Z", "2024-01-31T10:00Z"},
        {"Europe/Paris", "1800-01-01 00:09:21", "1800-01-01T00:00Z"},
        {"Europe/Paris", "2024-03-31 01:59:59", "2024-03-31T00:59:59Z"},
        {"Europe/Paris", "2024-03-31 03:00", "2024-03-31T01:00Z"},
        {"Europe/Paris", "2024-10-27 03:00", "2024-10-27T02:00Z"},
        {"Europe/Dublin", "2100-07-01 12:00", "2100-07-01T11:00Z"},
        {"Australia/Sydney", "9999-12-31 11:00", "9999-12-31T00:00Z"},
        {"America/Sao_Paulo", "2018-11-04", "2018-11-04T03:00Z"},
        {"America/Havana", "2023-11-05", "2023-11-05T04:00Z"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct notation notation = in_zone(cases[i][0]);
        expect_same(TYPE_DATE, cases[i][1], &notation, cases[i][2]);
    }
}

TEST(clock_changes_are_not_guessed)
{
    struct notation paris = in_zone("Europe/Paris");
    expect_fault(TYPE_DATE, "2024-03-31 02:00", &paris, READ_CLOCK_CHANGE, "never happens in Europe/Paris");
    expect_fault(TYPE_DATE, "2024-10-27 02:00", &paris, READ_CLOCK_CHANGE, "twice");
    expect_fault(TYPE_DATE, "2824-10-27 02:59:59.9", &paris, READ_CLOCK_CHANGE, "twice");
}

TEST(a_short_day_ends_at_its_midnight)
{
    struct notation paris = in_zone("Europe/Paris");
    struct value value = {0};
    bool whole_day;
    assert_int_equal(date_read_upper(cell("2024-03-31"), &paris, &value, &whole_day), READ_OK);
    assert_int_equal(value.head, read_as(TYPE_DATE, "2024-03-31T22:00Z", &plain).head);
}

TEST(unknown_names_are_wrong_usage)
{
    const char *names[] = {"",       "Europe", "Mars/Olympus", "../zoneinfo/UTC", "/usr/share/zoneinfo/UTC",
                           "+25:00", "UTC/x"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        assert_null(zone_open(names[i], &arena, &error));
        assert_int_equal(error.kind, ERROR_USAGE);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(local_times),
        cmocka_unit_test(clock_changes_are_not_guessed),
        cmocka_unit_test(a_short_day_ends_at_its_midnight),
        cmocka_unit_test(unknown_names_are_wrong_usage),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
