#include "source/database/charset.h"

/* The first cell of a query that gives one row. It reads no table's rows, so it is not counted. */
static const char *ask(struct db *db, const char *sql, struct arena *arena, struct error *error)
{
    struct stream *stream =
        sql ? db_query(db, (struct db_statement){.sql = sql}, "the character set", error) : NULL;
    if (!stream)
        return NULL;
    uint64_t *queries = db->queries;
    db->queries = NULL;
    struct batch batch = {.width = 1, .error = error};
    const char *answer = "";
    enum supply supply;
    while ((supply = stream_next(stream, &batch)) == SUPPLY_BATCH && answer)
        answer = arena_copy(arena, cell_text(batch.columns[0].cells[0]), error);
    db->queries = queries;
    batch_release(&batch);
    stream_close(stream);
    return supply == SUPPLY_END ? answer : NULL;
}

bool charset_find_wrapping(struct db *db, const char *query, const char *column,
                           struct charset_wrapping *wrapping, struct arena *arena, struct error *error)
{
    *wrapping = (struct charset_wrapping){"", "", true};
    if (db->dialect == DB_POSTGRESQL) {
        const char *name = ask(db, "SELECT current_setting('server_encoding')", arena, error);
        wrapping->possible = name && (strcmp(name, "UTF8") == 0 || strcmp(name, "SQL_ASCII") == 0);
        return name != NULL;
    }
    if (db->dialect != DB_MYSQL)
        return true;
    const char *collation = ask(
        db,
        arena_print(arena, error, "SELECT COLLATION(MIN(%s)) FROM (%s) keyway WHERE 1 = 0", column, query),
        arena, error);
    if (!collation)
        return false;
    if (text_starts_with(text_of(collation), TEXT("utf8mb4_")))
        return true;
    /* What cannot be converted becomes `?`, which at worst finds a row too many. */
    wrapping->possible =
        strchr(collation, '_') && !collation[strspn(collation, "abcdefghijklmnopqrstuvwxyz0123456789_")];
    wrapping->before = "CONVERT(";
    wrapping->after = arena_print(arena, error, " USING %.*s) COLLATE %s", (int)strcspn(collation, "_"),
                                  collation, collation);
    return wrapping->after != NULL;
}
