/* Where an s3:// URL leads, and the keys to it, by the AWS_* variables alone. Nothing here connects. */
#pragma once

#include "io/http.h"

struct bucket {
    struct text name;
    const char *endpoint; /* NULL for Amazon's own */
    struct http_keys keys;
};

bool is_s3_url(const char *url);

/* `*key` is all that follows the bucket's name and a slash, taken literally. Both point into `url`. */
bool bucket_find(struct bucket *bucket, const char *url, const char **key, struct error *error);
/* Appends the address of an object, or with an empty key that of the bucket, and leaves a NUL after it. */
bool bucket_write_url(const struct bucket *bucket, const char *key, struct buffer *out, struct error *error);
