/*
 * ODBC's rows, fetched in blocks into bound buffers. A value that outgrows its buffer is asked for again,
 * whole. Where one may do so and the driver cannot go back to it in a block, rows come one at a time; and
 * where it cannot go back to a bound column at all, nothing is bound.
 */
#include "db/odbc.h"

#include <strings.h>

enum {
    SHORT_CHARACTERS = 1000, /* a column that allows more is long */
    LONG_BUFFER = 512,
    BLOCK_BYTES = 256 << 10,
    MOST_BLOCK_ROWS = 1024,
};

struct odbc_column {
    SQLSMALLINT c_type;
    uint8_t kind;
    SQLLEN size;       /* of each row's buffer */
    SQLLEN terminator; /* the bytes of that which the driver keeps for a NUL */
    char *values;
    SQLLEN *lengths;
};

static enum db_type type_of(enum db_dialect dialect, SQLSMALLINT type, const char *name)
{
    enum { SQL_SERVER_TIMESTAMP_OFFSET = -155 };
    if (strcasecmp(name, "json") == 0 || strcasecmp(name, "jsonb") == 0)
        return DB_JSON;
    if (strcasecmp(name, "bool") == 0)
        return DB_BOOLEAN;
    if (strcasecmp(name, "timestamptz") == 0 || strcasestr(name, "with time zone"))
        return DB_INSTANT;
    switch (type) {
    case SQL_CHAR:
    case SQL_WCHAR:
        return DB_PADDED;
    case SQL_VARCHAR:
    case SQL_WVARCHAR:
    case SQL_LONGVARCHAR:
    case SQL_WLONGVARCHAR: /* PostgreSQL's driver passes off all that it does not know as these */
        return dialect != DB_POSTGRESQL || strcmp(name, "text") == 0 || strcmp(name, "varchar") == 0
                   ? DB_TEXT
                   : DB_UNKNOWN;
    case SQL_GUID:
        return DB_UUID;
    case SQL_BINARY:
    case SQL_VARBINARY:
    case SQL_LONGVARBINARY:
        return DB_BINARY;
    case SQL_BIT:
        return DB_BOOLEAN;
    case SQL_TINYINT:
    case SQL_SMALLINT:
    case SQL_INTEGER:
    case SQL_BIGINT:
        return DB_INTEGER;
    case SQL_FLOAT: /* Oracle's NUMBER without a precision */
        return dialect == DB_ORACLE ? DB_DECIMAL : DB_DOUBLE;
    case SQL_DOUBLE:
        return strcasecmp(name, "number") == 0 ? DB_DECIMAL : DB_DOUBLE;
    case SQL_DECIMAL:
    case SQL_NUMERIC:
        return DB_DECIMAL;
    case SQL_REAL:
        return DB_SINGLE;
    case SQL_TYPE_DATE:
        return DB_DATE;
    case SQL_TYPE_TIMESTAMP:
        return DB_TIMESTAMP;
    case SQL_SERVER_TIMESTAMP_OFFSET:
        return DB_INSTANT;
    default:
        return DB_UNKNOWN;
    }
}

/* Chooses how a column of `characters` (0 if unknown) is fetched. */
static struct odbc_column plan_column(struct odbc_rows *query, enum db_type type, SQLULEN characters)
{
    enum { SPELT_NUMBER = 80 };
    const struct odbc *odbc = (struct odbc *)query->rows.db;
    bool loose = odbc->db.dialect == DB_SQLITE; /* any column may hold anything */
    if ((type == DB_SINGLE || type == DB_DOUBLE) && !loose)
        return (struct odbc_column){SQL_C_DOUBLE, RAW_DOUBLE, .size = sizeof(double)};
    if (type == DB_BOOLEAN && odbc->db.dialect == DB_MYSQL)
        return (struct odbc_column){SQL_C_SBIGINT, RAW_INTEGER, .size = sizeof(int64_t)};

    bool spelt = type >= DB_INTEGER || type == DB_BOOLEAN || type == DB_UUID;
    bool is_long = loose || (spelt ? type == DB_DECIMAL && odbc->db.dialect == DB_POSTGRESQL
                                   : !characters || characters > SHORT_CHARACTERS || type == DB_UNKNOWN);
    query->has_long |= is_long;
    SQLLEN size = spelt ? SPELT_NUMBER : is_long ? LONG_BUFFER : 4 * ((SQLLEN)characters + 1);
    if (type == DB_BINARY)
        return (struct odbc_column){SQL_C_BINARY, RAW_BYTES, .size = size};
    if (spelt || !odbc->wide)
        return (struct odbc_column){SQL_C_CHAR, CELL_TEXT, size, .terminator = 1};
    query->rows.has_utf16 = true;
    return (struct odbc_column){SQL_C_WCHAR, RAW_UTF16, size, .terminator = sizeof(SQLWCHAR)};
}

