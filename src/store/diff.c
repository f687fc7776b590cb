#include "store/diff.h"

#include "base/hash.h"
#include "base/text_set.h"
#include "store/packed.h"

enum { EARLIER, LATER };

/* A column that a version lacks is taken as null there. */
static bool align_columns(struct diff *diff, struct error *error)
{
    struct text_set names = {0};
    bool ok = schema_add(&diff->schema, (struct column){.name = TEXT("change")}, error);
    for (int side = LATER; ok && side >= EARLIER; side--) {
        const struct schema *schema = &diff->sides[side].finder.version->schema;
        size_t *columns = diff->sides[side].columns =
            arena_array(&diff->arena, schema->count, sizeof *columns, error);
        ok = columns != NULL;
        for (size_t i = 0; ok && i < schema->count; i++) {
            ok = text_set_add(&names, schema->columns[i].name, &columns[i], error) &&
                 (++columns[i] < diff->schema.count || schema_add(&diff->schema, schema->columns[i], error));
            if (ok) {
                struct number_marks *marks = &diff->schema.columns[columns[i]].marks;
                *marks = number_marks_blend(*marks, schema->columns[i].marks);
            }
        }
    }
    while (ok && text_set_find(&names, diff->schema.columns[0].name) != NOT_IN_SET) {
        const char *name = arena_print(&diff->arena, error, "_%s", diff->schema.columns[0].name.data);
        if ((ok = name != NULL))
            diff->schema.columns[0].name = text_of(name);
    }
    text_set_release(&names);
    return ok;
}

/* Moves on to the side's next own row, and gives its line. */
static uint64_t next_line(struct diff_side *side)
{
    const struct span *span = spans_items(&side->own) + side->next_span;
    const uint64_t line = span->line + side->next_row;
    side->next_row = (side->next_row + 1) % span->count;
    side->next_span += !side->next_row;
    return line;
}

static bool read_cells(struct diff *diff, struct diff_side *side, uint64_t line, struct error *error)
{
    const struct cell *cells = row_finder_get(&side->finder, line, error);
    for (size_t i = 1; i < diff->schema.count; i++)
        diff->cells[i] = cell_empty(CELL_NULL);
    for (size_t i = 0; cells && i < side->finder.version->schema.count; i++)
        diff->cells[side->columns[i]] = cells[i];
    return cells != NULL;
}

/* Rows are told apart by digests, so that none need be kept. */
struct digests {
    uint64_t seed;
    struct text_set distinct;
    struct buffer row;
    struct arena arena;
};

static struct text digest_text(const XXH128_hash_t *digest)
{
    return (struct text){(const char *)digest, sizeof *digest};
}

static int sign_of(size_t side)
{
    return side == LATER ? 1 : -1;
}

static bool count_rows(struct diff *diff, size_t which, struct digests *digests, struct error *error)
{
    struct diff_side *side = &diff->sides[which];
    const size_t count = side->own.row_count;
    XXH128_hash_t *hashes = arena_array(&digests->arena, count, sizeof *hashes, error);
    if (!hashes || !(side->contents = arena_array(&diff->arena, count, sizeof *side->contents, error)))
        return false;
    for (size_t i = 0; i < count; i++) {
        digests->row.length = 0;
        if (!read_cells(diff, side, next_line(side), error) ||
            !packed_append_cells(&digests->row, diff->cells + 1, diff->schema.count - 1, error))
            return false;
        hashes[i] = XXH3_128bits_withSeed(digests->row.data, digests->row.length, digests->seed);
    }
    side->next_span = 0;
    for (size_t i = 0; i < count; i++) {
        text_set_prefetch(&digests->distinct, digest_text(&hashes[MIN(i + TEXTS_AHEAD, count - 1)]));
        if (!text_set_add(&digests->distinct, digest_text(&hashes[i]), &side->contents[i], error))
            return false;
        diff->surpluses[side->contents[i]] += sign_of(which);
    }
    return true;
}

bool diff_init(struct diff *diff, const struct version *earlier, const struct version *later,
               struct error *error)
{
    *diff = (struct diff){.sides = {{.finder = {.version = earlier}}, {.finder = {.version = later}}}};
    struct spans *gone = &diff->sides[EARLIER].own, *come = &diff->sides[LATER].own;
    struct digests digests = {hash_seed()};
    bool ok = align_columns(diff, error) &&
              (diff->cells = arena_array(&diff->arena, diff->schema.count, sizeof *diff->cells, error)) &&
              spans_subtract(gone, &earlier->spans, &later->spans, error) &&
              spans_subtract(come, &later->spans, &earlier->spans, error) &&
              (diff->surpluses = arena_array(&diff->arena, gone->row_count + come->row_count,
                                             sizeof *diff->surpluses, error)) &&
              count_rows(diff, EARLIER, &digests, error) && count_rows(diff, LATER, &digests, error);
    text_set_release(&digests.distinct);
    buffer_release(&digests.row);
    arena_release(&digests.arena);
    return ok;
}

bool diff_next(struct diff *diff, const struct cell **cells, struct error *error)
{
    for (*cells = NULL; diff->side <= LATER; diff->side++) {
        struct diff_side *side = &diff->sides[diff->side];
        while (side->next_span < spans_count(&side->own)) {
            const uint64_t line = next_line(side);
            int64_t *surplus = &diff->surpluses[*side->contents++];
            if (*surplus * sign_of(diff->side) <= 0)
                continue;
            *surplus -= sign_of(diff->side);
            diff->cells[0] = cell_of(diff->side == LATER ? TEXT("added") : TEXT("removed"), CELL_TEXT);
            *cells = diff->cells;
            return read_cells(diff, side, line, error);
        }
    }
    return true;
}

void diff_release(struct diff *diff)
{
    for (size_t side = EARLIER; side <= LATER; side++) {
        row_finder_release(&diff->sides[side].finder);
        spans_release(&diff->sides[side].own);
    }
    schema_release(&diff->schema);
    arena_release(&diff->arena);
}

/* Gives 0 if there were no rows before, as when the table was made, or made again after a drop. */
static bool find_previous(const struct version *version, uint64_t *number, struct error *error)
{
    struct buffer entries = {0};
    bool ok = catalog_history(version->table, version->number, &entries, error);
    const struct version_entry *entry = BUFFER_ITEMS(&entries, struct version_entry);
    *number = ok && (entry->removed || entry->added != entry->row_count) ? version->number - 1 : 0;
    buffer_release(&entries);
    return ok;
}

bool comparison_read(struct comparison *comparison, const struct stored_table *table, uint64_t earlier,
                     uint64_t later, struct error *error)
{
    return version_read(&comparison->later, table, later, error) &&
           (earlier || find_previous(&comparison->later, &earlier, error)) &&
           (!earlier || version_read(&comparison->earlier, table, earlier, error));
}

void comparison_release(struct comparison *comparison)
{
    diff_release(&comparison->diff);
    version_release(&comparison->earlier);
    version_release(&comparison->later);
}
