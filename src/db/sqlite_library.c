#include "db/sqlite_library.h"

#include "base/memory.h"

static const struct library sqlite = {"libsqlite3.so.0", "libsqlite3-0", SQLITE_FUNCTIONS(LIBRARY_SYMBOL)};

sqlite3 *sqlite_connect(struct sqlite_library *library, const char *path, int flags, struct error *error)
{
    struct buffer plain = {0};
    if (!library_load(&sqlite, library, error) ||
        !buffer_print(&plain, error, "%s%s", path[0] == '/' ? "" : "./", path))
        return NULL;
    sqlite3 *connection = NULL;
    int code = library->sqlite3_open_v2(plain.data, &connection, flags, NULL);
    buffer_release(&plain);
    if (code == SQLITE_OK)
        code = library->sqlite3_db_config(connection, SQLITE_DBCONFIG_DQS_DML, 0, NULL);
    if (code == SQLITE_OK)
        code = library->sqlite3_db_config(connection, SQLITE_DBCONFIG_DQS_DDL, 0, NULL);
    if (code == SQLITE_OK)
        return connection;
    fail(error, "cannot open %s: %s", quoted(text_of(path)).text, library->sqlite3_errstr(code));
    library->sqlite3_close_v2(connection);
    return NULL;
}
