#include "store/merge.h"

#include "store/bloom.h"
#include "store/packed.h"
#include "store/scan.h"

/* Keys and contents go by their numbers in the merge's sets. A departure's may be NOT_IN_SET. */
struct arrival {
    size_t key;
    size_t content;
    size_t next; /* with the same key, among those that need a place */
    bool placed;
};

/* A row of the table that the message replaces, perhaps by the same. */
struct departure {
    uint64_t line;
    size_t key;
    size_t content;
};

struct search {
    struct step step;
    const struct merge *merge;
    struct selection selection;
    struct buffer departures;
};

bool merge_add(struct merge *merge, const struct text *rows, const struct key *keys, size_t count,
               struct error *error)
{
    struct arrival *arrivals = buffer_extend(&merge->arrivals, count * sizeof *arrivals, error);
    for (size_t i = 0; arrivals && i < count; i++) {
        const size_t ahead = MIN(i + TEXTS_AHEAD, count - 1);
        text_set_prefetch(&merge->keys, key_text(keys[ahead]));
        text_set_prefetch(&merge->contents, rows[ahead]);
        arrivals[i] = (struct arrival){0};
        if (!text_set_keep(&merge->keys, key_text(keys[i]), &arrivals[i].key, &merge->arena, error) ||
            !text_set_keep(&merge->contents, rows[i], &arrivals[i].content, &merge->arena, error))
            return false;
    }
    return arrivals != NULL;
}

/* Some of a batch's records, with a text of each and that text's number in a set. */
struct picks {
    size_t *records;
    struct text *texts;
    size_t *numbers;
    size_t count;
};

/* Leaves the picks that the message replaces, and lists them. */
static void find_keys(const struct search *search, const struct batch *batch, const struct key *keys,
                      struct picks *picks, struct departure *found)
{
    size_t selected = 0;
    for (size_t i = 0; i < batch->count; i++) {
        picks->records[selected] = i;
        picks->texts[selected] = key_text(keys[i]);
        selected += batch->records[i].fate == FATE_MAIN && keys[i].data;
    }
    text_set_find_all(&search->merge->keys, picks->texts, selected, picks->numbers);
    for (size_t i = 0; i < selected; i++) {
        if (picks->numbers[i] == NOT_IN_SET && search->selection.keying.count)
            continue;
        found[picks->count] = (struct departure){batch_line(batch, picks->records[i]), picks->numbers[i]};
        picks->records[picks->count++] = picks->records[i];
    }
}

static bool find_contents(const struct merge *merge, struct batch *batch, const struct picks *picks,
                          struct departure *found)
{
    const struct cell **columns = batch_array(batch, batch->width, sizeof(struct cell *));
    for (size_t column = 0; column < batch->width; column++) {
        if (!columns || !(columns[column] = batch_cells(batch, column)))
            return false;
    }
    for (size_t i = 0; i < picks->count; i++) {
        if (!(picks->texts[i] = packed_record(columns, batch->width, picks->records[i], batch)).data)
            return false;
    }
    text_set_find_all(&merge->contents, picks->texts, picks->count, picks->numbers);
    for (size_t i = 0; i < picks->count; i++)
        found[i].content = picks->numbers[i];
    return true;
}

static bool search_apply(struct step *step, void *state, struct batch *batch, struct flow flow)
{
    (void)state;
    struct search *search = (struct search *)step;
    const struct key *keys = selection_apply(&search->selection, batch);
    struct departure *found = keys ? batch_array(batch, batch->count, sizeof *found) : NULL;
    struct picks picks = {0};
    if (!found || !(picks.records = batch_array(batch, batch->count, sizeof *picks.records)) ||
        !(picks.texts = batch_array(batch, batch->count, sizeof *picks.texts)) ||
        !(picks.numbers = batch_array(batch, batch->count, sizeof *picks.numbers)))
        return false;
    find_keys(search, batch, keys, &picks, found);
    return (!picks.count || find_contents(search->merge, batch, &picks, found)) && flow_take_turn(flow) &&
           buffer_append(&search->departures, found, picks.count * sizeof *found, batch->error);
}

static bool search_table(struct search *search, const struct version *old, const struct options *options,
                         unsigned threads, struct arena *arena, struct error *error)
{
    struct spans candidates = {0};
    struct stream *whole = scan_open(old, &old->spans, error), *part = NULL;
    bool ok =
        whole && selection_read(&search->selection, options, whole, &old->schema, arena, error) &&
        blooms_narrow(old, &search->selection.keying, &search->merge->keys, threads, &candidates, error) &&
        (part = scan_open(old, &candidates, error));
    struct step *steps[] = {&search->step};
    struct pipeline pipeline = {part, steps, 1, old->schema.count, false, threads, NULL};
    ok = ok && pipeline_run(&pipeline, &(struct tally){0}, error);
    stream_close(part);
    stream_close(whole);
    spans_release(&candidates);
    return ok;
}

