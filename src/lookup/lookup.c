/* Binds a plan to the columns of its table. */
#include "lookup/lookup.h"

#include "base/hash.h"
#include "lookup/defaults.h"

/* Knows which slot, if any, holds each column of the source as it was read. */
struct binder {
    struct lookup *lookup;
    size_t *slot_of;
    struct error *error;
};

struct comparand lookup_comparand(const struct lookup *lookup, size_t index, struct stated_type stated)
{
    const struct column *column = &lookup->source->schema.columns[index];
    struct comparand comparand = {index, column->name, stated.given ? stated.type : column->type,
                                  lookup->plan->spellings[SIDE_TABLE]};
    struct notation *notation = &comparand.spelling.notation;
    notation->dates = notation->dates ? notation->dates : lookup->source->dates;
    notation->decimal = notation->decimal ? notation->decimal : lookup->source->decimal;
    notation->semicolons = lookup->source->semicolons;
    comparand.spelling.notation.integer_addresses = stated.given;
    comparand.is_iso = column->type == TYPE_DATE && column->arrow_type.length;
    if (comparand.is_iso)
        notation->offsets = column->nature == NATURE_INSTANT ? OFFSETS_ALWAYS : OFFSETS_NEVER;
    return comparand;
}

static bool find_comparand(const struct binder *binder, struct text name, struct stated_type stated,
                           struct comparand *comparand)
{
    const struct stream *source = binder->lookup->source;
    size_t index;
    if (!schema_find(&source->schema, name, source->name, &index, binder->error))
        return false;
    *comparand = lookup_comparand(binder->lookup, index, stated);
    return true;
}

static bool is_open(const struct comparand *comparand, struct stated_type stated)
{
    return !stated.given && comparand->type == TYPE_TEXT;
}

static size_t slot_for(const struct binder *binder, const struct comparand *comparand)
{
    struct lookup *lookup = binder->lookup;
    if (!binder->slot_of[comparand->column]) {
        binder->slot_of[comparand->column] = lookup->slot_count;
        lookup->slots[lookup->slot_count++] = (struct slot){.source = *comparand};
    }
    return binder->slot_of[comparand->column];
}

static bool bind_keys(const struct binder *binder)
{
    struct lookup *lookup = binder->lookup;
    const struct plan *plan = lookup->plan;
    lookup->keying = (struct keying){lookup->keys, 0, plan->match_empty, hash_seed()};
    for (size_t i = 0; i < plan->condition_count; i++) {
        const struct condition *condition = &plan->conditions[i];
        if (condition->relation != RELATION_EQUAL)
            continue;
        lookup->key_conditions[lookup->keying.count] = i;
        if (!find_comparand(binder, condition->table, condition->stated,
                            &lookup->keys[lookup->keying.count++]))
            return false;
    }
    return true;
}

static bool add_column(const struct binder *binder, const struct comparand *source,
                       const struct addition *addition)
{
    struct lookup *lookup = binder->lookup;
    const char *prefix = options_text(lookup->plan->options, OPTION_ADD_PREFIX);
    struct text name = addition->renamed ? addition->name : source->name;
    struct column column = lookup->source->schema.columns[source->column];
    column.hidden = column.is_part = false;
    const char *full = arena_print(&lookup->arena, binder->error, "%s%.*s", prefix ? prefix : "",
                                   (int)name.length, name.data);
    if (!full)
        return false;
    column.name = text_of(full);
    column.marks =
        (struct number_marks){source->spelling.notation.decimal, source->spelling.notation.semicolons};
    column.width = addition->width ? addition->width : column.width;
    lookup->added[lookup->added_count++] =
        (struct added){column, addition->stated, NULL, addition->width != 0};

    bool as_number = addition->stated.given && addition->stated.type == TYPE_NUMBER;
    if (!as_number)
        binder->slot_of[source->column] = lookup->slot_count;
    lookup->slots[lookup->slot_count++] = (struct slot){.source = *source, .as_number = as_number};
    return true;
}

static bool bind_additions(const struct binder *binder)
{
    struct lookup *lookup = binder->lookup;
    const struct plan *plan = lookup->plan;
    struct comparand source;
    for (size_t i = 0; i < plan->addition_count; i++) {
        const struct addition *addition = &plan->additions[i];
        if (!find_comparand(binder, addition->column, addition->stated, &source) ||
            !add_column(binder, &source, addition))
            return false;
    }
    for (size_t index = 0; plan->adds_all && index < lookup->source->schema.count; index++) {
        const struct addition plain = {0};
        source = lookup_comparand(lookup, index, plain.stated);
        bool wanted = source.name.length && !lookup->source->schema.columns[index].hidden;
        for (size_t key = 0; key < lookup->keying.count; key++)
            wanted &= lookup->keys[key].column != index;
        if (wanted && !add_column(binder, &source, &plain))
            return false;
    }
    return true;
}

