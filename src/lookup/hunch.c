#include "lookup/hunch.h"

#include "table/screen.h"
#include "value/normal.h"

enum {
    CELLS_AHEAD = 32,
    FREE_STRANGERS = 8 << 10,
    STRANGER_SHARE = 3,         /* a stranger costs what so many others save */
    LEAST_SCREENED = 128 << 10, /* keys; a smaller index is as near as its screen */
    KEYS_PER_MISS = 16,         /* before a screen is begun, as that reads every slot */
    HIT_SHARE = 3,              /* with more hits than one in so many, a screen saves nothing */
};

bool hunch_suits(const struct binding *binding)
{
    const struct comparand *part = binding->keying.parts;
    return binding->keying.count == 1 && !binding->lookup->overlay && part->type == TYPE_TEXT &&
           !part->spelling.null_count;
}

static struct key *take_as_keys(const struct cell *cells, uint64_t seed, struct batch *batch)
{
    struct key *keys = batch_array(batch, batch->count, sizeof *keys);
    for (size_t i = 0, count = keys ? batch->count : 0; i < count; i++) {
        const struct cell later = cells[MIN(i + CELLS_AHEAD, count - 1)];
        __builtin_prefetch(later.data + later.length);
        keys[i] = (struct key){cells[i].data, cells[i].length, key_hash(cell_text(cells[i]), seed)};
    }
    return keys;
}

/* NULL unless it will pay. The slots of an index file may be neither in memory nor checked. */
static const struct screen *open_screen(struct hunch *hunch, const struct lookup *lookup)
{
    const uint64_t keys = lookup->index.key_count, missed = hunch->missed, tried = hunch->merit.tried;
    if (lookup->table.region.adopted || keys < LEAST_SCREENED || missed < keys / KEYS_PER_MISS ||
        missed < tried - tried / HIT_SHARE)
        return NULL;
    struct error unused;
    if (!hunch->screen && !atomic_exchange(&hunch->is_screen_begun, true))
        hunch->screen = screen_create(&lookup->index, &lookup->table, &unused);
    return hunch->screen;
}

/* As index_find, but it overwrites the keys, and `places`. */
static unsigned seek(struct hunch *hunch, const struct lookup *lookup, struct key *keys, size_t count,
                     const struct row **rows, uint32_t *places)
{
    const struct screen *screen = open_screen(hunch, lookup);
    if (!screen)
        return index_find(&lookup->index, &lookup->table, keys, count, rows);
    size_t left = screen_keys(screen, keys, count, places);
    memset(rows, 0, count * sizeof(struct row *));
    const unsigned flags = index_find(&lookup->index, &lookup->table, keys, left, rows);
    /* No row's place is before it, so each moves to one that is free. */
    while (left--) {
        const struct row *row = rows[left];
        rows[left] = NULL;
        rows[places[left]] = row;
    }
    return flags;
}

/* Lists the misses whose keys may be other than their bytes. */
static size_t find_strangers(struct hunch *hunch, const struct cell *cells, const struct row *const *rows,
                             size_t count, uint32_t *records)
{
    size_t missed = 0, left = 0;
    for (size_t i = 0; i < count; i++) {
        records[missed] = (uint32_t)i;
        missed += !rows[i];
    }
    hunch->missed += missed;
    for (size_t n = 0; n < missed; n++) {
        if (UNLIKELY(!text_is_plain_key(cell_text(cells[records[n]]))))
            records[left++] = records[n];
    }
    return left;
}

bool hunch_find(struct hunch *hunch, const struct binding *binding, struct batch *batch,
                const struct row **rows, unsigned *flags)
{
    struct merit *merit = &hunch->merit;
    const size_t count = batch->count;
    struct strangers strangers;
    struct cell *cells;
    struct key *keys;
    if (!strangers_can_meet(binding, batch) || !merit_allows(merit, count, FREE_STRANGERS, STRANGER_SHARE) ||
        !(cells = batch_array(batch, count, sizeof *cells)) ||
        !(strangers.records = batch_array(batch, count, sizeof *strangers.records)) ||
        !batch->stream->operations->glance(batch, binding->keying.parts->column, cells) ||
        !(keys = take_as_keys(cells, binding->keying.seed, batch)))
        return false;
    *flags = seek(hunch, binding->lookup, keys, count, rows, strangers.records);
    if (!(strangers.count = find_strangers(hunch, cells, rows, count, strangers.records)))
        return true;
    merit->strangers += strangers.count;
    if (!strangers_meet(&strangers, binding, batch))
        return false;
    for (size_t i = 0; i < strangers.count; i++)
        rows[strangers.records[i]] = strangers.rows[i];
    *flags |= strangers.flags;
    return true;
}

void hunch_release(struct hunch *hunch)
{
    memory_free(hunch->screen);
}
