#include "lookup/binding.h"

#include "lookup/proof.h"
#include "value/distance.h"

static const struct comparand *table_side(const struct lookup *lookup, size_t index)
{
    size_t keys = lookup->keying.count;
    return index < keys ? &lookup->keys[index] : constraint_comparand(&lookup->constraints[index - keys]);
}

static bool refuse_composite(const struct column *column, const struct stream *stream, struct error *error)
{
    fail_usage(error, "%s, column %s: values of this type, such as lists and structs, cannot be compared",
               stream->name, quoted(column->name).text);
    return error_hint(error, "match on a column of text, bytes, numbers, booleans, dates or times");
}

static bool refuse_uuids(const struct column *uuids, const struct stream *one, const struct column *bytes,
                         const struct stream *other, struct error *error)
{
    fail_usage(error, "%s of %s holds UUIDs, but %s of %s holds bytes", quoted(uuids->name).text, one->name,
               quoted(bytes->name).text, other->name);
    return error_hint(error, "read both with the same library, or turn the bytes into UUIDs or their text");
}

/* A timestamp has too many spellings for its text to be expected in a table. */
static bool check_natures(const struct lookup *lookup, size_t index, const struct condition *condition,
                          const struct column *own, const struct stream *input, struct error *error)
{
    const struct comparand *other = table_side(lookup, index);
    const struct column *its = &lookup->source->schema.columns[other->column];
    if (own->nature == NATURE_COMPOSITE)
        return refuse_composite(own, input, error);
    if (its->nature == NATURE_COMPOSITE)
        return refuse_composite(its, lookup->source, error);
    if (own->nature == NATURE_UUID && its->nature == NATURE_BINARY)
        return refuse_uuids(own, input, its, lookup->source, error);
    if (its->nature == NATURE_UUID && own->nature == NATURE_BINARY)
        return refuse_uuids(its, lookup->source, own, input, error);
    if ((own->nature != NATURE_TIMESTAMP && own->nature != NATURE_INSTANT) || own->is_added ||
        condition->stated.given || other->type != TYPE_TEXT ||
        (condition->relation != RELATION_EQUAL && condition->relation != RELATION_UNEQUAL))
        return true;
    fail_usage(error, "%s of %s holds timestamps, but %s of %s holds text", quoted(own->name).text,
               input->name, quoted(its->name).text, lookup->source->name);
    return error_hint(error, "add :date to the condition to compare them as dates, or else :text");
}

bool binding_init(struct binding *binding, const struct lookup *lookup, const struct stream *input,
                  const struct schema *schema, struct arena *arena, struct error *error)
{
    const struct plan *plan = lookup->plan;
    size_t keys = lookup->keying.count, count = keys + lookup->constraint_count;
    struct comparand *comparands = arena_array(arena, count, sizeof *comparands, error);
    if (!comparands)
        return false;
    *binding = (struct binding){lookup, comparands, count, .keying = lookup->keying};
    binding->keying.parts = comparands;

    for (size_t i = 0; i < count; i++) {
        size_t position = i < keys ? lookup->key_conditions[i] : lookup->constraints[i - keys].condition;
        const struct condition *condition = &plan->conditions[position];
        size_t column = position;
        if (!input->is_keys && !schema_find(schema, condition->record, input->name, &column, error))
            return false;
        if (!check_natures(lookup, i, condition, &schema->columns[column], input, error))
            return false;
        comparands[i] = (struct comparand){schema_current(schema, column), schema->columns[column].name,
                                           table_side(lookup, i)->type, plan->spellings[SIDE_INPUT]};
        comparands[i].spelling.notation.semicolons = input->semicolons;
        comparands[i].spelling.notation.integer_addresses = condition->stated.given;
    }
    return true;
}

static bool settle_comparands(struct binding *binding, struct lookahead *records, struct error *error)
{
    const struct lookup *lookup = binding->lookup;
    binding->keying.seed = lookup->keying.seed; /* a saved index brings its own */
    /* Another partition's first records might prove the other order, or none. */
    bool may_prove = records && !options_given(lookup->plan->options, OPTION_PARTITION);
    for (size_t i = 0; i < binding->count; i++) {
        struct comparand *comparand = &binding->comparands[i];
        struct notation *notation = &comparand->spelling.notation;
        comparand->type = table_side(lookup, i)->type;
        notation->offsets = table_side(lookup, i)->spelling.notation.offsets;
        if (may_prove && comparand->type == TYPE_DATE && !notation->dates &&
            !proof_start(comparand, records, error))
            return false;
    }
    return true;
}

static bool settle_limit(struct binding *binding, struct error *error)
{
    const struct lookup *lookup = binding->lookup;
    const struct constraint *as_of = lookup->indexed;
    const char *within = options_text(lookup->plan->options, OPTION_WITHIN);
    bool measures = within || lookup->plan->direction == DIRECTION_NEAREST;
    /* A column with no values has no type, and no row to measure to. */
    if (!measures || (as_of->inferred && as_of->scale.type == TYPE_TEXT))
        return true;
    if (as_of->scale.type != TYPE_DATE && as_of->scale.type != TYPE_NUMBER) {
        return fail_usage(error, "%s needs dates or numbers, and %s compares as %s",
                          within ? "--within" : "--direction nearest", quoted(as_of->low.comparand.name).text,
                          type_name(as_of->scale.type));
    }
    binding->has_limit = within != NULL;
    return !within || distance_read(as_of->scale.type, text_of(within), &binding->limit, error);
}

bool binding_settle(struct binding *binding, struct lookahead *records, struct error *error)
{
    if (!binding->is_settled)
        binding->is_settled = settle_comparands(binding, records, error) && settle_limit(binding, error);
    return binding->is_settled;
}

bool binding_describe(const struct binding *binding, struct batch *batch, size_t record, struct buffer *out)
{
    for (size_t i = 0; i < binding->count; i++) {
        const struct comparand *comparand = &binding->comparands[i];
        const struct cell *cells = batch_cells(batch, comparand->column);
        struct phrase name = quoted(comparand->name);
        if (!cells || !buffer_print(out, batch->error, "%s%.*s %s", i ? ", " : "", (int)strlen(name.text) - 2,
                                    name.text + 1, quoted(cell_text(cells[record])).text))
            return false;
    }
    return true;
}
