/*
 * One transaction: lock the table against writers, read it again to check the changes, then make them.
 *
 * Whether a row is as it was, and whether a key is there, is decided by keyway's comparison and not by the
 * server's. SQL only has to find the row again, and one that it cannot single out undoes everything.
 */
#include "source/database/database.h"
#include "source/write_back/sql.h"
#include "source/write_back/write_back.h"

struct database_write_back {
    struct write_back base;
    struct db *db; /* while a transaction is open */
};

static bool lock_table(struct source *source, struct db *db, struct error *error)
{
    /* SQLite has locked at the beginning. In MySQL a locking scan holds the gaps too, at this isolation. */
    static const struct {
        const char *before, *after;
    } locks[] = {
        [DB_POSTGRESQL] = {"LOCK TABLE ", " IN SHARE ROW EXCLUSIVE MODE"},
        [DB_MYSQL] = {"SELECT COUNT(*) FROM ", " FOR UPDATE"},
        [DB_ORACLE] = {"LOCK TABLE ", " IN EXCLUSIVE MODE"},
        [DB_SQL_SERVER] = {"SELECT COUNT(*) FROM ", " WITH (TABLOCKX, HOLDLOCK)"},
        [DB_OTHER] = {"LOCK TABLE ", " IN EXCLUSIVE MODE"},
    };
    if (db->dialect == DB_SQLITE)
        return true;
    struct buffer sql = {0};
    bool ok = buffer_print(&sql, error, "%s", locks[db->dialect].before) &&
              database_write_table(source, &sql, error) &&
              buffer_print(&sql, error, "%s", locks[db->dialect].after) &&
              db_execute(db, (struct db_statement){.sql = sql.data}, NULL, error);
    buffer_release(&sql);
    return ok;
}

/* The check must see all that was committed before the lock, whatever the session's default is. */
static bool begin(struct database_write_back *self, struct db *db, struct error *error)
{
    static const struct db_statement isolation = {.sql = "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ"};
    if ((db->dialect == DB_MYSQL && !db_execute(db, isolation, NULL, error)) || !db_begin(db, error))
        return false;
    self->db = db;
    return lock_table(self->base.source, db, error);
}

static bool prepare(struct write_back *base, struct recheck recheck, struct error *error)
{
    struct database_write_back *self = (struct database_write_back *)base;
    struct source *source = base->source;
    struct reader_request request = {.options = source->options, .side = SIDE_TABLE, .every_column = true};
    struct db *db = database_connection(source, error);
    if (!db || !begin(self, db, error))
        return error_place(error, "nothing was written back to %s", base->table->name);
    struct stream *afresh = source->operations->open(source, &request, error);
    bool fits = afresh && recheck.run(recheck.context, afresh, &base->changes, error);
    stream_close(afresh);
    return fits && (sql_make_changes(base, db, error) ||
                    error_place(error, "nothing was written back to %s", base->table->name));
}

static bool commit(void *context, struct error *error)
{
    struct database_write_back *self = context;
    if (db_commit(self->db, error)) {
        self->db = NULL;
        return true;
    }
    error_place(error, "cannot commit the write-back to %s", self->base.table->name);
    return error_hint(error, "no output was written; if the connection was lost, the table has all of the "
                             "changes or none");
}

static void close_database(struct write_back *base)
{
    struct database_write_back *self = (struct database_write_back *)base;
    if (self->db)
        db_rollback(self->db);
}

const struct write_back_operations write_back_database = {
    sizeof(struct database_write_back), .prepare = prepare, .commit = commit, .close = close_database};
