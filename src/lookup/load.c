/* From a bound lookup to a loaded one: rows, then types, then bounds, then the index. */
#include "lookup/choice.h"
#include "lookup/intake.h"

/* Bytes. Such a table is sure to get huge pages as it grows, so its first rows may have them too. */
enum { HUGE_SOURCE = 512 << 20 };

/*
 * A filter or a key whose type or notation depends on the whole column cannot be applied as rows arrive. The
 * columns in use are then first staged in a table of their own, and loaded from that.
 */
struct staging {
    struct table table;
    struct slot *slots;
    size_t *columns; /* of the source, for each slot */
    size_t *slot_of; /* each column's, plus one */
    size_t count;
};

bool lookup_needs_staging(const struct lookup *lookup)
{
    bool needed = lookup_has_date_key(lookup);
    for (size_t i = 0; i < lookup->plan->filter_count; i++)
        needed |= !lookup->sieves[i].settled;
    return needed;
}

static void stage_column(struct staging *staging, const struct comparand *comparand)
{
    if (comparand->column == NO_COLUMN || staging->slot_of[comparand->column])
        return;
    staging->columns[staging->count] = comparand->column;
    staging->slots[staging->count++].source = *comparand;
    staging->slot_of[comparand->column] = staging->count;
}

static bool take_in_staged(const struct intake *intake, const struct load_request *request,
                           const struct staging *staging, struct error *error)
{
    struct stream *staged = table_stream(&staging->table, intake->lookup->source, staging->columns, error);
    struct load_request unobserved = {.threads = request->threads};
    struct tally again;
    bool ok = staged && intake_run(intake, staged, &unobserved, &again, error);
    stream_close(staged);
    return ok;
}

/* So that what is inferred next sees only the rows left by the filters that are settled by now. */
static bool sift_again(struct lookup *lookup, const struct load_request *request, struct staging *staging,
                       struct error *error)
{
    struct table sifted;
    struct intake intake = {.lookup = lookup, .table = &sifted, .slots = staging->slots};
    bool ok = table_init(&sifted, staging->count, ',', request->budget, error) &&
              take_in_staged(&intake, request, staging, error);
    table_release(&staging->table);
    staging->table = sifted;
    return ok;
}

static bool stage(struct lookup *lookup, const struct load_request *request, struct staging *staging,
                  struct error *error)
{
    size_t most = lookup->source->schema.count;
    if (!(staging->slots = arena_array(&lookup->arena, most, sizeof *staging->slots, error)) ||
        !(staging->columns = arena_array(&lookup->arena, most, sizeof *staging->columns, error)) ||
        !(staging->slot_of = arena_array(&lookup->arena, most, sizeof *staging->slot_of, error)))
        return false;
    for (size_t i = 0; i < lookup->keying.count; i++)
        stage_column(staging, &lookup->keys[i]);
    for (size_t i = FIRST_ADDED_SLOT; i < lookup->slot_count; i++)
        stage_column(staging, &lookup->slots[i].source);
    for (size_t i = 0; i < lookup->plan->filter_count; i++)
        stage_column(staging, &lookup->sieves[i].comparand);

    struct intake intake = {.lookup = lookup, .table = &staging->table, .slots = staging->slots};
    if (!table_init(&staging->table, staging->count, ',', request->budget, error) ||
        !intake_run(&intake, request->source, request, &lookup->read, error))
        return false;

    struct table_context context = {&staging->table, lookup->source, request->threads};
    bool is_sifted = true;
    for (struct sieve *sieve = lookup->sieves; sieve < lookup->sieves + lookup->plan->filter_count; sieve++) {
        if (sieve->settled)
            continue;
        if ((!is_sifted && !sift_again(lookup, request, staging, error)) ||
            !sieve_settle(sieve, &context, staging->slot_of[sieve->comparand.column] - 1, &lookup->arena,
                          error))
            return false;
        is_sifted = false;
    }
    if (!is_sifted && lookup_has_date_key(lookup) && !sift_again(lookup, request, staging, error))
        return false;
    for (struct comparand *key = lookup->keys; key < lookup->keys + lookup->keying.count; key++) {
        struct inference inference = {{key}, {staging->slot_of[key->column] - 1}, .count = 1};
        if (!table_infer(&context, &inference, error))
            return false;
    }
    return true;
}

static bool read_rows(struct lookup *lookup, const struct load_request *request,
                      struct index_builder *builder, struct error *error)
{
    struct intake intake = {lookup, &lookup->table, lookup->slots, true, builder, request->wanted, NULL};
    if (!lookup_needs_staging(lookup))
        return intake_run(&intake, request->source, request, &lookup->read, error);

    struct staging staging = {0};
    bool ok = stage(lookup, request, &staging, error) && take_in_staged(&intake, request, &staging, error);
    table_release(&staging.table);
    return ok;
}

/* A default for a column of numbers is a number if it reads as one. */
static bool read_default(struct lookup *lookup, size_t index, struct cell *cell, struct buffer *spare,
                         struct error *error)
{
    const char *text = lookup->added[index].fallback;
    const struct slot *slot = &lookup->slots[FIRST_ADDED_SLOT + index];
    *cell = cell_empty(CELL_NULL);
    if (!text)
        return true;
    *cell = cell_of(text_of(text), CELL_TEXT);
    bool wants_number = lookup->wishes.keeps_kinds && slot->source.type == TYPE_NUMBER;
    return !wants_number ||
           cell_to_number(&slot->source, cell, spare, &lookup->arena, error) != READ_NO_MEMORY;
}

static bool make_miss_row(struct lookup *lookup, struct error *error)
{
    struct chooser chooser = {.lookup = lookup, .error = error, .arena = &lookup->arena};
    struct cell *cells =
        arena_array(&lookup->arena, FIRST_ADDED_SLOT + lookup->added_count, sizeof *cells, error);
    bool ok = cells != NULL;
    if (ok)
        cells[KEY_SLOT] = cell_empty(CELL_TEXT);
    for (size_t i = 0; ok && i < lookup->added_count; i++)
        ok = read_default(lookup, i, &cells[FIRST_ADDED_SLOT + i], &chooser.text, error);
    ok = ok && (lookup->miss_row = chooser_make_cells(&chooser, cells));
    chooser_release(&chooser);
    return ok;
}

bool lookup_take_wishes(struct lookup *lookup, struct lookup_wishes wishes, struct error *error)
{
    lookup->wishes = wishes;
    for (size_t slot = 0; slot < lookup->slot_count; slot++)
        lookup->slots[slot].as_number &= wishes.keeps_kinds;
    return make_miss_row(lookup, error);
}

bool lookup_load(struct lookup *lookup, const struct load_request *request, struct error *error)
{
    struct index_builder gathered = {0}, *builder = lookup->keying.count ? &gathered : NULL;
    char separator = (char)(request->wishes.separator ? request->wishes.separator : ',');
    lookup->loaders = request->threads;
    bool ok = table_init(&lookup->table, lookup->slot_count, separator, request->budget, error) &&
              lookup_take_wishes(lookup, request->wishes, error) &&
              (!builder || index_builder_init(builder, request->budget, error));
    if (ok && (request->source->is_held || request->source->size >= HUGE_SOURCE)) {
        region_favour_huge_pages(&lookup->table.region);
        region_favour_huge_pages(&gathered.scratch);
    }
    ok = ok && read_rows(lookup, request, builder, error) &&
         lookup_settle_columns(lookup, request->threads, error) &&
         lookup_build_index(lookup, &lookup->index, builder, request, error);
    index_builder_release(&gathered);
    return ok;
}
