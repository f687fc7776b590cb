#include "lookup/demand/dates.h"

#include "lookup/intake.h"
#include "source/database/database.h"
#include "value/survey.h"

/* One column that is compared, or the two ends of a range, which share a notation. */
struct compared {
    struct comparand *first, *last;
};

static size_t compared_count(const struct lookup *lookup)
{
    return lookup->keying.count + lookup->plan->filter_count + lookup->constraint_count +
           lookup->sort_key_count;
}

static struct compared alone(struct comparand *comparand)
{
    return (struct compared){comparand, comparand};
}

static struct compared compared_at(const struct lookup *lookup, size_t index)
{
    if (index < lookup->keying.count)
        return alone(&lookup->keys[index]);
    index -= lookup->keying.count;
    if (index < lookup->plan->filter_count)
        return alone(&lookup->sieves[index].comparand);
    index -= lookup->plan->filter_count;
    if (index < lookup->sort_key_count)
        return alone(&lookup->sort_keys[index].comparand);
    struct constraint *constraint = &lookup->constraints[index - lookup->sort_key_count];
    struct end *low = &constraint->low, *high = &constraint->high;
    return (struct compared){&(low->slot ? low : high)->comparand, &(high->slot ? high : low)->comparand};
}

static void set_notation(struct compared compared, struct notation notation)
{
    compared.first->spelling.notation = compared.last->spelling.notation = notation;
}

static bool settle_by_type(const struct lookup *lookup, const struct db *db, struct compared compared)
{
    const struct db_column *columns = db_columns(lookup->source);
    enum db_type first = columns[compared.first->column].type, last = columns[compared.last->column].type;
    if (db->dialect == DB_SQLITE || first < DB_DATE || last < DB_DATE)
        return false;
    struct notation notation = compared.first->spelling.notation;
    notation.offsets = first == DB_INSTANT || last == DB_INSTANT ? OFFSETS_ALWAYS : OFFSETS_NEVER;
    set_notation(compared, notation);
    return true;
}

/* Leaves the column `open` while it has shown no date, or only some that need a proof of their order. */
static bool settle_by_rows(struct compared compared, struct batch *batch, bool *open)
{
    struct notation notation = compared.first->spelling.notation;
    const struct cell *firsts = comparand_cells(compared.first, batch);
    const struct cell *lasts = comparand_cells(compared.last, batch);
    if (!firsts || !lasts)
        return false;
    struct survey survey = {0};
    for (size_t i = 0; i < 2 * batch->count; i++) {
        if (batch->records[i / 2].fate == FATE_MAIN)
            survey_add(&survey, 1u << TYPE_DATE, cell_text((i % 2 ? lasts : firsts)[i / 2]), i, &notation);
    }
    if (!survey.with_offsets && !survey.without_offsets && !survey.needs_order)
        return true;
    uint64_t place;
    notation.offsets = survey.with_offsets ? OFFSETS_ALWAYS : OFFSETS_NEVER;
    *open = survey.needs_order && !notation.dates && !survey_has_proof(&survey);
    if (!*open && !survey_settle_dates(&survey, &notation, &place, batch->error))
        return stream_place(batch->stream, batch_line(batch, place / 2),
                            &(place % 2 ? compared.last : compared.first)->name, batch->error);
    set_notation(compared, notation);
    return true;
}

static bool sample(const struct lookup *lookup, struct stream *rows, bool *open, struct error *error)
{
    size_t count = compared_count(lookup);
    struct batch batch = {.width = rows->schema.count, .error = error};
    enum supply supply = SUPPLY_BATCH;
    while (supply == SUPPLY_BATCH && memchr(open, true, count)) {
        supply = stream_next(rows, &batch);
        if (supply == SUPPLY_BATCH && (!intake_sift(lookup, &batch) || batch.failed))
            supply = SUPPLY_FAILED;
        for (size_t i = 0; supply == SUPPLY_BATCH && i < count; i++) {
            if (open[i] && !settle_by_rows(compared_at(lookup, i), &batch, &open[i]))
                supply = SUPPLY_FAILED;
        }
    }
    batch_release(&batch);
    return supply != SUPPLY_FAILED;
}

bool dates_settle(struct lookup *lookup, struct source *source, const struct reader_request *request,
                  struct error *error)
{
    size_t count = compared_count(lookup);
    const struct db *db = database_connection(source, error);
    bool *open = db ? arena_array(&lookup->arena, count, sizeof *open, error) : NULL;
    if (!open)
        return false;
    for (size_t i = 0; i < count; i++) {
        struct compared compared = compared_at(lookup, i);
        open[i] = compared.first->type == TYPE_DATE && !settle_by_type(lookup, db, compared);
    }
    if (!memchr(open, true, count))
        return true;
    struct stream *rows = database_open_again(source, request, lookup->source, NULL, 0, error);
    bool ok = rows && sample(lookup, rows, open, error);
    stream_close(rows);
    return ok;
}

void dates_copy(struct lookup *to, const struct lookup *from)
{
    for (size_t i = 0; i < compared_count(from); i++) {
        const struct comparand *model = compared_at(from, i).first;
        if (model->type == TYPE_DATE)
            set_notation(compared_at(to, i), model->spelling.notation);
    }
}

static bool check_column(const struct comparand *comparand, struct batch *batch)
{
    const struct cell *cells = comparand_cells(comparand, batch);
    for (size_t i = 0; cells && i < batch->count; i++) {
        struct value value;
        enum reading reading = comparand_value(comparand, cells[i], &value, NULL, batch->error);
        if (reading > READ_EMPTY && !comparand_refuse(comparand, batch, i, cells[i], reading))
            return false;
    }
    return cells != NULL;
}

bool dates_check(const struct lookup *lookup, struct batch *batch)
{
    /* Keys and filters have been read already. */
    for (size_t i = lookup->keying.count + lookup->plan->filter_count; i < compared_count(lookup); i++) {
        struct compared compared = compared_at(lookup, i);
        if (compared.first->type == TYPE_DATE &&
            (!check_column(compared.first, batch) ||
             (compared.last != compared.first && !check_column(compared.last, batch))))
            return false;
    }
    return true;
}
