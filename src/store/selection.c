#include "store/selection.h"

#include "options/syntax.h"

static bool find_comparand(const struct selection *selection, const struct stream *stream,
                           const struct typed_name *wanted, struct comparand *comparand, struct error *error)
{
    size_t column, stored;
    if (!schema_find(&stream->schema, wanted->name, stream->name, &column, error) ||
        !schema_find(selection->table, wanted->name, "the table", &stored, error))
        return false;
    enum type type = wanted->stated.given ? wanted->stated.type : selection->table->columns[stored].type;
    *comparand = (struct comparand){column, stream->schema.columns[column].name, type, selection->spelling};
    return true;
}

static bool read_criterion(const struct selection *selection, const struct stream *stream,
                           const struct filter *filter, struct criterion *criterion, struct arena *arena,
                           struct error *error)
{
    struct comparand *comparand = &criterion->comparand;
    if (filter->relation != RELATION_EQUAL) {
        fail_usage(error, "--criteria on %s can only test for equality", quoted(filter->column).text);
        return error_hint(error, "write COLUMN=VALUE");
    }
    if (!find_comparand(selection, stream, &(struct typed_name){filter->column, filter->stated}, comparand,
                        error))
        return false;
    struct cell literal = cell_of(filter->literal, CELL_TEXT);
    enum reading reading = comparand_key(comparand, literal, &criterion->key, arena, error);
    if (reading == READ_EMPTY)
        criterion->key = TEXT("");
    if (reading <= READ_NO_MEMORY)
        return reading != READ_NO_MEMORY;
    comparand_explain(comparand, literal, reading, error);
    error->kind = ERROR_USAGE;
    return error_place(error, "--criteria on %s", quoted(comparand->name).text);
}

bool selection_read(struct selection *selection, const struct options *options, const struct stream *stream,
                    const struct schema *table, struct arena *arena, struct error *error)
{
    struct filter *filters;
    struct typed_name *keys;
    struct comparand *parts;
    *selection = (struct selection){.table = table};
    if (!spelling_read(&selection->spelling, options, SIDE_INPUT, arena, error) ||
        !syntax_criteria(options, arena, &filters, &selection->criterion_count, error) ||
        !syntax_keys(options, arena, &keys, &selection->keying.count, error) ||
        !(selection->criteria =
              arena_array(arena, selection->criterion_count, sizeof(struct criterion), error)) ||
        !(parts = arena_array(arena, selection->keying.count, sizeof *parts, error)))
        return false;
    struct notation *notation = &selection->spelling.notation;
    notation->semicolons = stream->semicolons;
    notation->dates = stream->dates;
    notation->decimal = stream->decimal;
    notation->integer_addresses = true;
    notation->offsets = OFFSETS_NEVER;
    selection->keying.parts = parts;

    bool ok = true;
    for (size_t i = 0; ok && i < selection->criterion_count; i++)
        ok = read_criterion(selection, stream, &filters[i], &selection->criteria[i], arena, error);
    for (size_t i = 0; ok && i < selection->keying.count; i++)
        ok = find_comparand(selection, stream, &keys[i], &parts[i], error);
    return ok;
}

static bool apply_criterion(const struct criterion *criterion, struct batch *batch)
{
    const struct key *keys = keys_read(&(struct keying){&criterion->comparand, 1, true, 0}, batch);
    for (size_t i = 0; keys && i < batch->count; i++) {
        if (!keys[i].data || !text_equal(key_text(keys[i]), criterion->key))
            batch->records[i].fate = FATE_DROPPED;
    }
    return keys != NULL;
}

struct key *selection_apply(const struct selection *selection, struct batch *batch)
{
    /* Text goes first, so that a row which it drops cannot stop the load by a value that is no number. */
    for (int typed = 0; typed < 2; typed++) {
        for (size_t i = 0; i < selection->criterion_count; i++) {
            const struct criterion *criterion = &selection->criteria[i];
            if (type_is_textual(criterion->comparand.type) != typed && !apply_criterion(criterion, batch))
                return NULL;
        }
    }
    return keys_read(&selection->keying, batch);
}