static bool bind_end(const struct binder *binder, struct text name, struct stated_type stated, bool strict,
                     struct end *end)
{
    if (!find_comparand(binder, name, stated, &end->comparand))
        return false;
    end->slot = slot_for(binder, &end->comparand);
    end->strict = strict;
    return true;
}

/* `x>=low` and `x<high` are one range, which the index can serve whole. */
static struct constraint *find_half_range(const struct lookup *lookup, const struct condition *condition,
                                          bool wants_low)
{
    for (size_t i = 0; i < lookup->constraint_count && !lookup->plan->positional; i++) {
        struct constraint *other = &lookup->constraints[i];
        const struct condition *its = &lookup->plan->conditions[other->condition];
        if (other->kind == CONSTRAINT_RANGE && !(wants_low ? other->low : other->high).slot &&
            text_equal(its->record, condition->record) && its->stated.given == condition->stated.given &&
            its->stated.type == condition->stated.type)
            return other;
    }
    return NULL;
}

static bool bind_constraint(const struct binder *binder, size_t position)
{
    static const enum constraint_kind kinds[] = {
        [RELATION_UNEQUAL] = CONSTRAINT_UNEQUAL, [RELATION_PATTERN] = CONSTRAINT_PATTERN,
        [RELATION_AS_OF] = CONSTRAINT_AS_OF,     [RELATION_CIDR] = CONSTRAINT_NETWORK,
        [RELATION_PREFIX] = CONSTRAINT_PREFIX,
    };
    struct lookup *lookup = binder->lookup;
    const struct condition *condition = &lookup->plan->conditions[position];
    enum relation relation = condition->relation;
    enum inclusive inclusive = lookup->plan->inclusive;
    bool is_high = relation == RELATION_LESS || relation == RELATION_AT_MOST;
    bool is_half = is_high || relation == RELATION_GREATER || relation == RELATION_AT_LEAST;

    struct constraint *constraint = is_half ? find_half_range(lookup, condition, !is_high) : NULL;
    if (!constraint) {
        constraint = &lookup->constraints[lookup->constraint_count++];
        *constraint = (struct constraint){.kind = kinds[relation], .condition = position};
    } else {
        constraint->second_condition = position;
    }
    if (relation != RELATION_BETWEEN) {
        bool strict = relation == RELATION_LESS || relation == RELATION_GREATER;
        return bind_end(binder, condition->table, condition->stated, strict,
                        is_high ? &constraint->high : &constraint->low);
    }
    constraint->is_between = true;
    return bind_end(binder, condition->table, condition->stated,
                    inclusive == INCLUSIVE_HIGH || inclusive == INCLUSIVE_NEITHER, &constraint->low) &&
           bind_end(binder, condition->table_high, condition->stated,
                    inclusive == INCLUSIVE_LOW || inclusive == INCLUSIVE_NEITHER, &constraint->high);
}

/* How well a constraint narrows the rows, as far as its form tells. */
static int selectivity(const struct constraint *constraint)
{
    if (constraint->kind == CONSTRAINT_RANGE && !constraint->is_between)
        return constraint->low.slot && constraint->high.slot ? 3 : 1;
    return constraint->kind == CONSTRAINT_UNEQUAL ? 0 : constraint->kind == CONSTRAINT_PATTERN ? 2 : 4;
}

static bool bind_constraints(const struct binder *binder)
{
    struct lookup *lookup = binder->lookup;
    const struct plan *plan = lookup->plan;
    for (size_t i = 0; i < plan->condition_count; i++) {
        if (plan->conditions[i].relation != RELATION_EQUAL && !bind_constraint(binder, i))
            return false;
    }
    for (size_t i = 0; i < lookup->constraint_count; i++) {
        struct constraint *constraint = &lookup->constraints[i];
        constraint_settle_type(constraint, plan->conditions[constraint->condition].stated);
        constraint->bounds_slot = lookup->slot_count;
        lookup->slots[lookup->slot_count++] =
            (struct slot){{.column = NO_COLUMN}, .size = constraint_size(constraint)};
        if (selectivity(constraint) > (lookup->indexed ? selectivity(lookup->indexed) : 0))
            lookup->indexed = constraint;
    }
    return true;
}

