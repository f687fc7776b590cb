/* A version being put together, from its first row to its last, out of old spans and new rows. */
#pragma once

#include "store/block.h"
#include "store/version.h"

/* In a store that is not writable, a draft counts its rows and writes nothing. */
struct draft {
    struct version version; /* the caller sets the columns */
    uint64_t next_block;
    struct buffer pending; /* packed rows of the block that will have that id */
    uint32_t pending_count;
    struct buffer cells;
    struct block block;
};

/* It must be released even on failure. */
bool draft_init(struct draft *draft, const struct stored_table *table, struct error *error);
void draft_release(struct draft *draft);

bool draft_add_block(struct draft *draft, const struct block *block, struct error *error);
bool draft_add_packed(struct draft *draft, struct text row, struct error *error);
/* Writes the rows that wait for a block. This comes before the draft is read or made a version. */
bool draft_flush(struct draft *draft, struct error *error);

struct edit {
    uint64_t line;
    struct text row; /* packed, to stand in that line's place; without data, the line is removed */
};

/* Adds the rows of `old`, as changed by edits whose lines ascend. */
bool draft_add_edited(struct draft *draft, const struct version *old, const struct edit *edits, size_t count,
                      struct error *error);