static bool describe_column(struct odbc_rows *query, SQLUSMALLINT number, struct error *error)
{
    const struct odbc *odbc = (struct odbc *)query->rows.db;
    SQLHSTMT statement = query->statement;
    char name[1024] = "", type_name[256] = "";
    SQLSMALLINT length, type, scale, nullable;
    SQLULEN characters = 0;
    SQLRETURN code = odbc->api.SQLDescribeCol(statement, number, (SQLCHAR *)name, sizeof name, &length, &type,
                                              &characters, &scale, &nullable);
    if (!odbc_check(odbc, statement, code, error))
        return false;
    odbc->api.SQLColAttribute(statement, number, SQL_DESC_TYPE_NAME, type_name, sizeof type_name, &length,
                              NULL);
    struct db_column column = {.type = type_of(odbc->db.dialect, type, type_name)};
    if (odbc->db.dialect == DB_SQLITE && column.type != DB_BINARY)
        column = db_column_declared(type_name);
    if (odbc->db.dialect == DB_ORACLE && column.type == DB_DECIMAL && type != SQL_FLOAT && type != SQL_DOUBLE)
        column.scale = (unsigned)MAX(scale, 0);
    query->columns[number - 1] = plan_column(query, column.type, characters);
    return db_add_column(&query->rows, text_of(name), column, error);
}

bool odbc_describe(struct db_rows *rows, struct error *error)
{
    const struct odbc *odbc = (struct odbc *)rows->db;
    struct odbc_rows *query = (struct odbc_rows *)rows;
    if (!odbc_bind(odbc, rows->statement, &query->statement, &rows->arena, error))
        return false;
    SQLHSTMT statement = query->statement;
    SQLSMALLINT count = 0;
    bool ok = odbc_check(odbc, statement,
                         odbc->api.SQLPrepare(statement, (SQLCHAR *)rows->statement.sql, SQL_NTS), error) &&
              odbc_check(odbc, statement, odbc->api.SQLNumResultCols(statement, &count), error) &&
              (query->columns = arena_array(&rows->arena, (size_t)count, sizeof *query->columns, error));
    for (SQLUSMALLINT number = 1; ok && number <= count; number++)
        ok = describe_column(query, number, error);
    return ok;
}

static bool bind_columns(struct odbc_rows *query, struct error *error)
{
    const struct odbc *odbc = (struct odbc *)query->rows.db;
    struct arena *arena = &query->rows.arena;
    SQLHSTMT statement = query->statement;
    size_t width = query->rows.stream.schema.count, row_size = 1;
    for (size_t i = 0; i < width; i++)
        row_size += (size_t)query->columns[i].size;
    query->bound = !query->has_long || odbc->get_data & SQL_GD_BOUND;
    bool in_blocks = !query->has_long || (query->bound && odbc->get_data & SQL_GD_BLOCK);
    query->block = in_blocks ? MIN(BLOCK_BYTES / row_size + 1, MOST_BLOCK_ROWS) : 1;
    if (!(query->statuses = arena_array(arena, query->block, sizeof *query->statuses, error)))
        return false;

    SQLRETURN code =
        odbc->api.SQLSetStmtAttr(statement, SQL_ATTR_ROW_ARRAY_SIZE, odbc_number(query->block), 0);
    if (SQL_SUCCEEDED(code))
        code = odbc->api.SQLSetStmtAttr(statement, SQL_ATTR_ROWS_FETCHED_PTR, &query->fetched, 0);
    if (SQL_SUCCEEDED(code))
        code = odbc->api.SQLSetStmtAttr(statement, SQL_ATTR_ROW_STATUS_PTR, query->statuses, 0);
    for (size_t i = 0; query->bound && SQL_SUCCEEDED(code) && i < width; i++) {
        struct odbc_column *column = &query->columns[i];
        if (!(column->values = arena_array(arena, query->block, (size_t)column->size, error)) ||
            !(column->lengths = arena_array(arena, query->block, sizeof *column->lengths, error)))
            return false;
        code = odbc->api.SQLBindCol(statement, (SQLUSMALLINT)(i + 1), column->c_type, column->values,
                                    column->size, column->lengths);
    }
    return odbc_check(odbc, statement, code, error);
}

