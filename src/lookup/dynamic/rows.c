#include "lookup/dynamic/rows.h"

enum { FEWEST_SLOTS = 1024 };

bool changed_rows_init(struct changed_rows *rows, struct budget *budget, struct error *error)
{
    *rows = (struct changed_rows){.cursor.region = &rows->region};
    return region_init(&rows->region, budget, error) && changed_rows_reserve(rows, 1, error);
}

void changed_rows_release(struct changed_rows *rows)
{
    region_release(&rows->homes[0]);
    region_release(&rows->homes[1]);
    region_release(&rows->region);
}

bool changed_rows_reserve(struct changed_rows *rows, size_t more, struct error *error)
{
    size_t had = rows->slots ? rows->mask + 1 : 0, size = MAX(had, FEWEST_SLOTS);
    while (size < 2 * (rows->count + more))
        size *= 2;
    if (size == had)
        return true;
    bool in_first = rows->homes[0].base != NULL;
    struct region *home = &rows->homes[in_first], *former = &rows->homes[!in_first];
    struct changed_slot *slots = region_init(home, rows->region.budget, error)
                                     ? region_claim(home, size * sizeof *slots, error)
                                     : NULL;
    if (!slots) {
        region_release(home);
        return false;
    }
    for (size_t i = 0; i < had; i++) {
        if (!rows->slots[i].changed)
            continue;
        size_t place = rows->slots[i].hash & (size - 1);
        while (slots[place].changed)
            place = (place + 1) & (size - 1);
        slots[place] = rows->slots[i];
    }
    region_release(former);
    rows->slots = slots;
    rows->mask = size - 1;
    return true;
}

bool changed_rows_put(struct changed_rows *rows, struct changed_slot *slot, uint32_t hash,
                      struct changed_row origin, struct text row, struct error *error)
{
    if (row.length > slot->room) {
        size_t room = (row.length + row.length / (slot->changed ? 2 : 8) + 7) & ~(size_t)7;
        struct changed_row *changed = region_take(&rows->cursor, sizeof *changed + room, error);
        if (!changed)
            return false;
        *changed = slot->changed ? *slot->changed : origin;
        rows->count += !slot->changed;
        *slot = (struct changed_slot){changed, hash, (uint32_t)room};
    }
    memcpy(changed_slot_row(slot), row.data, row.length);
    return true;
}
