/* PostgreSQL's rows: by COPY, or one by one from a query with bound values, which COPY does not take. */
#include "db/postgres.h"

static enum db_type type_of(Oid oid)
{
    static const struct {
        Oid oid;
        enum db_type type;
    } types[] = {
        {16, DB_BOOLEAN}, {17, DB_BINARY}, {20, DB_INTEGER},     {21, DB_INTEGER},   {23, DB_INTEGER},
        {25, DB_TEXT},    {114, DB_JSON},  {700, DB_SINGLE},     {701, DB_DOUBLE},   {1042, DB_PADDED},
        {1043, DB_TEXT},  {1082, DB_DATE}, {1114, DB_TIMESTAMP}, {1184, DB_INSTANT}, {1700, DB_DECIMAL},
        {2950, DB_UUID},  {3802, DB_JSON},
    };
    for (size_t i = 0; i < COUNT_OF(types); i++) {
        if (types[i].oid == oid)
            return types[i].type;
    }
    return DB_UNKNOWN;
}

bool postgres_describe(struct db_rows *rows, struct error *error)
{
    const struct postgres *postgres = (struct postgres *)rows->db;
    PGresult *result = postgres->pq.PQprepare(postgres->connection, "", rows->statement.sql, 0, NULL);
    if (postgres->pq.PQresultStatus(result) != PGRES_COMMAND_OK)
        return postgres_fail(postgres, result, error);
    postgres->pq.PQclear(result);
    result = postgres->pq.PQdescribePrepared(postgres->connection, "");
    if (postgres->pq.PQresultStatus(result) != PGRES_COMMAND_OK)
        return postgres_fail(postgres, result, error);
    bool ok = true;
    for (int i = 0; ok && i < postgres->pq.PQnfields(result); i++)
        ok = db_add_column(rows, text_of(postgres->pq.PQfname(result, i)),
                           (struct db_column){.type = type_of(postgres->pq.PQftype(result, i))}, error);
    postgres->pq.PQclear(result);
    return ok;
}

/* The first tab, line end or backslash. Every row ends in a line end. */
static char *find_stop(char *at)
{
    for (;; at += sizeof(uint64_t)) {
        uint64_t word = word_load(at), found = 0;
        uint64_t others[] = {word ^ EVERY_BYTE('\t'), word ^ EVERY_BYTE('\n'), word ^ EVERY_BYTE('\\')};
        for (size_t i = 0; i < COUNT_OF(others); i++)
            found |= (others[i] - EVERY_BYTE(1)) & ~others[i] & EVERY_BYTE(0x80);
        if (found)
            return at + __builtin_ctzll(found) / 8;
    }
}

/* Finishes a cell from its first backslash, in place, and returns where its spelling ended. */
static char *unescape(char *at, struct cell *cell)
{
    static const char letters[] = "bfnrtv", meanings[] = "\b\f\n\r\t\v";
    if (at[1] == 'N') {
        cell->kind = CELL_NULL;
        return at + 2;
    }
    char *to = at;
    for (; *at != '\t' && *at != '\n'; at++) {
        const char *letter = *at == '\\' ? memchr(letters, *++at, sizeof letters - 1) : NULL;
        *to++ = (char)(letter ? meanings[letter - letters] : *at);
    }
    cell->length = (uint32_t)(to - cell->data);
    return at;
}

static bool split_copy(struct batch *batch, struct cell *const *columns)
{
    char *at = batch->bytes.data;
    for (size_t row = 0, width = batch->stream->schema.count; row < batch->count; row++) {
        for (size_t column = 0; column < width; column++) {
            struct cell *cell = &columns[column][row];
            char *stop = find_stop(at);
            *cell = cell_of(text_between(at, stop), CELL_TEXT);
            stop = *stop == '\\' ? unescape(stop, cell) : stop;
            if (UNLIKELY(*stop != (column + 1 < width ? '\t' : '\n')))
                return fail(batch->error, "%s: the server sent a malformed row", batch->stream->name);
            at = stop + 1;
        }
    }
    return true;
}

