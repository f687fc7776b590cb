/* What cannot be answered from the rows of a few keys alone. */
#include "lookup/demand/demand.h"

static const char *mode_of(const struct options *options)
{
    return options_number(options, OPTION_CACHE, CACHE_DEMAND) == CACHE_NONE ? "--cache none"
                                                                             : "--cache demand";
}

bool demand_check_source(const struct source *source, struct error *error)
{
    if (source->kind == SOURCE_DATABASE)
        return true;
    fail_usage(error, "%s asks a database for each batch, and %s is not in one", mode_of(source->options),
               quoted(text_of(source->name)).text);
    return error_hint(error, "leave out --cache, or give --cache disk");
}

/* As it would be typed, less any quotes. */
static struct phrase bare(struct text name)
{
    struct phrase phrase = quoted(name);
    size_t length = strlen(phrase.text) - 2;
    memmove(phrase.text, phrase.text + 1, length);
    phrase.text[length] = '\0';
    return phrase;
}

static bool check_key(const struct lookup *lookup, size_t part, struct error *error)
{
    const struct comparand *key = &lookup->keys[part];
    const struct condition *condition = &lookup->plan->conditions[lookup->key_conditions[part]];
    enum type own = lookup->source->schema.columns[key->column].type;
    if (key->type == TYPE_BYTES || (own != TYPE_TEXT && key->type == own))
        return true;
    fail_usage(error, "%s could miss rows, since the database does not compare %s as %s the way keyway does",
               mode_of(lookup->plan->options), quoted(key->name).text, type_name(key->type));
    bool one_name = text_equal(condition->record, condition->table);
    return error_hint(error, "write --on %s%s%s:%s, or leave out --cache",
                      one_name ? "" : bare(condition->record).text, one_name ? "" : "=",
                      bare(condition->table).text, type_name(own == TYPE_TEXT ? TYPE_BYTES : own));
}

static bool refuse_inference(const struct lookup *lookup, const struct comparand *column, enum option option,
                             struct error *error)
{
    fail_usage(error, "%s never sees the whole column %s, and so cannot infer its type",
               mode_of(lookup->plan->options), quoted(column->name).text);
    if (option == OPTION_ADD || option == OPTION_ORDER_BY)
        return error_hint(error, "write %s %s:number, or :date, :ip or :text", option_name(option).text,
                          bare(column->name).text);
    return error_hint(error, "end its %s with :number, :date, :ip or :text", option_name(option).text);
}

bool demand_check_lookup(const struct lookup *lookup, struct error *error)
{
    const struct plan *plan = lookup->plan;
    if (!lookup->keying.count) {
        fail_usage(error, "%s finds rows by equal keys, and no condition is an equality",
                   mode_of(plan->options));
        return error_hint(error, "add one with --on, or leave out --cache");
    }
    for (size_t i = 0; i < lookup->keying.count; i++) {
        if (!check_key(lookup, i, error))
            return false;
    }
    for (size_t i = 0; i < lookup->constraint_count; i++) {
        const struct constraint *constraint = &lookup->constraints[i];
        if (constraint->inferred)
            return refuse_inference(lookup, constraint_comparand(constraint),
                                    syntax_option_of(plan->conditions[constraint->condition].relation),
                                    error);
    }
    for (size_t i = 0; i < lookup->sort_key_count; i++) {
        if (lookup->sort_keys[i].inferred)
            return refuse_inference(lookup, &lookup->sort_keys[i].comparand,
                                    plan->ordering_count ? OPTION_ORDER_BY : OPTION_ADD, error);
    }
    for (size_t i = 0; i < plan->filter_count; i++) {
        if (lookup->sieves[i].inferred)
            return refuse_inference(lookup, &lookup->sieves[i].comparand, OPTION_WHERE, error);
    }
    return true;
}

bool demand_check_widths(const struct lookup *lookup, const struct schema *schema, size_t first,
                         struct error *error)
{
    for (size_t i = 0; i < lookup->added_count; i++) {
        if (schema->columns[first + i].width || schema->columns[first + i].hidden)
            continue;
        struct text name = lookup->slots[FIRST_ADDED_SLOT + i].source.name;
        fail_usage(error, "%s never sees the whole column %s, and so cannot find its widest value",
                   mode_of(lookup->plan->options), quoted(name).text);
        return error_hint(error, "give it a width, as in --add %s:30", bare(name).text);
    }
    return true;
}