static bool bind_sort_keys(const struct binder *binder)
{
    struct lookup *lookup = binder->lookup;
    const struct plan *plan = lookup->plan;
    for (size_t i = 0; i < plan->ordering_count; i++) {
        const struct ordering *ordering = &plan->orderings[i];
        struct sort_key *key = &lookup->sort_keys[lookup->sort_key_count++];
        if (!find_comparand(binder, ordering->column, ordering->stated, &key->comparand))
            return false;
        key->slot = slot_for(binder, &key->comparand);
        key->descending = ordering->descending;
        key->inferred = is_open(&key->comparand, ordering->stated);
    }
    bool by_added =
        !plan->ordering_count && (plan->multiple == MULTIPLE_MIN || plan->multiple == MULTIPLE_MAX);
    for (size_t i = 0; by_added && i < lookup->added_count; i++) {
        const struct comparand *source = &lookup->slots[FIRST_ADDED_SLOT + i].source;
        lookup->sort_keys[lookup->sort_key_count++] =
            (struct sort_key){*source, FIRST_ADDED_SLOT + i, false, is_open(source, lookup->added[i].stated)};
    }
    return true;
}

static bool bind_sieves(const struct binder *binder)
{
    struct lookup *lookup = binder->lookup;
    for (size_t i = 0; i < lookup->plan->filter_count; i++) {
        const struct filter *filter = &lookup->plan->filters[i];
        struct comparand comparand;
        if (!find_comparand(binder, filter->column, filter->stated, &comparand) ||
            !sieve_init(&lookup->sieves[i], filter, &comparand, &lookup->arena, binder->error))
            return false;
    }
    return true;
}

/* They spare an Arrow output the reading of text. Rows that are made or changed later would lack them. */
static bool bind_raw_cells(const struct binder *binder)
{
    struct lookup *lookup = binder->lookup;
    const struct plan *plan = lookup->plan;
    if (plan_is_dynamic(plan) || plan->multiple == MULTIPLE_LIST || plan->spellings[SIDE_TABLE].null_count)
        return true;
    for (struct added *added = lookup->added; added < lookup->added + lookup->added_count; added++) {
        if (added->column.raw && (added->column.type == TYPE_NUMBER || !added->stated.given))
            added->raw_slot =
                slot_for(binder, &(struct comparand){added->column.raw, added->column.name, TYPE_BYTES});
    }
    return true;
}

static bool make_room(struct binder *binder)
{
    struct lookup *lookup = binder->lookup;
    const struct plan *plan = lookup->plan;
    struct arena *arena = &lookup->arena;
    struct error *error = binder->error;
    size_t columns = lookup->source->schema.count, conditions = plan->condition_count;
    size_t added = plan->adds_all ? columns : plan->addition_count;
    size_t slots = 1 + 2 * added + 3 * conditions + plan->ordering_count;
    return (binder->slot_of = arena_array(arena, columns, sizeof *binder->slot_of, error)) &&
           (lookup->keys = arena_array(arena, conditions, sizeof *lookup->keys, error)) &&
           (lookup->key_conditions = arena_array(arena, conditions, sizeof *lookup->key_conditions, error)) &&
           (lookup->constraints = arena_array(arena, conditions, sizeof *lookup->constraints, error)) &&
           (lookup->sieves = arena_array(arena, plan->filter_count, sizeof *lookup->sieves, error)) &&
           (lookup->sort_keys =
                arena_array(arena, added + plan->ordering_count, sizeof *lookup->sort_keys, error)) &&
           (lookup->added = arena_array(arena, added, sizeof *lookup->added, error)) &&
           (lookup->slots = arena_array(arena, slots, sizeof *lookup->slots, error));
}

struct lookup *lookup_create(const struct plan *plan, const struct stream *source, struct error *error)
{
    struct lookup *lookup = memory_allocate(1, sizeof *lookup, error);
    if (!lookup)
        return NULL;
    lookup->plan = plan;
    lookup->source = source;
    lookup->slot_count = FIRST_ADDED_SLOT;
    struct binder binder = {lookup, NULL, error};
    if (make_room(&binder) && bind_keys(&binder) && bind_additions(&binder) && bind_raw_cells(&binder) &&
        bind_constraints(&binder) && bind_sort_keys(&binder) && bind_sieves(&binder) &&
        defaults_bind(lookup, error))
        return lookup;
    lookup_destroy(lookup);
    return NULL;
}

void lookup_destroy(struct lookup *lookup)
{
    if (!lookup)
        return;
    if (!lookup->is_borrowed) {
        region_vacate(&lookup->table.region, lookup->loaders);
        table_release(&lookup->table);
    }
    arena_release(&lookup->arena);
    memory_free(lookup);
}
