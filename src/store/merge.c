#include "store/merge.h"

#include "base/region.h"
#include "store/bloom.h"
#include "store/packed.h"
#include "store/scan.h"

enum { CACHE_LINE = 64, USUAL_ROW = 3 * CACHE_LINE };

/* A key goes by its number in the merge's set, and a row by its content. A departure's may be NOT_IN_SET. */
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

static struct text row_after_key(struct text key)
{
    const char *length = key.data + key.length;
    return (struct text){length + sizeof(uint64_t), word_load(length)};
}

static size_t content_of_first(size_t key)
{
    return 2 * key;
}

static size_t content_of_other(size_t number)
{
    return 2 * number + 1;
}

static struct text content_row(const struct merge *merge, size_t content)
{
    return content % 2 ? text_set_at(&merge->others, content / 2)
                       : row_after_key(text_set_at(&merge->keys, content / 2));
}

const struct text *merge_copy(struct merge *merge, const struct cell *const *columns, size_t width,
                              const struct key *keys, size_t count, struct batch *batch)
{
    size_t room = 0;
    for (size_t i = 0; i < count; i++)
        room += keys[i].length + sizeof(uint64_t) + packed_room(columns, width, i);
    struct text *copies = batch_array(batch, count, sizeof *copies);
    pthread_mutex_lock(&merge->lock);
    char *at = copies ? arena_take(&merge->arena, room + PADDING, batch->error) : NULL;
    pthread_mutex_unlock(&merge->lock);
    if (!at)
        return NULL;
    region_prefault(at, room);
    for (size_t i = 0; i < count; i++) {
        copies[i] = (struct text){at, keys[i].length};
        at = mempcpy(at, keys[i].data, keys[i].length);
        const uint64_t length = packed_put_record(at + sizeof length, columns, width, i).length;
        at = (char *)mempcpy(at, &length, sizeof length) + length;
    }
    return copies;
}

bool merge_add(struct merge *merge, const struct text *keys, size_t count, struct error *error)
{
    struct arrival *arrivals = buffer_extend(&merge->arrivals, count * sizeof *arrivals, error);
    for (size_t i = 0, key, other; arrivals && i < count; i++) {
        const struct text later = keys[MIN(i + TEXTS_AHEAD, count - 1)];
        text_set_prefetch(&merge->keys, later);
        text_set_prefetch(&merge->others, row_after_key(later));
        if (!text_set_add(&merge->keys, keys[i], &key, error))
            return false;
        const struct text row = row_after_key(keys[i]), first = content_row(merge, content_of_first(key));
        const bool is_other = row.data != first.data && !text_equal(row, first);
        if (is_other && !text_set_add(&merge->others, row, &other, error))
            return false;
        arrivals[i] = (struct arrival){key, is_other ? content_of_other(other) : content_of_first(key)};
    }
    return arrivals != NULL;
}

static size_t find_content(const struct merge *merge, size_t key, struct text row)
{
    if (key != NOT_IN_SET && text_equal(row, content_row(merge, content_of_first(key))))
        return content_of_first(key);
    const size_t other = text_set_find(&merge->others, row);
    return other == NOT_IN_SET ? NOT_IN_SET : content_of_other(other);
}

/* Lists the records that the message replaces, and gives their departures, as yet without contents. */
static struct departure *find_keys(const struct search *search, struct batch *batch, size_t *records,
                                   size_t *count)
{
    const struct key *keys = selection_apply(&search->selection, batch);
    struct departure *found = keys ? batch_array(batch, batch->count, sizeof *found) : NULL;
    struct text *texts = found ? batch_array(batch, batch->count, sizeof *texts) : NULL;
    size_t *numbers = texts ? batch_array(batch, batch->count, sizeof *numbers) : NULL, selected = 0;
    if (!numbers)
        return NULL;
    for (size_t i = 0; i < batch->count; i++) {
        records[selected] = i;
        texts[selected] = key_text(keys[i]);
        selected += batch->records[i].fate == FATE_MAIN && keys[i].data;
    }
    text_set_find_all(&search->merge->keys, texts, selected, numbers);
    for (size_t i = 0; i < selected; i++) {
        if (numbers[i] == NOT_IN_SET && search->selection.keying.count)
            continue;
        found[*count] = (struct departure){batch_line(batch, records[i]), numbers[i]};
        records[(*count)++] = records[i];
    }
    return found;
}

static bool search_apply(struct step *step, void *row, struct batch *batch, struct flow flow)
{
    struct search *search = (struct search *)step;
    size_t *records = batch_array(batch, batch->count, sizeof *records), count = 0;
    struct departure *found = records ? find_keys(search, batch, records, &count) : NULL;
    const struct cell **columns = found ? batch_array(batch, batch->width, sizeof(struct cell *)) : NULL;
    if (!columns)
        return false;
    for (size_t column = 0; count && column < batch->width; column++) {
        if (!(columns[column] = batch_cells(batch, column)))
            return false;
    }
    for (size_t i = 0; i < count; i++) {
        const size_t later = found[MIN(i + TEXTS_AHEAD, count - 1)].key;
        for (size_t at = 0; later != NOT_IN_SET && at < USUAL_ROW; at += CACHE_LINE)
            prefetch_far(text_set_at(&search->merge->keys, later).data + at);
        if (!packed_fill(row, columns, batch->width, records[i], batch->error))
            return false;
        found[i].content = find_content(search->merge, found[i].key, buffer_text(row));
    }
    return flow_take_turn(flow) &&
           buffer_append(&search->departures, found, count * sizeof *found, batch->error);
}

static void search_stop(struct step *step, void *row)
{
    (void)step;
    buffer_release(row);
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
    const size_t contents =
        content_of_other(MAX(text_set_count(&merge->keys), text_set_count(&merge->others)));
    const size_t arrival_count = BUFFER_COUNT(&merge->arrivals, struct arrival),
                 count = BUFFER_COUNT(departures, struct departure);
    struct pairing {
        size_t offered, taken;
    } *pairings = arena_array(&merge->arena, contents, sizeof *pairings, error);
    if (!pairings)
        return false;
    size_t left = 0;
    for (size_t i = 0; i < arrival_count; i++)
        pairings[arrivals[i].content].offered++;
    for (size_t i = 0; i < count; i++) {
        const size_t later = all[MIN(i + TEXTS_AHEAD, count - 1)].content;
        prefetch_far(&pairings[later == NOT_IN_SET ? 0 : later]);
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
        edits[i].row = content_row(merge, arrival->content);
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
        ok = arrival->placed || draft_add_packed(draft, content_row(merge, arrival->content), error);
    }
    return ok;
}

bool merge_apply(struct merge *merge, const struct version *old, const struct options *options,
                 unsigned threads, struct draft *draft, struct version_entry *entry, struct error *error)
{
    static const struct step_operations operations = {search_apply, sizeof(struct buffer), search_stop};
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
    text_set_release(&merge->others);
    buffer_release(&merge->arrivals);
}
