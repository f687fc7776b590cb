/* The rows that a dynamic lookup has changed, by key. One thread at a time. */
#pragma once

#include "table/keys.h"
#include "table/table.h"

/* A row is rewritten in its place while it fits, so memory grows with the keys and not with the records. */
struct changed_row {
    const struct row *original; /* NULL for a new row */
    uint64_t number;            /* of a new row: how many came before it */
};

struct changed_slot {
    struct changed_row *changed; /* the row follows it; NULL in a free slot */
    uint32_t hash;
    uint32_t room;
};

/* Zeroed, it can be released. */
struct changed_rows {
    struct changed_slot *slots;
    size_t mask;
    size_t count;
    struct region homes[2]; /* of the slots, in turn; a region has huge pages, which random probes need */
    struct region region;
    struct region_cursor cursor;
};

bool changed_rows_init(struct changed_rows *rows, struct budget *budget, struct error *error);
void changed_rows_release(struct changed_rows *rows);

/* Slots stay where they are until this is called again, if at most `more` of them are filled. */
bool changed_rows_reserve(struct changed_rows *rows, size_t more, struct error *error);

static inline struct row *changed_slot_row(const struct changed_slot *slot)
{
    return (struct row *)(slot->changed + 1);
}

/* The first slot that is free or has the hash. */
static inline struct changed_slot *changed_rows_seek(const struct changed_rows *rows, size_t place,
                                                     uint32_t hash)
{
    while (rows->slots[place &= rows->mask].changed && rows->slots[place].hash != hash)
        place++;
    return &rows->slots[place];
}

/* The key's slot, or the free one where it would go. */
static inline struct changed_slot *changed_rows_find(const struct changed_rows *rows, struct key key)
{
    struct changed_slot *slot = changed_rows_seek(rows, key.hash, key.hash);
    while (slot->changed && UNLIKELY(!text_equal(row_span(changed_slot_row(slot), 0, 1), key_text(key))))
        slot = changed_rows_seek(rows, (size_t)(slot - rows->slots) + 1, key.hash);
    return slot;
}

/* Copies a row into its key's slot. `origin` counts only if that was free. */
bool changed_rows_put(struct changed_rows *rows, struct changed_slot *slot, uint32_t hash,
                      struct changed_row origin, struct text row, struct error *error);
