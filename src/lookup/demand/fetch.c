/*
 * The database is sent what a record's value means, never how it was spelt. It may answer with more rows than
 * have those keys, and with only some of the rows of other keys, so all but those asked for are dropped.
 */
#include "lookup/demand/fetch.h"

#include "db/decimal.h"
#include "lookup/demand/dates.h"
#include "lookup/intake.h"
#include "source/database/database.h"
#include "value/calendar.h"
#include "value/date.h"
#include "value/write.h"
#include "value/zone.h"

#include <stdlib.h>

enum { MOST_SPELLINGS = 2 };

/* The values that are sought in one key column. An empty one stands for any that cannot be spelt. */
struct question {
    const struct comparand *column;
    bool keeps_finer_times; /* than microseconds */
    struct cell *values;
    size_t count;
    struct arena *arena;
    struct error *error;
};

static void ask(struct question *question, struct text value)
{
    question->values[question->count++] = cell_of(value, CELL_TEXT);
}

static bool ask_number(struct question *question, const struct value *value)
{
    struct cell cell;
    if (!decimal_from_exact(number_decimal(value), &cell, question->arena, question->error))
        return false;
    ask(question, cell_text(cell));
    return true;
}

static bool ask_time(struct question *question, int64_t seconds, uint32_t nanoseconds, const char *offset)
{
    char timestamp[TIMESTAMP_LENGTH + 1] = "";
    const char *text = "";
    if (seconds >= FIRST_SECOND && seconds <= LAST_SECOND) {
        timestamp_write(seconds, timestamp);
        text =
            arena_print(question->arena, question->error, "%s.%06u%s", timestamp, nanoseconds / 1000, offset);
    }
    if (text)
        ask(question, text_of(text));
    return text != NULL;
}

static int64_t offset_near(const struct zone *zone, int64_t local)
{
    int64_t instant;
    zone_resolve(zone, local, &instant);
    return local - instant;
}

static bool ask_date(struct question *question, const struct value *value)
{
    const struct notation *notation = &question->column->spelling.notation;
    int64_t seconds;
    uint32_t nanoseconds;
    date_to_instant(value, &seconds, &nanoseconds);
    if (value->head & 1 && question->keeps_finer_times) {
        ask(question, TEXT(""));
        return true;
    }
    if (notation->offsets == OFFSETS_ALWAYS || !notation->zone)
        return ask_time(question, seconds, nanoseconds, notation->offsets == OFFSETS_ALWAYS ? "Z" : "");
    /* The column has local times. Around a change of the clocks, either offset may be the one. */
    int64_t before = offset_near(notation->zone, seconds - DAY);
    int64_t after = offset_near(notation->zone, seconds + DAY);
    return ask_time(question, seconds + before, nanoseconds, "") &&
           (after == before || ask_time(question, seconds + after, nanoseconds, ""));
}

/* The record's key has been read, so its value is sound, or else is empty under --match-empty. */
static bool ask_cell(struct question *question, const struct comparand *own, struct cell cell)
{
    struct value value;
    if (own->type == TYPE_BYTES)
        ask(question, cell_text(cell));
    else if (comparand_value(own, cell, &value, NULL, question->error) != READ_OK)
        ask(question, TEXT(""));
    else
        return (own->type == TYPE_NUMBER ? ask_number : ask_date)(question, &value);
    return true;
}

static struct stream *open_portion(const struct fetcher *fetcher, const struct binding *binding,
                                   struct batch *batch, struct portion portion, struct error *error)
{
    const struct lookup *lookup = fetcher->lookup;
    const struct db *db = database_connection(fetcher->source, error);
    struct arena arena = {0};
    struct database_key *keys = db ? arena_array(&arena, lookup->keying.count, sizeof *keys, error) : NULL;
    bool ok = keys != NULL;
    for (size_t part = 0; ok && part < lookup->keying.count; part++) {
        const struct comparand *own = &binding->comparands[part], *column = &lookup->keys[part];
        const struct cell *cells = comparand_cells(own, batch);
        struct question question = {
            column,
            db->dialect != DB_POSTGRESQL && db->dialect != DB_MYSQL,
            arena_take(&arena, MOST_SPELLINGS * portion.count * sizeof(struct cell), error),
            0,
            &arena,
            error};
        ok = cells && question.values;
        for (size_t i = 0; ok && i < portion.count; i++)
            ok = ask_cell(&question, own, cells[portion.records[i]]);
        keys[part] = (struct database_key){column->name, column->type, question.values, question.count};
    }
    struct stream *rows = ok ? database_open_again(fetcher->source, fetcher->request, lookup->source, keys,
                                                   lookup->keying.count, error)
                             : NULL;
    arena_release(&arena);
    return rows;
}

