#include "format/json/survey.h"

#include "base/nearest.h"

/* Keys that no option names are kept only to match loosely and to suggest, so they are bounded. */
enum { MOST_KEYS = 2 * MOST_COLUMNS, LONGEST_PATH = 256 };

static bool watch_names(struct survey *survey, const struct reader_request *request, struct error *error)
{
    survey->wanted = arena_array(&survey->arena, request->named_count, sizeof *survey->wanted, error);
    if (!survey->wanted)
        return false;
    for (; survey->wanted_count < request->named_count; survey->wanted_count++) {
        struct text name = request->named[survey->wanted_count];
        if (!keys_add_path(&survey->watch.keys, name, error) ||
            !(name.data = arena_copy(&survey->arena, name, error)))
            return false;
        survey->wanted[survey->wanted_count] = name;
    }
    survey->found = arena_array(&survey->arena, survey->watch.keys.count, sizeof *survey->found, error);
    return survey->found != NULL;
}

struct survey *survey_open(struct json_reader *reader, const struct reader_request *request,
                           struct error *error)
{
    struct survey *survey = memory_allocate(1, sizeof *survey, error);
    if (!survey)
        return NULL;
    survey->reader = reader;
    survey->every_column = request->every_column;
    survey->add_would_narrow = request->side == SIDE_TABLE && !options_given(request->options, OPTION_ADD) &&
                               !options_given(request->options, OPTION_DYNAMIC);
    survey->watch.is_survey = true;
    survey->line = 1;
    survey->batch.takes_bad_rows =
        request->side == SIDE_INPUT && options_given(request->options, OPTION_BAD_ROWS);
    if (keys_init(&survey->watch.keys, &survey->arena, error) &&
        keys_init(&survey->seen, &survey->arena, error) && watch_names(survey, request, error))
        return survey;
    survey_close(survey);
    return NULL;
}

void survey_close(struct survey *survey)
{
    if (!survey)
        return;
    batch_release(&survey->batch);
    arena_release(&survey->arena);
    memory_free(survey);
}

static bool hint_fewer_keys(const struct survey *survey, struct error *error)
{
    if (survey->reader->reader.stream.is_input)
        return error_hint(error, "keep the records JSON, or put the keys that vary inside one object");
    return error_hint(error, "%sput the keys that vary inside one object",
                      survey->add_would_narrow ? "name the columns that you need with --add, or " : "");
}

static bool merge_keys(struct survey *survey, const struct keys *keys, struct error *error)
{
    struct keys *seen = &survey->seen;
    keys->root->twin = seen->root;
    for (struct key *key = keys->root->younger; key && key->first_record < survey->batch.count;
         key = key->younger) {
        const struct text *name = key->is_element ? NULL : &key->name;
        struct key *parent = key->parent->twin;
        if (!parent || (key->twin = keys_find(seen, parent, name)))
            continue;
        if (key_is_top(key) && survey->top_count == MOST_COLUMNS && survey->every_column) {
            fail(error, "%s has more keys than the limit of %s columns", survey->reader->reader.stream.name,
                 counted(MOST_COLUMNS).text);
            return hint_fewer_keys(survey, error);
        }
        bool has_room = key_is_top(key) ? survey->every_column || survey->top_count < MOST_COLUMNS / 2
                                        : seen->count < MOST_KEYS;
        if (!has_room && !key->watch)
            continue;
        if (!(key->twin = keys_add(seen, parent, name, error)))
            return false;
        key->twin->first_record = survey->records + key->first_record;
        key->twin->watch = key->watch;
        survey->top_count += key_is_top(key);
        if (key->watch)
            survey->found[key->watch->number] = true;
    }
    return true;
}

bool survey_take(struct survey *survey, struct text bytes, bool last, struct error *error)
{
    struct reader *reader = &survey->reader->reader;
    struct batch *batch = &survey->batch;
    struct json_chunk chunk = {.first = !survey->started, .column = survey->column};
    batch->error = error;
    if (!batch_reset(batch) || !buffer_append_text(&batch->bytes, bytes, error))
        return false;
    batch->bytes.data[bytes.length] = '\0';
    batch->data = batch->bytes.data;
    batch->stream = &reader->stream;
    batch->first_line = survey->line;
    batch->line_count = reader->chunker.kernels->count_lines(bytes);
    batch->last = last;
    batch->layout = &chunk;
    batch->error = &survey->fault;
    bool parsed = json_parse(batch, &survey->watch);
    batch->layout = NULL;
    if (!parsed) {
        *error = survey->fault;
        return false;
    }
    if (!merge_keys(survey, &chunk.shapes.seen, error))
        return false;

    for (size_t i = 0; i < batch->count && !survey->has_good_record; i++)
        survey->has_good_record = batch->records[i].fate == FATE_MAIN;
    survey->started = true;
    survey->ended = last || batch->failed;
    survey->records += batch->count;
    survey->bytes += bytes.length;
    survey->line += batch->line_count;
    survey->column = json_column_after(survey->column, bytes);
    return true;
}

