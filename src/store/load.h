/* Fills a table from a message, in the way that the options say. The caller commits. */
#pragma once

#include "batch/stream.h"
#include "pipeline/observer.h"
#include "store/catalog.h"

struct load_order {
    struct stream *message;
    const struct options *options;
    unsigned threads;
    const struct observer *observer;
};

/*
 * `entry` describes the new version, or unless `changed`, the current one: then nothing may be committed.
 * In a store that is not writable, it only tells what the load would do.
 */
bool load_message(struct stored_table *table, const struct load_order *order, struct version_entry *entry,
                  bool *changed, struct error *error);
