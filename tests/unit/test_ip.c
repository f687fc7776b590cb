#include "cells.h"

#include <arpa/inet.h>

#include "value/ip.h"

static const struct notation stated = {.option_prefix = "--", .integer_addresses = true};

TEST(spellings)
{
    expect_same(TYPE_IP, "::FFFF:192.0.2.1", &plain, "192.0.2.1");
    expect_same(TYPE_IP, " ::ffff:c000:201 ", &plain, "192.0.2.1");
    expect_same(TYPE_IP, "[2001:DB8::1]", &plain, "2001:0db8:0:0:0:0:0:1");
    expect_same(TYPE_IP, "3232235777", &stated, "192.168.1.1");
    expect_same(TYPE_IP, "4294967296", &stated, "::1:0:0");
    expect_same(TYPE_IP, "340282366920938463463374607431768211455", &stated,
                "ffff:ffff:ffff:ffff:ffff:ffff:ffff:ffff");
    expect_fault(TYPE_IP, "340282366920938463463374607431768211456", &stated, READ_MALFORMED, "not an IP");
    expect_fault(TYPE_IP, "3232235777", &plain, READ_MALFORMED, ":ip");
    expect_fault(TYPE_IP, "010.1.1.1", &plain, READ_MALFORMED, "octal");
    expect_fault(TYPE_IP, "1.2.3.4:80", &plain, READ_MALFORMED, "port");
}

TEST(one_order)
{
    EXPECT_RISING(TYPE_IP, "::", "::1", "::fffe:ffff:ffff", "0.0.0.0", "9.0.0.0", "10.0.0.0",
                  "255.255.255.255", "::1:0:0:0", "0:0:0:1::", "2001:db8::", "2001:db8::1",
                  "2001:db8:0:1::", "ffff:ffff:ffff:fffe::", "ffff:ffff:ffff:ffff::");
    assert_int_equal(read_as(TYPE_IP, "0.0.1.2", &plain).head, IP_FOUR_HEAD + 2 * 258);
}

TEST(agrees_with_libc)
{
    const char *pieces[] = {"1:", "0:", "aB9:", "fFf0:", "1:2:3:", "7",     "255", "256", "0",
                            ":",  "::", ".",    "1.",    "25.",    "9.80.", "g",   "/",   "@"};
    for (int round = 0; round < 300000; round++) {
        arena_reset(&arena);
        char spelling[64], *end = spelling;
        for (unsigned count = 1 + draw(8); count; count--)
            end = stpcpy(end, pieces[draw(COUNT_OF(pieces))]);
        uint32_t four;
        uint64_t six[2];
        bool is_four = inet_pton(AF_INET, spelling, &four), is_six = inet_pton(AF_INET6, spelling, six);
        struct value value = {0};
        if ((ip_read(cell(spelling), &plain, &value) == READ_OK) != (is_four || is_six))
            fail_msg("'%s'", spelling);
        if (is_four)
            assert_int_equal(value.head, IP_FOUR_HEAD + 2 * (uint64_t)ntohl(four));
        if (is_six && !ip_is_four(&value))
            assert_true(value.rest.high == __builtin_bswap64(six[0]) &&
                        value.rest.low == __builtin_bswap64(six[1]));
    }
}

static void expect_network(const char *spelling, const char *low, const char *high, unsigned length,
                           bool four)
{
    struct network network = {0};
    struct value first = read_as(TYPE_IP, low, &plain), last = read_as(TYPE_IP, high, &plain);
    assert_int_equal(network_read(cell(spelling), &plain, &network), READ_OK);
    assert_int_equal(value_compare(TYPE_IP, &network.low, &first), 0);
    assert_int_equal(value_compare(TYPE_IP, &network.high, &last), 0);
    assert_int_equal(network.length, length);
    assert_int_equal(network.four, four);
}

static void expect_bad_network(const char *spelling, enum reading fault, const char *words)
{
    struct network network = {0};
    assert_int_equal(network_read(cell(spelling), &plain, &network), fault);
    assert_false(network_explain(fault, cell(spelling), &plain, &error));
    expect_told(words);
}

TEST(networks)
{
    expect_network("0.0.0.0/0", "0.0.0.0", "255.255.255.255", 96, true);
    expect_network("10.1.0.0/255.255.0.0", "10.1.0.0", "10.1.255.255", 112, true);
    expect_network("::ffff:10.1.0.0/112", "10.1.0.0", "10.1.255.255", 112, true);
    expect_network("10.1.2.3", "10.1.2.3", "10.1.2.3", 128, true);
    expect_network("::/0", "::", "ffff:ffff:ffff:ffff:ffff:ffff:ffff:ffff", 0, false);
    expect_bad_network("10.1.2.3/8", READ_HOST_BITS, "10.0.0.0/8");
    expect_bad_network("2001:db8::1/32", READ_HOST_BITS, "2001:db8::/32");
    expect_bad_network("10.0.0.0/33", READ_MALFORMED, "0 to 32");
    expect_bad_network("10.0.0.0/", READ_MALFORMED, "0 to 32");
    expect_bad_network("10.0.0.0/255.0.255.0", READ_MALFORMED, "netmask");
    expect_bad_network("010.0.0.0/8", READ_MALFORMED, "octal");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(spellings),
        cmocka_unit_test(one_order),
        cmocka_unit_test(agrees_with_libc),
        cmocka_unit_test(networks),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
