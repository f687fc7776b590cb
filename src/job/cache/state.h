/* What cache.c, use.c and keep.c share. */
#pragma once

#include "job/cache/cache.h"
#include "lookup/image.h"

struct disk_cache {
    struct source *source;
    const struct plan *plan;
    struct cache_name stem, name;
    struct buffer stamp;
    uint64_t began, max_age; /* in milliseconds */
    uint64_t budget;
    int folder, part; /* or -1 */

    /* The file that was last looked at. */
    int file; /* or -1 */
    struct cache_name file_name;
    struct image image;
    struct cache_note note;
};

PRINTF_LIKE(2) void cache_trace(const struct disk_cache *cache, const char *format, ...);
/* In milliseconds since 1970. */
uint64_t cache_now(void);
bool cache_take_stamp(struct source *source, struct buffer *stamp, struct error *error);
/* Whether a run may go on after failing to keep an index: nobody asked for a stored table's. */
bool cache_forgive(const struct disk_cache *cache, const struct error *error);

/*
 * Loads the lookup from the index called `name`, or says why not. `held` is whether the callers are all in
 * memory. Without callers every row may be walked over, which an overlay does not allow.
 */
bool cache_use_index(struct disk_cache *cache, struct lookup *lookup, const struct load_request *request,
                     const struct callers *callers, bool held, struct error *why);
/* Closes the file that was last looked at. */
void cache_put_down(struct disk_cache *cache);
