/* A query as a stream. Reading only gathers what the driver gives; parsing checks it and spells it. */
#include "db/driver.h"

#include <stdlib.h>

static enum nature nature_of(struct db_column column)
{
    static const enum nature natures[] = {
        [DB_BOOLEAN] = NATURE_BOOLEAN,     [DB_INTEGER] = NATURE_INTEGER, [DB_DECIMAL] = NATURE_DECIMAL,
        [DB_SINGLE] = NATURE_FLOAT,        [DB_DOUBLE] = NATURE_FLOAT,    [DB_DATE] = NATURE_DAY,
        [DB_TIMESTAMP] = NATURE_TIMESTAMP, [DB_INSTANT] = NATURE_INSTANT,
    };
    return column.type == DB_DECIMAL && !column.scale && !column.rounds ? NATURE_UNKNOWN
                                                                        : natures[column.type];
}

bool db_add_column(struct db_rows *rows, struct text name, struct db_column column, struct error *error)
{
    enum type type = column.type >= DB_DATE ? TYPE_DATE : column.type >= DB_INTEGER ? TYPE_NUMBER : TYPE_TEXT;
    struct column own = {name, type, .nature = nature_of(column),
                         .scale = MAX(column.scale, column.rounds ? column.decimals : 0)};
    struct schema *schema = &rows->stream.schema;
    if (!schema_add(schema, own, error))
        return false;
    if (rows->kernels->find_invalid_utf8(schema->columns[schema->count - 1].name) != SIZE_MAX)
        return fail(error, "the column name %s is not UTF-8", quoted(name).text);
    return buffer_append(&rows->columns, &column, sizeof column, error);
}

struct db_column db_column_declared(const char *declaration)
{
    /* The first that the declaration holds decides, in the order of SQLite's own rules of affinity. */
    static const struct {
        const char *part;
        enum db_type type;
    } parts[] = {
        {"json", DB_JSON},   {"point", DB_UNKNOWN}, {"interval", DB_UNKNOWN},    {"int", DB_INTEGER},
        {"var", DB_TEXT},    {"char", DB_TEXT},     {"clob", DB_TEXT},           {"text", DB_TEXT},
        {"real", DB_DOUBLE}, {"floa", DB_DOUBLE},   {"doub", DB_DOUBLE},         {"dec", DB_DECIMAL},
        {"num", DB_DECIMAL}, {"bool", DB_BOOLEAN},  {"timestamp", DB_TIMESTAMP}, {"datetime", DB_TIMESTAMP},
        {"date", DB_DATE},
    };

    struct db_column column = {.type = DB_UNKNOWN};
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        if (!strcasestr(declaration, parts[i].part) ||
            (parts[i].type == DB_DECIMAL && strcasestr(declaration, "enum")))
            continue;
        const char *comma = strchr(declaration, ',');
        column.type =
            strcmp(parts[i].part, "char") == 0 && strchr(declaration, '(') ? DB_PADDED : parts[i].type;
        if (column.type == DB_DECIMAL && comma)
            column.scale = (unsigned)MIN(strtoul(comma + 1, NULL, 10), DB_GREATEST_SCALE);
        break;
    }
    return column;
}

const struct db_column *db_columns(const struct stream *stream)
{
    return BUFFER_ITEMS(&((const struct db_rows *)stream)->columns, struct db_column);
}

bool db_fail_long_row(const struct batch *batch)
{
    fail(batch->error, "row %s is longer than 64 MiB", counted(batch->first_line + batch->count).text);
    return error_hint(batch->error, "leave out the long column with a --query, or in a lookup with --add");
}

bool db_fail_changed(struct error *error)
{
    return fail(error, "its columns changed after they were looked up");
}

static enum supply rows_read(struct stream *stream, struct batch *batch)
{
    struct db_rows *rows = (struct db_rows *)stream;
    struct db *db = rows->db;
    if (rows->ended)
        return SUPPLY_END;
    batch->stream = stream;
    batch->first_line = rows->count + 1;
    bool starts = !rows->started;
    rows->started = true;
    if (starts && db->queries)
        ++*db->queries;
    if (starts)
        db_trace(db, rows->statement.sql);

    bool ok = (!starts || !db->driver->start || db->driver->start(rows, batch->error)) &&
              db->driver->fetch(rows, batch);
    rows->ended |= !ok;
    rows->count += batch->count;
    if (rows->ended) /* some drivers hold the whole result until then */
        db->driver->stop(rows);
    if (ok)
        return batch->count ? SUPPLY_BATCH : SUPPLY_END;
    error_place(batch->error, "cannot read %s", stream->name);
    return SUPPLY_FAILED;
}

