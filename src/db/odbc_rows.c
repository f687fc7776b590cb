/*
 * ODBC's rows, fetched in blocks into bound buffers. A value that outgrows its buffer is asked for again,
 * whole. Where one may do so and the driver cannot go back to it in a block, rows come one at a time; and
 * where it cannot go back to a bound column at all, nothing is bound.
 */
#include "db/odbc.h"

enum { BLOCK_BYTES = 256 << 10, MOST_BLOCK_ROWS = 1024 };

static bool bind_columns(struct odbc_rows *query, struct error *error)
{
    const struct odbc *odbc = (struct odbc *)query->rows.db;
    struct arena *arena = &query->rows.arena;
    SQLHSTMT statement = query->statement;
    size_t width = query->rows.stream.schema.count, row_size = 1;
    for (size_t i = 0; i < width; i++)
        row_size += (size_t)query->columns[i].size;
    query->bound = !query->has_long || odbc->get_data & SQL_GD_BOUND;
    /* MariaDB's driver also claims that it can go back in a block, and then gives another row's value. */
    bool in_blocks = !query->has_long ||
                     (query->bound && odbc->db.dialect == DB_POSTGRESQL && odbc->get_data & SQL_GD_BLOCK);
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