static bool keep_rows(struct lookup *lookup, struct memo *memo, struct batch *rows, struct portion portion)
{
    const struct key *keys = intake_sift(lookup, rows) ? keys_read(&lookup->keying, rows) : NULL;
    size_t *numbers = keys ? batch_array(rows, rows->count, sizeof *numbers) : NULL;
    const struct cell **columns = numbers ? batch_array(rows, rows->width, sizeof(struct cell *)) : NULL;
    if (!columns)
        return false;
    for (size_t i = 0; i < rows->count; i++) {
        numbers[i] = keys[i].data ? text_set_find(&memo->keys, key_text(keys[i])) : NOT_IN_SET;
        if (numbers[i] < portion.first || numbers[i] >= portion.first + portion.count)
            rows->records[i].fate = FATE_DROPPED;
    }
    for (size_t column = 0; column < rows->width; column++) {
        if (!(columns[column] = batch_cells(rows, column)))
            return false;
    }
    if (!dates_check(lookup, rows) || rows->failed)
        return false;
    for (size_t i = 0; i < rows->count; i++) {
        if (rows->records[i].fate != FATE_MAIN)
            continue;
        if (!memo_add_row(memo, numbers[i], columns, i, rows->error))
            return false;
        lookup->rows_kept++;
    }
    return true;
}

static size_t most_keys(const struct fetcher *fetcher)
{
    const struct lookup *lookup = fetcher->lookup;
    size_t most = database_most_values(fetcher->source, lookup->keying.count);
    bool is_zoned = lookup_has_date_key(lookup) && lookup->plan->spellings[SIDE_TABLE].notation.zone;
    return MAX(most / (is_zoned ? MOST_SPELLINGS : 1), 1);
}

static int compare_keys(const void *left, const void *right, void *context)
{
    const struct key *keys = context;
    return text_compare(key_text(keys[*(const uint32_t *)left]), key_text(keys[*(const uint32_t *)right]));
}

void fetcher_sort(const struct fetcher *fetcher, struct portion portion, const struct key *keys)
{
    for (size_t done = 0, most = most_keys(fetcher); done < portion.count; done += most)
        qsort_r(portion.records + done, MIN(most, portion.count - done), sizeof *portion.records,
                compare_keys, (void *)keys);
}

bool fetcher_land(const struct fetcher *fetcher, struct haul *haul)
{
    bool ok = true;
    for (size_t i = 0; ok && i < haul->count; i++)
        ok = keep_rows(fetcher->lookup, fetcher->memo, &haul->batches[i], haul->portion);
    haul->count = 0;
    return ok;
}

static bool empty_haul(const struct fetcher *fetcher, struct haul *haul)
{
    if (!haul->count)
        return true;
    pthread_mutex_lock(fetcher->lock);
    bool ok = fetcher_land(fetcher, haul);
    pthread_mutex_unlock(fetcher->lock);
    return ok;
}

static bool read_rows(const struct fetcher *fetcher, struct haul *haul, struct error *error)
{
    enum supply supply;
    do {
        struct batch *rows = &haul->batches[haul->count];
        rows->width = haul->stream->schema.count;
        rows->error = error;
        supply = stream_next(haul->stream, rows);
    } while (supply == SUPPLY_BATCH && (++haul->count < HAUL_BATCHES || empty_haul(fetcher, haul)));
    db_keep_columns_only(haul->stream);
    return supply == SUPPLY_END;
}

bool fetcher_fetch(const struct fetcher *fetcher, const struct binding *binding, struct batch *batch,
                   struct portion keys, struct haul *haul, struct error *error)
{
    for (size_t done = 0, most = most_keys(fetcher); done < keys.count; done += most) {
        if (!empty_haul(fetcher, haul))
            return false;
        stream_close(haul->stream);
        haul->portion =
            (struct portion){keys.records + done, keys.first + done, MIN(most, keys.count - done)};
        haul->stream = open_portion(fetcher, binding, batch, haul->portion, error);
        if (!haul->stream || !read_rows(fetcher, haul, error))
            return false;
    }
    return true;
}

void haul_release(struct haul *haul)
{
    for (size_t i = 0; i < HAUL_BATCHES; i++)
        batch_release(&haul->batches[i]);
    stream_close(haul->stream);
}
