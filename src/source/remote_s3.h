/* The objects of one S3 bucket. One thread at a time. Messages leave out the object's name. */
#pragma once

#include "io/bucket.h"

/* Set the bucket, and zero the rest. */
struct s3 {
    struct bucket bucket;
    struct http *http; /* opened by the first request */
    struct buffer url;
};

void s3_release(struct s3 *s3);

/* `request` says where the object goes; its URL and keys are filled in here. */
bool s3_get(struct s3 *s3, const char *key, struct http_request request, struct error *error);
bool s3_delete(struct s3 *s3, const char *key, struct error *error);

/* Told each object of a listing. It must send no request. */
typedef bool s3_visitor(void *context, const char *key, uint64_t size, struct error *error);

/* Visits every object whose key starts with `prefix`, page after page. */
bool s3_list(struct s3 *s3, const char *prefix, s3_visitor *visit, void *context, struct error *error);
