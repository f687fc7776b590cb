/*
 * One state of a table: its columns and its spans.
 *
 * Versions share a layout, which holds the columns and a whole list of spans, and each keeps only how its own
 * list differs. So a small change writes little, and any version is two rows to read.
 */
#pragma once

#include "batch/schema.h"
#include "store/catalog.h"
#include "store/span.h"

/* How the text in a version's cells spells numbers and dates, as far as loads have told. */
struct convention {
    bool semicolons; /* some rows came from a `;`-separated file, so 1.200 is still ambiguous */
    enum date_order dates;
    enum decimal_mark decimal;
};

/* Zeroed but for its table, it is empty. The table outlives it. */
struct version {
    const struct stored_table *table;
    uint64_t number;
    uint64_t id;
    struct schema schema;
    struct convention convention;
    struct spans spans;

    uint64_t layout_id;
    struct spans layout_spans;
    size_t layout_size;
    uint64_t layout_checksum;
};

/* `number` 0 is the current one. The version must be released even on failure. */
bool version_read(struct version *version, const struct stored_table *table, uint64_t number,
                  struct error *error);
void version_release(struct version *version);

bool version_same_columns(const struct version *a, const struct version *b);

/*
 * Makes the columns and spans of `content` the table's next version. `like` may be an existing version with
 * much the same spans. Of `entry`, the caller sets the action and what was added and removed.
 */
bool version_write(struct stored_table *table, const struct version *content, const struct version *like,
                   struct version_entry *entry, struct error *error);