/* Pairs equal rows off, the earliest first, and leaves the other departures. */
static bool keep_identical(struct merge *merge, struct buffer *departures, struct error *error)
{
    struct arrival *arrivals = BUFFER_ITEMS(&merge->arrivals, struct arrival);
    struct departure *all = BUFFER_ITEMS(departures, struct departure);
    struct pairing {
        size_t offered, taken;
    } *pairings = arena_array(&merge->arena, text_set_count(&merge->contents), sizeof *pairings, error);
    if (!pairings)
        return false;
    size_t arrival_count = BUFFER_COUNT(&merge->arrivals, struct arrival), left = 0;
    for (size_t i = 0; i < arrival_count; i++)
        pairings[arrivals[i].content].offered++;
    for (size_t i = 0; i < BUFFER_COUNT(departures, struct departure); i++) {
        struct pairing *pairing = all[i].content == NOT_IN_SET ? NULL : &pairings[all[i].content];
        if (pairing && pairing->taken < pairing->offered)
            pairing->taken++;
        else
            all[left++] = all[i];
    }
    departures->length = left * sizeof *all;
    for (size_t i = 0; i < arrival_count; i++) {
        arrivals[i].placed = pairings[arrivals[i].content].taken;
        pairings[arrivals[i].content].taken -= arrivals[i].placed;
    }
    return true;
}

/* Gives each departure's place to the next arrival with its key. */
static bool fill_places(struct merge *merge, const struct departure *departures, struct edit *edits,
                        size_t count, struct error *error)
{
    struct arrival *arrivals = BUFFER_ITEMS(&merge->arrivals, struct arrival);
    size_t *firsts = arena_array(&merge->arena, text_set_count(&merge->keys), sizeof *firsts, error);
    if (!firsts)
        return false;
    for (size_t key = 0; key < text_set_count(&merge->keys); key++)
        firsts[key] = NOT_IN_SET;
    for (size_t i = BUFFER_COUNT(&merge->arrivals, struct arrival); i--;) {
        if (!arrivals[i].placed) {
            arrivals[i].next = firsts[arrivals[i].key];
            firsts[arrivals[i].key] = i;
        }
    }
    for (size_t i = 0; i < count; i++) {
        size_t *first = &firsts[departures[i].key];
        if (*first == NOT_IN_SET)
            continue;
        struct arrival *arrival = &arrivals[*first];
        edits[i].row = text_set_at(&merge->contents, arrival->content);
        arrival->placed = true;
        *first = arrival->next;
    }
    return true;
}

static bool write_rows(struct merge *merge, const struct search *search, const struct version *old,
                       struct draft *draft, struct error *error)
{
    const struct departure *departures = BUFFER_ITEMS(&search->departures, struct departure);
    size_t count = BUFFER_COUNT(&search->departures, struct departure);
    struct edit *edits = arena_array(&merge->arena, count, sizeof *edits, error);
    if (!edits)
        return false;
    for (size_t i = 0; i < count; i++)
        edits[i].line = departures[i].line;
    bool ok = (!search->selection.keying.count || fill_places(merge, departures, edits, count, error)) &&
              draft_add_edited(draft, old, edits, count, error);
    for (size_t i = 0; ok && i < BUFFER_COUNT(&merge->arrivals, struct arrival); i++) {
        const struct arrival *arrival = &BUFFER_ITEMS(&merge->arrivals, struct arrival)[i];
        ok = arrival->placed ||
             draft_add_packed(draft, text_set_at(&merge->contents, arrival->content), error);
    }
    return ok;
}

bool merge_apply(struct merge *merge, const struct version *old, const struct options *options,
                 unsigned threads, struct draft *draft, struct version_entry *entry, struct error *error)
{
    static const struct step_operations operations = {search_apply, 0, NULL};
    struct search search = {.step = {.operations = &operations}, .merge = merge};
    bool ok = search_table(&search, old, options, threads, &merge->arena, error) &&
              keep_identical(merge, &search.departures, error) &&
              write_rows(merge, &search, old, draft, error);
    entry->removed = BUFFER_COUNT(&search.departures, struct departure);
    entry->added = draft->version.spans.row_count + entry->removed - old->spans.row_count;
    buffer_release(&search.departures);
    return ok;
}

void merge_release(struct merge *merge)
{
    arena_release(&merge->arena);
    text_set_release(&merge->keys);
    text_set_release(&merge->contents);
    buffer_release(&merge->arrivals);
}