void survey_rewind(struct survey *survey)
{
    survey->started = false;
    survey->records = survey->column = 0;
    survey->line = 1;
}

static const struct text *first_unseen(const struct survey *survey)
{
    const struct keys *keys = &survey->watch.keys;
    for (size_t i = 0; i < survey->wanted_count; i++) {
        if (!survey->found[keys_find_path(keys, keys->root, survey->wanted[i])->number])
            return &survey->wanted[i];
    }
    return NULL;
}

bool survey_has_wanted(const struct survey *survey)
{
    return !first_unseen(survey);
}

static bool is_nameable(const struct key *key)
{
    if (key->watch || key_is_top(key))
        return true;
    size_t length = 0;
    for (; key->parent && !key->is_element && length <= LONGEST_PATH; key = key->parent)
        length += key->name.length + 1;
    return !key->parent && length <= LONGEST_PATH;
}

bool survey_list_paths(const struct survey *survey, uint64_t records, struct schema *paths,
                       struct error *error)
{
    struct buffer path = {0};
    bool ok = true;
    for (const struct key *key = survey->seen.root->younger; ok && key && key->first_record < records;
         key = key->younger) {
        path.length = 0;
        ok = !is_nameable(key) || (key_write_path(key, &path, error) &&
                                   schema_add(paths, (struct column){.name = buffer_text(&path)}, error));
    }
    buffer_release(&path);
    return ok;
}

bool survey_check_records(const struct survey *survey, struct error *error)
{
    if (!survey->ended || survey->records != 1)
        return true;
    const struct text first_row = TEXT("0");
    bool is_named = false;
    for (const struct key *key = survey->seen.root->younger; key; key = key->younger) {
        if (!key_is_top(key))
            continue;
        const struct key *cell = keys_find(&survey->seen, key, &first_row);
        if (!cell || cell->watch)
            return true;
        is_named |= key->watch != NULL;
    }
    if (!is_named)
        return true;
    fail(error, "%s holds an object for each column, not one for each record",
         survey->reader->reader.stream.name);
    return error_hint(error, "in pandas, write it with to_json(orient='records')");
}

bool survey_check_density(const struct survey *survey, struct error *error)
{
    enum { FREE_CELLS = 250 * 1000 * 1000, CELLS_FOR_A_BYTE = 16 };
    const struct stream *stream = &survey->reader->reader.stream;
    if (stream->is_input || !survey->every_column ||
        survey->records * survey->top_count <= MAX(FREE_CELLS, CELLS_FOR_A_BYTE * survey->bytes))
        return true;
    fail(error,
         "%s is too sparse: %s records with %s different keys are past the limit of %s cells, and of %d for "
         "each byte",
         stream->name, counted(survey->records).text, counted(survey->top_count).text,
         counted(FREE_CELLS).text, CELLS_FOR_A_BYTE);
    return hint_fewer_keys(survey, error);
}

/* The key of an array whose objects hold what `name` asks for; NULL if there is none. */
static const struct key *find_wrapper(const struct survey *survey, struct text name)
{
    const char *dot = memrchr(name.data, '.', name.length);
    struct text last_part = dot ? text_between(dot + 1, name.data + name.length) : name;
    for (const struct key *key = survey->seen.root->younger; key; key = key->younger) {
        if (key->is_element &&
            (keys_find_path(&survey->seen, key, name) || keys_find(&survey->seen, key, &last_part)))
            return key->parent;
    }
    return NULL;
}

bool survey_fail(const struct survey *survey, struct error *error)
{
    if (survey->fault.kind) {
        *error = survey->fault;
        return false;
    }
    const char *source = survey->reader->reader.stream.name;
    const struct text *unseen = first_unseen(survey);
    struct text name = unseen ? *unseen : survey->wanted[0];
    const struct key *wrapper = find_wrapper(survey, name);
    struct buffer path = {0};
    struct schema paths = {0};
    if (wrapper && key_write_path(wrapper, &path, error)) {
        fail_usage(error, "%s has no column %s: that key is inside the array %s", source, quoted(name).text,
                   quoted(buffer_text(&path)).text);
        error_hint(
            error,
            "records cannot be wrapped in an object; take the array out first, as jq -c '.KEY[]' does");
    } else if (!wrapper && survey_list_paths(survey, UINT64_MAX, &paths, error)) {
        struct nearest nearest = {.wanted = name};
        for (size_t i = 0; i < paths.count; i++)
            nearest_offer(&nearest, paths.columns[i].name);
        fail_usage(error, "%s has no column %s", source, quoted(name).text);
        nearest_hint(&nearest, error);
    }
    buffer_release(&path);
    schema_release(&paths);
    return false;
}
