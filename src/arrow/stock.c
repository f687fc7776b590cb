#include "arrow/stock.h"

enum {
    MOST_ROWS = 256 << 10, /* beyond these, a row that matching has just fetched is nearer than its values */
    MOST_BYTES = 32 << 20,
    LEAST_REPEATS = 8, /* records for each row */
};

/* A value that its column cannot hold is no fault until a record asks for it. */
static bool fill_shelf(struct shelf *shelf, const struct made_column *column, const struct row *const *rows,
                       size_t count, struct arena *scratch, struct error *error)
{
    struct building building = {&column->notation, scratch, NULL, error};
    struct row_column direct = column->direct;
    struct builder builder;
    direct.rows = rows;
    bool ok = builder_init(&builder, column->type, error);
    if (direct.slot) {
        ok = ok && builder_add_rows(&builder, direct, count, error);
    } else {
        struct cell *cells = ok ? arena_take(scratch, count * sizeof *cells, error) : NULL;
        for (size_t i = 0; cells && i < count; i++)
            cells[i] = row_cell(rows[i], column->slot);
        ok = cells && (builder_add_cells(&builder, cells, count, &building) == count || building.is_misfit ||
                       error->cause != CAUSE_MEMORY);
    }
    if (ok && builder.length == count && builder_suits_stock(&builder))
        ok = (shelf->values = builder_finish_stock(&builder, &building));
    builder_release(&builder);
    return ok;
}

static bool have_same_nulls(const struct share *one, const struct share *other)
{
    const void *bits = array_validity(&one->array), *others = array_validity(&other->array);
    return bits && others ? !memcmp(bits, others, ((size_t)one->array.length + 7) / 8) : bits == others;
}

static size_t find_nulls_like(const struct shelf *shelves, size_t index)
{
    size_t like = 0;
    while (like < index && !(shelves[like].values && shelves[like].nulls_like == like &&
                             have_same_nulls(shelves[like].values, shelves[index].values)))
        like++;
    return like;
}

static bool has_views(const struct outline *outline)
{
    bool found = false;
    for (size_t i = 0; i < outline->made_count; i++)
        found |= outline->made[i].slot && outline->made[i].type->layout == LAYOUT_VIEWS;
    return found;
}

bool stock_consider(struct stock *stock, const struct outline *outline, struct lookup_step *step,
                    uint64_t records, uint64_t in_round, struct error *error)
{
    records = has_views(outline) ? in_round : records; /* as every round may have to show them anew */
    const struct lookup *lookup = step->columns.lookup;
    const struct table *table = &lookup->table;
    if (stock->shelves || step->demand || step->dynamic.lookup || table->row_count > MOST_ROWS ||
        table->region.used > MOST_BYTES || records < LEAST_REPEATS * (table->row_count + 1))
        return true;
    struct arena scratch = {0};
    size_t stocked = 0;
    bool ok =
        (stock->shelves = arena_array(&stock->arena, outline->made_count, sizeof *stock->shelves, error));
    for (size_t i = 0; ok && i < outline->made_count; i++) {
        struct shelf *shelf = &stock->shelves[i];
        if (!outline->made[i].slot || !builder_can_pick(outline->made[i].type))
            continue;
        ok = (stock->roll.rows || roll_init(&stock->roll, lookup, &stock->arena, error)) &&
             fill_shelf(shelf, &outline->made[i], stock->roll.rows, stock->roll.count, &scratch, error);
        shelf->nulls_like = shelf->values ? find_nulls_like(stock->shelves, i) : i;
        stocked += shelf->values != NULL;
    }
    arena_release(&scratch);
    if (ok && stocked && has_views(outline) &&
        (ok = (stock->picked = arena_array(&stock->arena, stock->roll.count, sizeof *stock->picked, error))))
        stock->picked[0] = true; /* the miss row */
    if (ok && stocked && stocked == outline->made_count)
        lookup_step_offer_roll(step, &stock->roll);
    return ok;
}

/* Has the data of those views, and its size, with zeros for the rows that have not been picked. */
static struct share *conceal(const struct stock *stock, const struct ArrowArray *values, struct error *error)
{
    const struct view *views = values->buffers[1];
    const char *data = values->buffers[2];
    struct ArrowArray made;
    int64_t *size = NULL;
    char *copy = NULL;
    if (!array_create(&made, 0, (size_t)values->n_buffers, 0, false, error))
        return NULL;
    if (!(made.buffers[3] = size = memory_allocate(1, sizeof *size, error)) ||
        !(made.buffers[2] = copy =
              memory_allocate(1, (size_t)(*size = *(const int64_t *)values->buffers[3]) + PADDING, error))) {
        array_release(&made);
        return NULL;
    }
    for (size_t i = 0; i < stock->roll.count; i++) {
        if (views[i].length > INLINE_VIEW && stock->picked[i])
            memcpy(copy + views[i].offset, data + views[i].offset, views[i].length);
    }
    return share_create(&made, error);
}

bool stock_show(struct stock *stock, const struct outline *outline, struct error *error)
{
    size_t count = 0;
    for (size_t i = 0; stock->picked && i < stock->roll.count; i++)
        count += stock->picked[i];
    for (size_t i = 0; count > stock->shown_count && i < outline->made_count; i++) {
        struct shelf *shelf = &stock->shelves[i];
        if (!shelf->values || outline->made[i].type->layout != LAYOUT_VIEWS)
            continue;
        share_let_go(shelf->shown);
        shelf->shown = count == stock->roll.count ? share_hold(shelf->values)
                                                  : conceal(stock, &shelf->values->array, error);
        if (!shelf->shown)
            return false;
    }
    stock->shown_count = count;
    return true;
}

void stock_release(struct stock *stock, const struct outline *outline)
{
    for (size_t i = 0; stock->shelves && i < outline->made_count; i++) {
        share_let_go(stock->shelves[i].values);
        share_let_go(stock->shelves[i].shown);
    }
    arena_release(&stock->arena);
}
