#include "io/bucket.h"

#include "io/url.h"

#include <strings.h>

#define HOST_CHARACTERS "abcdefghijklmnopqrstuvwxyz0123456789-"
#define NAME_CHARACTERS HOST_CHARACTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZ._"

bool is_s3_url(const char *url)
{
    return strncasecmp(url, "s3://", 5) == 0;
}

/* Keeps a value that is there already. These go into headers, where a line end would start another. */
static bool read_variable(const char *name, const char **value, struct error *error)
{
    if (*value || !(*value = http_variable(name)) || !strpbrk(*value, " \t\r\n"))
        return true;
    return fail_usage(error, "%s holds a blank or a line end", name);
}

static bool read_variables(struct bucket *bucket, struct error *error)
{
    struct http_keys *keys = &bucket->keys;
    if (!read_variable("AWS_ACCESS_KEY_ID", &keys->id, error) ||
        !read_variable("AWS_SECRET_ACCESS_KEY", &keys->secret, error) ||
        !read_variable("AWS_SESSION_TOKEN", &keys->token, error) ||
        !read_variable("AWS_REGION", &keys->region, error) ||
        !read_variable("AWS_DEFAULT_REGION", &keys->region, error) ||
        !read_variable("AWS_ENDPOINT_URL_S3", &bucket->endpoint, error) ||
        !read_variable("AWS_ENDPOINT_URL", &bucket->endpoint, error))
        return false;
    if (!keys->region)
        keys->region = "us-east-1";
    if (keys->region[strspn(keys->region, NAME_CHARACTERS)])
        return fail_usage(error, "AWS_REGION: %s is not a region's name", quoted(text_of(keys->region)).text);
    if (!keys->id != !keys->secret)
        return fail_usage(error, "only one of AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY is set");
    struct url parts;
    return !bucket->endpoint || url_split(bucket->endpoint, &parts, error) ||
           error_place(error, "AWS_ENDPOINT_URL");
}

bool bucket_find(struct bucket *bucket, const char *url, const char **key, struct error *error)
{
    const char *name = url + strlen("s3://"), *end = name + strspn(name, NAME_CHARACTERS);
    *bucket = (struct bucket){.name = text_between(name, end)};
    *key = end + (*end == '/');
    if (end > name && (!*end || *end == '/'))
        return read_variables(bucket, error);
    fail_usage(error, "the s3:// URL does not start with a bucket's name");
    return error_hint(error, "write s3://BUCKET/KEY; keys go in AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY");
}

static bool write_root(const struct bucket *bucket, struct buffer *out, struct error *error)
{
    const char *region = bucket->keys.region, *name = bucket->name.data;
    const char *domain = strncmp(region, "cn-", 3) == 0 ? "amazonaws.com.cn" : "amazonaws.com";
    int length = (int)bucket->name.length;
    if (bucket->endpoint) {
        struct text endpoint = text_of(bucket->endpoint);
        endpoint.length -= endpoint.data[endpoint.length - 1] == '/';
        return buffer_print(out, error, "%.*s/%.*s/", (int)endpoint.length, endpoint.data, length, name);
    }
    /* Amazon's certificates cover one label before "s3", so a name with dots goes in the path. */
    if (strspn(name, HOST_CHARACTERS) < bucket->name.length)
        return buffer_print(out, error, "https://s3.%s.%s/%.*s/", region, domain, length, name);
    return buffer_print(out, error, "https://%.*s.s3.%s.%s/", length, name, region, domain);
}

bool bucket_write_url(const struct bucket *bucket, const char *key, struct buffer *out, struct error *error)
{
    return write_root(bucket, out, error) && url_write_escaped(text_of(key), "/", out, error);
}
