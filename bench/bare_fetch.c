/*
 * bare-fetch postgres|sqlite|odbc ADDRESS SQL: the least that a client can do to get every value.
 * bare-fetch each ADDRESS SQL FILE: one prepared PostgreSQL query for the third field of each line.
 */
#include <postgresql/libpq-fe.h>
#include <sql.h>
#include <sqlext.h>
#include <sqlite3.h>
#include <stdio.h>
#include <string.h>

static size_t from_postgres(const char *address, const char *sql)
{
    PGconn *connection = PQconnectdb(address);
    PQexec(connection, sql);
    size_t bytes = 0;
    char *row;
    for (int length; (length = PQgetCopyData(connection, &row, 0)) > 0; PQfreemem(row))
        bytes += (size_t)length;
    return bytes;
}

static size_t for_each_line(const char *address, const char *sql, const char *path)
{
    PGconn *connection = PQconnectdb(address);
    PQprepare(connection, "", sql, 0, NULL);
    FILE *file = fopen(path, "r");
    size_t bytes = 0;
    char line[4096], key[64];
    while (file && fgets(line, sizeof line, file) && sscanf(line, "%*[^,],%*[^,],%63[^,]", key) == 1) {
        PGresult *result = PQexecPrepared(connection, "", 1, (const char *[]){key}, NULL, NULL, 0);
        for (int i = 0; PQntuples(result) && i < PQnfields(result); i++)
            bytes += (size_t)PQgetlength(result, 0, i);
        PQclear(result);
    }
    return bytes;
}

static size_t from_sqlite(const char *address, const char *sql)
{
    sqlite3 *connection;
    sqlite3_stmt *statement;
    sqlite3_open_v2(address, &connection, SQLITE_OPEN_READONLY | SQLITE_OPEN_NOMUTEX, NULL);
    sqlite3_prepare_v2(connection, sql, -1, &statement, NULL);
    size_t bytes = 0;
    for (int width = sqlite3_column_count(statement); sqlite3_step(statement) == SQLITE_ROW;) {
        for (int i = 0; i < width; i++)
            bytes += sqlite3_column_text(statement, i) ? (size_t)sqlite3_column_bytes(statement, i) : 0;
    }
    return bytes;
}

static size_t from_odbc(const char *address, const char *sql)
{
    enum { WIDTH = 4, BLOCK = 1000, SIZE = 64 };
    static char values[WIDTH][BLOCK][SIZE];
    static SQLLEN lengths[WIDTH][BLOCK];
    SQLHANDLE environment, connection, statement;
    SQLULEN fetched;
    SQLAllocHandle(SQL_HANDLE_ENV, NULL, &environment);
    SQLSetEnvAttr(environment, SQL_ATTR_ODBC_VERSION, (SQLPOINTER)SQL_OV_ODBC3, 0);
    SQLAllocHandle(SQL_HANDLE_DBC, environment, &connection);
    SQLDriverConnect(connection, NULL, (SQLCHAR *)address, SQL_NTS, NULL, 0, NULL, SQL_DRIVER_NOPROMPT);
    SQLAllocHandle(SQL_HANDLE_STMT, connection, &statement);
    SQLSetStmtAttr(statement, SQL_ATTR_ROW_ARRAY_SIZE, (SQLPOINTER)BLOCK, 0);
    SQLSetStmtAttr(statement, SQL_ATTR_ROWS_FETCHED_PTR, &fetched, 0);
    SQLExecDirect(statement, (SQLCHAR *)sql, SQL_NTS);
    for (SQLUSMALLINT i = 0; i < WIDTH; i++)
        SQLBindCol(statement, i + 1, SQL_C_CHAR, values[i], SIZE, lengths[i]);
    size_t bytes = 0;
    while (SQL_SUCCEEDED(SQLFetch(statement))) {
        for (size_t i = 0; i < WIDTH * fetched; i++)
            bytes += (size_t)lengths[i % WIDTH][i / WIDTH];
    }
    return bytes;
}

int main(int count, char **arguments)
{
    if (count == 5 && strcmp(arguments[1], "each") == 0)
        return !for_each_line(arguments[2], arguments[3], arguments[4]);
    if (count != 4)
        return 2;
    size_t bytes = (strcmp(arguments[1], "postgres") == 0 ? from_postgres
                    : strcmp(arguments[1], "sqlite") == 0 ? from_sqlite
                                                          : from_odbc)(arguments[2], arguments[3]);
    printf("%zu bytes\n", bytes);
    return bytes == 0;
}