bool odbc_start(struct db_rows *rows, struct error *error)
{
    const struct odbc *odbc = (struct odbc *)rows->db;
    struct odbc_rows *query = (struct odbc_rows *)rows;
    SQLSMALLINT count = 0;
    return odbc_check(odbc, query->statement, odbc->api.SQLExecute(query->statement), error) &&
           odbc_check(odbc, query->statement, odbc->api.SQLNumResultCols(query->statement, &count), error) &&
           ((size_t)count == rows->stream.schema.count || db_fail_changed(error)) &&
           bind_columns(query, error);
}

static bool gather(struct batch *batch, struct db_field *field, const struct odbc_column *column,
                   const char *value, SQLLEN length)
{
    if (length != SQL_NULL_DATA && column->kind != RAW_DOUBLE && column->kind != RAW_INTEGER)
        return db_gather(batch, field, column->kind, value, (size_t)length);
    *field = (struct db_field){.kind = length == SQL_NULL_DATA ? CELL_NULL : column->kind};
    if (length != SQL_NULL_DATA)
        memcpy(field, value, sizeof field->integer);
    return true;
}

/* Gets a value of any length, piece by piece. */
static bool gather_whole(struct odbc_rows *query, size_t row, size_t index, struct db_field *field,
                         struct batch *batch)
{
    const struct odbc *odbc = (struct odbc *)query->rows.db;
    const struct odbc_column *column = &query->columns[index];
    struct buffer *value = &query->long_value;
    SQLHSTMT statement = query->statement;
    if (query->block > 1 &&
        !odbc_check(odbc, statement,
                    odbc->api.SQLSetPos(statement, row + 1, SQL_POSITION, SQL_LOCK_NO_CHANGE), batch->error))
        return false;
    value->length = 0;
    for (SQLLEN room = 64 << 10, left = 0; value->length <= DB_LONGEST_ROW;) {
        char *piece = buffer_reserve(value, (size_t)(room + column->terminator), batch->error);
        if (!piece)
            return false;
        SQLRETURN code = odbc->api.SQLGetData(statement, (SQLUSMALLINT)(index + 1), column->c_type, piece,
                                              room + column->terminator, &left);
        if (!odbc_check(odbc, statement, code, batch->error))
            return false;
        if (left != SQL_NO_TOTAL && left <= room)
            return gather(batch, field, column, value->data,
                          left < 0 ? SQL_NULL_DATA : (SQLLEN)value->length + left);
        value->length += (size_t)room;
        room = MIN(MAX(left, room), DB_LONGEST_ROW) & ~(SQLLEN)1;
    }
    return db_fail_long_row(batch);
}

static bool gather_row(struct odbc_rows *query, size_t row, struct batch *batch)
{
    size_t width = query->rows.stream.schema.count;
    struct db_field *fields = db_gather_row(batch, width);
    for (size_t i = 0; fields && i < width; i++) {
        const struct odbc_column *column = &query->columns[i];
        SQLLEN length = query->bound ? column->lengths[row] : SQL_NO_TOTAL;
        bool fits = length >= SQL_NULL_DATA && length <= column->size - column->terminator;
        if (!(fits ? gather(batch, &fields[i], column, column->values + row * (size_t)column->size, length)
                   : gather_whole(query, row, i, &fields[i], batch)))
            return false;
    }
    return fields != NULL;
}

bool odbc_fetch(struct db_rows *rows, struct batch *batch)
{
    const struct odbc *odbc = (struct odbc *)rows->db;
    struct odbc_rows *query = (struct odbc_rows *)rows;
    while (!db_batch_is_full(batch)) {
        SQLRETURN code = odbc->api.SQLFetch(query->statement);
        if ((rows->ended = code == SQL_NO_DATA))
            return true;
        size_t count = query->fetched;
        for (size_t row = 0; SQL_SUCCEEDED(code) && row < count; row++)
            code = (SQLRETURN)(query->statuses[row] == SQL_ROW_ERROR ? SQL_ERROR : code);
        if (!odbc_check(odbc, query->statement, code, batch->error))
            return false;
        for (size_t row = 0; row < count; row++, batch->count++) {
            if (!gather_row(query, row, batch))
                return false;
        }
    }
    return true;
}

void odbc_stop(struct db_rows *rows)
{
    struct odbc_rows *query = (struct odbc_rows *)rows;
    if (query->statement)
        ((struct odbc *)rows->db)->api.SQLFreeHandle(SQL_HANDLE_STMT, query->statement);
    query->statement = NULL;
    buffer_release(&query->long_value);
}
