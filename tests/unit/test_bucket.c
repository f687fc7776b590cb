#include "cells.h"

#include <stdlib.h>

#include "io/bucket.h"

static void expect_address(const char *url, const char *expected)
{
    struct bucket bucket;
    struct buffer address = {0};
    const char *key;
    assert_true(bucket_find(&bucket, url, &key, &error));
    assert_true(bucket_write_url(&bucket, key, &address, &error));
    assert_string_equal(address.data, expected);
    buffer_release(&address);
}

TEST(amazon_is_the_default)
{
    clearenv();
    expect_address("s3://my-data/a/t.csv", "https://my-data.s3.us-east-1.amazonaws.com/a/t.csv");
    expect_address("S3://my.data/a b+%é", "https://s3.us-east-1.amazonaws.com/my.data/a%20b%2B%25%C3%A9");
    setenv("AWS_DEFAULT_REGION", "cn-north-1", true);
    expect_address("s3://data", "https://data.s3.cn-north-1.amazonaws.com.cn/");
    setenv("AWS_REGION", "eu-west-2", true);
    expect_address("s3://Old_Name/t", "https://s3.eu-west-2.amazonaws.com/Old_Name/t");
}

TEST(an_endpoint_takes_the_bucket_in_its_path)
{
    clearenv();
    setenv("AWS_ENDPOINT_URL", "http://127.0.0.1:1/", true);
    expect_address("s3://data/t", "http://127.0.0.1:1/data/t");
    setenv("AWS_ENDPOINT_URL_S3", "https://[::1]:2/s3", true);
    expect_address("s3://data/t", "https://[::1]:2/s3/data/t");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(amazon_is_the_default),
        cmocka_unit_test(an_endpoint_takes_the_bucket_in_its_path),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
