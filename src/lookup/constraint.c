#include "lookup/constraint_forms.h"
#include "value/pattern.h"

size_t constraint_size(const struct constraint *constraint)
{
    if (constraint_has_points(constraint))
        return sizeof(uint64_t);
    return sizeof(struct bounds) + (constraint->kind == CONSTRAINT_PATTERN ? sizeof(struct kept_pattern) : 0);
}

void constraint_settle_type(struct constraint *constraint, struct stated_type stated)
{
    enum type low = constraint->low.comparand.type, high = constraint->high.comparand.type;
    enum type type = !constraint->high.slot ? low : !constraint->low.slot || low == high ? high : TYPE_TEXT;
    if (constraint->kind == CONSTRAINT_PATTERN || constraint->kind == CONSTRAINT_PREFIX)
        type = stated.type;
    constraint->low.comparand.type = constraint->high.comparand.type = type;
    constraint->inferred = !stated.given && type == TYPE_TEXT &&
                           (constraint->kind == CONSTRAINT_RANGE || constraint->kind == CONSTRAINT_AS_OF);
}

static const uint64_t *place_values(const struct constraint *constraint, const struct table *table,
                                    const struct value *values, struct batch *batch)
{
    uint64_t *points = batch_array(batch, batch->count, sizeof *points);
    if (points)
        scale_place(&constraint->scale, table, values, batch->count, points);
    return points;
}

static const uint64_t *place_texts(const struct constraint *constraint, const struct table *table,
                                   const struct text *texts, bool reversed, struct value *values,
                                   struct batch *batch)
{
    /* Where heads are points, what lies beyond a head cannot count. */
    const size_t most = constraint->scale.ladder ? SIZE_MAX : sizeof values->head;
    for (size_t i = 0; i < batch->count; i++) {
        const size_t length = MIN(texts[i].length, most);
        const struct text end = {texts[i].data + (reversed ? texts[i].length - length : 0), length};
        char *marked = mark_literal(end, reversed, &batch->arena, batch->error);
        if (!marked)
            return NULL;
        values[i] = length ? value_of_bytes((struct text){marked, length + 1}) : (struct value){0};
    }
    return place_values(constraint, table, values, batch);
}

bool constraint_read(const struct constraint *constraint, const struct table *table,
                     const struct comparand *comparand, struct batch *batch, struct probe *probe)
{
    const enum constraint_kind kind = constraint->kind;
    const bool by_bytes = kind == CONSTRAINT_PATTERN || kind == CONSTRAINT_PREFIX;
    struct value *values = batch_array(batch, batch->count, sizeof *values);
    if (values && !by_bytes && comparand_evaluate(comparand, batch, values)) {
        *probe = (struct probe){.values = values, .points = place_values(constraint, table, values, batch)};
        return probe->points != NULL;
    }
    const struct cell *cells = values ? comparand_cells(comparand, batch) : NULL;
    struct text *texts = cells ? batch_array(batch, by_bytes ? batch->count : 0, sizeof *texts) : NULL;
    if (!texts)
        return false;

    for (size_t i = 0; i < batch->count; i++) {
        enum reading reading =
            by_bytes ? comparand_key(comparand, cells[i], &texts[i], &batch->arena, batch->error)
                     : comparand_value(comparand, cells[i], &values[i], &batch->arena, batch->error);
        if (UNLIKELY(reading != READ_OK)) {
            values[i].head = POINT_NONE;
            if (by_bytes)
                texts[i] = cell_text(cell_empty(CELL_TEXT));
            if (reading != READ_EMPTY && !comparand_refuse(comparand, batch, i, cells[i], reading))
                return false;
        } else if (kind == CONSTRAINT_PREFIX) {
            values[i] = value_of_bytes(texts[i]);
        } else if (kind == CONSTRAINT_NETWORK && !ip_is_four(&values[i])) {
            values[i] = apart_from_four(values[i], false);
        }
    }
    *probe = (struct probe){.values = values, .texts = texts};
    if (kind != CONSTRAINT_PATTERN)
        return (probe->points = place_values(constraint, table, values, batch)) != NULL;
    return (probe->points = place_texts(constraint, table, texts, false, values, batch)) &&
           (probe->reversed = place_texts(constraint, table, texts, true, values, batch));
}

struct text constraint_pattern(const struct constraint *constraint, const struct table *table,
                               const struct row *row)
{
    struct kept_pattern kept;
    memcpy(&kept, row_span(row, constraint->bounds_slot, 1).data + sizeof(struct bounds), sizeof kept);
    return (struct text){table_at(table, kept.offset), kept.length};
}

bool constraint_holds(const struct constraint *constraint, const struct table *table, const struct row *row,
                      const struct probe *probe, size_t record)
{
    struct bounds bounds = constraint_bounds(constraint, row);
    uint64_t point = probe->points[record];
    if (constraint->kind != CONSTRAINT_PATTERN && constraint->kind != CONSTRAINT_UNEQUAL)
        return bounds.low <= point && point <= bounds.high;
    if (point == POINT_NONE || bounds.low > bounds.high)
        return false;
    if (constraint->kind == CONSTRAINT_UNEQUAL)
        return point != bounds.low;
    return pattern_matches(constraint_pattern(constraint, table, row), probe->texts[record]);
}