static bool split_fields(struct batch *batch, struct cell *const *columns)
{
    const struct db_field *field = BUFFER_ITEMS(&batch->fields, struct db_field);
    const char *next = batch->bytes.data;
    for (size_t row = 0, width = batch->stream->schema.count; row < batch->count; row++) {
        for (size_t column = 0; column < width; column++, field++) {
            bool in_field =
                field->kind == CELL_NULL || field->kind == RAW_INTEGER || field->kind == RAW_DOUBLE;
            columns[column][row] =
                (struct cell){in_field ? (const char *)field : next, field->length, field->kind, false};
            next += in_field ? 0 : field->length + 1;
        }
    }
    return true;
}

/* Cuts the batch short at the first cell that is not UTF-8. */
static void check_text(const struct db_rows *rows, struct batch *batch, struct cell *const *columns)
{
    const struct schema *schema = &rows->stream.schema;
    for (size_t row = 0; row < batch->count; row++) {
        for (size_t column = 0; column < schema->count; column++) {
            struct cell cell = columns[column][row];
            if (rows->kernels->find_invalid_utf8(cell_text(cell)) == SIZE_MAX)
                continue;
            fail(batch->error, "%s is not UTF-8", quoted(cell_text(cell)).text);
            error_hint(batch->error, "correct it in the database, or convert it in a --query");
            batch_fail(batch, row, &schema->columns[column].name);
            return;
        }
    }
}

static bool rows_parse(struct batch *batch)
{
    const struct db_rows *rows = (const struct db_rows *)batch->stream;
    size_t width = rows->stream.schema.count;
    struct cell **columns = batch_array(batch, width, sizeof(struct cell *));
    if (!columns || !batch_make_records(batch, batch->count))
        return false;
    for (size_t column = 0; column < width; column++) {
        if (!(columns[column] = batch_array(batch, batch->count, sizeof(struct cell))))
            return false;
        batch->columns[column].cells = columns[column];
    }
    /* Bytes that are no text can spoil the check of the whole, and only then is each cell checked. */
    bool valid =
        !rows->has_utf16 &&
        (!batch->bytes.length || rows->kernels->find_invalid_utf8(buffer_text(&batch->bytes)) == SIZE_MAX);
    if (!(rows->split ? rows->split : split_fields)(batch, columns))
        return false;
    for (size_t column = 0; column < width; column++) {
        if (!db_spell(db_columns(&rows->stream)[column], columns[column], batch->count, &batch->arena,
                      batch->error))
            return false;
    }
    if (!valid)
        check_text(rows, batch, columns);
    return true;
}

void db_keep_columns_only(struct stream *stream)
{
    struct db_rows *rows = (struct db_rows *)stream;
    if (rows->db)
        rows->db->driver->stop(rows);
    rows->db = NULL;
    rows->ended = true;
}

static void rows_close(struct stream *stream)
{
    struct db_rows *rows = (struct db_rows *)stream;
    db_keep_columns_only(stream);
    buffer_release(&rows->columns);
    arena_release(&rows->arena);
    memory_free(rows);
}

struct stream *db_query(struct db *db, struct db_statement statement, const char *name, struct error *error)
{
    static const struct stream_operations operations = {rows_read, rows_parse, .close = rows_close};
    struct db_rows *rows = memory_allocate(1, db->driver->rows_size, error);
    if (!rows)
        return NULL;
    *rows = (struct db_rows){{&operations, name, .unit = "row", .is_served = db->dialect != DB_SQLITE},
                             db,
                             .statement = statement};
    if ((rows->kernels = kernels_choose(error)) && db_copy_statement(&rows->statement, &rows->arena, error) &&
        db->driver->describe(rows, error) && (rows->stream.schema.count || fail(error, "it has no columns")))
        return &rows->stream;
    error_place(error, "cannot read %s", name);
    stream_close(&rows->stream);
    return NULL;
}

bool db_list_files(struct db *db, struct buffer *paths, struct error *error)
{
    static const struct db_statement list = {.sql = "SELECT file FROM pragma_database_list"};
    if (db->dialect != DB_SQLITE)
        return true;
    struct stream *stream = db_query(db, list, "the list of databases", error);
    if (!stream)
        return false;
    /* This is none of the user's queries, and a path need not be UTF-8: so the driver is asked directly. */
    struct db_rows *rows = (struct db_rows *)stream;
    struct batch batch = {.stream = stream, .error = error};
    bool ok = !db->driver->start || db->driver->start(rows, error);
    while (ok && !rows->ended) {
        batch.bytes.length = batch.fields.length = 0;
        ok = db->driver->fetch(rows, &batch) &&
             (!batch.bytes.length || buffer_append_text(paths, buffer_text(&batch.bytes), error));
    }
    batch_release(&batch);
    stream_close(stream);
    return ok;
}