bool postgres_start(struct db_rows *rows, struct error *error)
{
    const struct postgres *postgres = (struct postgres *)rows->db;
    struct db_statement statement = rows->statement;
    bool copies = !statement.value_count;
    if ((copies &&
         !(statement.sql = arena_print(&rows->arena, error, "COPY (%s\n) TO STDOUT", statement.sql))) ||
        !postgres_send(postgres, statement, &rows->arena, error))
        return false;
    ((struct postgres_rows *)rows)->running = true;
    if (!copies)
        return postgres->pq.PQsetSingleRowMode(postgres->connection) || postgres_fail(postgres, NULL, error);

    PGresult *result = postgres->pq.PQgetResult(postgres->connection);
    if (postgres->pq.PQresultStatus(result) != PGRES_COPY_OUT)
        return postgres_fail(postgres, result, error);
    size_t width = (size_t)postgres->pq.PQnfields(result);
    postgres->pq.PQclear(result);
    rows->split = split_copy;
    return width == rows->stream.schema.count || db_fail_changed(error);
}

/* Only the server's last word tells the end of the rows from a failure among them. */
static bool finish(struct db_rows *rows, struct error *error)
{
    ((struct postgres_rows *)rows)->running = false;
    rows->ended = true;
    return postgres_drain((struct postgres *)rows->db, NULL, error);
}

static bool fetch_copied(const struct postgres *postgres, struct db_rows *rows, struct batch *batch)
{
    for (; !db_batch_is_full(batch); batch->count++) {
        char *row;
        int length = postgres->pq.PQgetCopyData(postgres->connection, &row, 0);
        if (length <= 0)
            return length == -1 ? finish(rows, batch->error) : postgres_fail(postgres, NULL, batch->error);
        bool ok = length > DB_LONGEST_ROW   ? db_fail_long_row(batch)
                  : row[length - 1] != '\n' ? fail(batch->error, "the server sent a malformed row")
                                            : buffer_append(&batch->bytes, row, (size_t)length, batch->error);
        postgres->pq.PQfreemem(row);
        if (!ok)
            return false;
    }
    return true;
}

static bool gather_result(const struct postgres *postgres, const PGresult *result, struct batch *batch)
{
    int width = postgres->pq.PQnfields(result);
    if ((size_t)width != batch->stream->schema.count)
        return db_fail_changed(batch->error);
    struct db_field *fields = db_gather_row(batch, (size_t)width);
    for (int i = 0; fields && i < width; i++) {
        if (postgres->pq.PQgetisnull(result, 0, i))
            fields[i] = (struct db_field){.kind = CELL_NULL};
        else if (!db_gather(batch, &fields[i], CELL_TEXT, postgres->pq.PQgetvalue(result, 0, i),
                            (size_t)postgres->pq.PQgetlength(result, 0, i)))
            return false;
    }
    return fields != NULL;
}

bool postgres_fetch(struct db_rows *rows, struct batch *batch)
{
    const struct postgres *postgres = (struct postgres *)rows->db;
    if (rows->split)
        return fetch_copied(postgres, rows, batch);
    for (; !db_batch_is_full(batch); batch->count++) {
        PGresult *result = postgres->pq.PQgetResult(postgres->connection);
        ExecStatusType status = postgres->pq.PQresultStatus(result);
        if (status != PGRES_SINGLE_TUPLE && status != PGRES_TUPLES_OK)
            return postgres_fail(postgres, result, batch->error);
        bool ok =
            status == PGRES_TUPLES_OK ? finish(rows, batch->error) : gather_result(postgres, result, batch);
        postgres->pq.PQclear(result);
        if (!ok || rows->ended)
            return ok;
    }
    return true;
}

void postgres_stop(struct db_rows *rows)
{
    const struct postgres *postgres = (struct postgres *)rows->db;
    if (!((struct postgres_rows *)rows)->running)
        return;
    struct error ignored;
    PGcancel *cancel = postgres->pq.PQgetCancel(postgres->connection);
    if (cancel)
        postgres->pq.PQcancel(cancel, ignored.message, sizeof ignored.message);
    postgres->pq.PQfreeCancel(cancel);
    finish(rows, &ignored);
}
