#include "source/write_back/sql.h"

#include "base/sort.h"
#include "base/text_set.h"
#include "source/database/database.h"
#include "source/write_back/value.h"
#include "value/calendar.h"

enum { MOST_VALUES = 30000, MOST_INSERTED = 1000 };

struct composer {
    const struct changes *changes;
    const struct schema *schema;
    const struct db_column *types;
    struct source *source;
    struct db *db;
    struct buffer sql;
    struct buffer values;
    struct arena arena;
    struct arena scratch; /* lives for one statement */
    bool *parts_by_blank; /* by column: a blank, and no T, comes before a time of day */
    struct error *error;
};

/* One column of an UPDATE: it is set, or compared with a value, or it must be null. */
struct term {
    enum { TERM_SET, TERM_EQUAL, TERM_NULL } kind;
    uint32_t column;
    uint32_t index; /* of a column that is set, among the changes' */
};

/* Rows with the same terms share statements. */
struct shape {
    const struct term *terms;
    size_t count;
};

static bool say(struct composer *composer, const char *words)
{
    return buffer_print(&composer->sql, composer->error, "%s", words);
}

static bool say_table(struct composer *composer, const char *before)
{
    return say(composer, before) && database_write_table(composer->source, &composer->sql, composer->error);
}

static bool say_column(struct composer *composer, const char *before, size_t column)
{
    return say(composer, before) && db_write_name(composer->db, &composer->sql,
                                                  composer->schema->columns[column].name, composer->error);
}

static bool say_value(struct composer *composer, const char *before, struct cell cell)
{
    return say(composer, before) &&
           db_write_placeholder(composer->db, &composer->sql, BUFFER_COUNT(&composer->values, struct cell),
                                composer->error) &&
           buffer_append(&composer->values, &cell, sizeof cell, composer->error);
}

/* SQLite must not settle a conflict as the table's declaration says, by deleting or skipping a row. */
static bool say_verb(struct composer *composer, const char *verb)
{
    return say(composer, verb) && say(composer, composer->db->dialect == DB_SQLITE ? " OR ABORT" : "");
}

static bool say_new_value(struct composer *composer, const char *before, size_t column, struct cell cell)
{
    if (!column_fit_value(composer->db->dialect, composer->types[column],
                          composer->schema->columns[column].name, &cell, &composer->scratch, composer->error))
        return false;
    if (composer->parts_by_blank[column] && cell.length > DATE_LENGTH && cell.data[DATE_LENGTH] == 'T') {
        char *copy = arena_copy(&composer->scratch, cell_text(cell), composer->error);
        if (!copy)
            return false;
        copy[DATE_LENGTH] = ' ';
        cell.data = copy;
    }
    return say_value(composer, before, cell);
}

static struct db_statement take_statement(struct composer *composer)
{
    struct db_statement statement = {composer->sql.data, BUFFER_ITEMS(&composer->values, struct cell),
                                     BUFFER_COUNT(&composer->values, struct cell)};
    composer->sql.length = composer->values.length = 0;
    return statement;
}

static bool execute(struct composer *composer, uint64_t *affected)
{
    bool ok = db_execute(composer->db, take_statement(composer), affected, composer->error);
    arena_reset(&composer->scratch);
    return ok;
}

static bool count_selected(struct composer *composer, uint64_t *count)
{
    struct stream *rows = db_query(composer->db, take_statement(composer), "the table", composer->error);
    struct batch batch = {.width = 1, .error = composer->error};
    enum supply supply = SUPPLY_FAILED;
    for (*count = 0; rows && (supply = stream_next(rows, &batch)) == SUPPLY_BATCH;)
        *count += batch.count;
    batch_release(&batch);
    stream_close(rows);
    return supply == SUPPLY_END;
}

/* SQLite compares times as text, so new ones follow the column's others, or else SQLite's own functions. */
static bool learn_times(struct composer *composer)
{
    composer->parts_by_blank =
        arena_array(&composer->arena, composer->schema->count, sizeof(bool), composer->error);
    for (size_t i = 0; composer->parts_by_blank && i < composer->changes->column_count; i++) {
        size_t column = composer->changes->columns[i];
        uint64_t count;
        if (composer->db->dialect != DB_SQLITE || composer->schema->columns[column].type != TYPE_DATE)
            continue;
        if (!say_table(composer, "SELECT 1 FROM ") || !say_column(composer, " WHERE substr(", column) ||
            !say(composer, ", 11, 1) = 'T' LIMIT 1") || !count_selected(composer, &count))
            return false;
        composer->parts_by_blank[column] = !count;
    }
    return composer->parts_by_blank != NULL;
}

static size_t rows_that_fit(const struct composer *composer, size_t values_each)
{
    return MAX(MIN(composer->db->most_values, MOST_VALUES) / values_each, 1);
}

static bool say_term_value(struct composer *composer, const char *before, const struct term *term,
                           const struct row_change *change)
{
    return term->kind == TERM_SET ? say_new_value(composer, before, term->column, change->cells[term->index])
                                  : say_value(composer, before, change->identity[term->column]);
}

static const char *word_before(struct shape shape, size_t i)
{
    if (shape.terms[i].kind == TERM_SET)
        return i ? ", " : " SET ";
    return shape.terms[i - 1].kind == TERM_SET ? " WHERE " : " AND ";
}

/* Updates one row, or else only selects it. */
static bool say_lone(struct composer *composer, struct shape shape, const struct row_change *change,
                     bool updates)
{
    bool ok = say_table(composer, updates ? "UPDATE " : "SELECT 1 FROM ");
    for (size_t i = 0; ok && i < shape.count; i++) {
        const struct term *term = &shape.terms[i];
        if (term->kind == TERM_SET && !updates)
            continue;
        ok = say_column(composer, word_before(shape, i), term->column) &&
             (term->kind == TERM_NULL ? say(composer, " IS NULL")
                                      : say_term_value(composer, " = ", term, change));
    }
    return ok;
}

/* The first row is all nulls, and so joins nothing. It gives each column the type that it has in the table.
 */
static bool say_rows(struct composer *composer, struct shape shape, const struct pair *rows, size_t count)
{
    bool ok = true;
    for (size_t i = 0; ok && i < shape.count; i++) {
        ok = say_column(composer, i ? ", (SELECT " : " FROM (VALUES ((SELECT ", shape.terms[i].column) &&
             say_table(composer, " FROM ") && say(composer, " WHERE 1 = 0)");
    }
    for (const struct pair *row = rows; ok && row < rows + count; row++) {
        for (size_t i = 0; ok && i < shape.count; i++) {
            ok = shape.terms[i].kind == TERM_NULL
                     ? say(composer, ", NULL")
                     : say_term_value(composer, i ? ", " : "), (", &shape.terms[i],
                                      &composer->changes->rows[row->payload]);
        }
    }
    return ok && say(composer, ")) AS changed");
}

/* Under a case-blind collation two rows could take each other's values, with the count still right. */
static bool say_same_bytes(struct composer *composer, size_t column, size_t number)
{
    enum db_type type = composer->types[column].type;
    bool is_sqlite = composer->db->dialect == DB_SQLITE;
    if (!is_sqlite && type != DB_TEXT && type != DB_PADDED && type != DB_UNKNOWN)
        return true;
    return say_column(composer, " AND held.", column) &&
           buffer_print(&composer->sql, composer->error,
                        is_sqlite ? " COLLATE BINARY = changed.column%zu"
                                  : "::text COLLATE \"C\" = changed.column%zu::text",
                        number);
}

static bool say_respelt(struct composer *composer, const char *spelling, size_t column, size_t number)
{
    bool ok = true;
    for (const char *mark; ok && (mark = strchr(spelling, '@')); spelling = mark + 1) {
        ok = buffer_append_text(&composer->sql, text_between(spelling, mark), composer->error) &&
             say_column(composer, "held.", column);
    }
    return ok && buffer_print(&composer->sql, composer->error, "%s COLLATE BINARY = changed.column%zu",
                              spelling, number);
}

static bool say_joined_term(struct composer *composer, const struct term *term, size_t number)
{
    const char *spelling = column_sqlite_spelling(composer->types[term->column].type);
    if (spelling && term->kind == TERM_EQUAL && composer->db->dialect == DB_SQLITE)
        return say_respelt(composer, spelling, term->column, number);
    return say_column(composer, term->kind == TERM_SET ? "" : "held.", term->column) &&
           (term->kind == TERM_NULL
                ? say(composer, " IS NULL")
                : buffer_print(&composer->sql, composer->error, " = changed.column%zu", number)) &&
           (term->kind != TERM_EQUAL || say_same_bytes(composer, term->column, number));
}

/* A join, so that a table without an index is scanned once for all these rows. */
static bool say_joined_update(struct composer *composer, struct shape shape, const struct pair *rows,
                              size_t count)
{
    bool ok = say_verb(composer, "UPDATE") && say_table(composer, " ") && say(composer, " AS held");
    for (size_t i = 0; ok && i < shape.count; i++) {
        const struct term *term = &shape.terms[i];
        if (term->kind != TERM_SET && term[-1].kind == TERM_SET && !say_rows(composer, shape, rows, count))
            return false;
        ok = say(composer, word_before(shape, i)) && say_joined_term(composer, term, i + 1);
    }
    return ok;
}

static bool joins(const struct composer *composer)
{
    return composer->db->dialect == DB_POSTGRESQL || composer->db->dialect == DB_SQLITE;
}

static bool update_rows(struct composer *composer, struct shape shape, const struct pair *rows, size_t count)
{
    const struct row_change *first = &composer->changes->rows[rows->payload];
    uint64_t affected;
    if (!(!joins(composer) ? say_lone(composer, shape, first, true)
                           : say_joined_update(composer, shape, rows, count)) ||
        !execute(composer, &affected))
        return false;
    /* MySQL leaves out of its count a row whose new values are its old ones, spelt another way. */
    if (!affected && composer->db->dialect == DB_MYSQL &&
        !(say_lone(composer, shape, first, false) && count_selected(composer, &affected)))
        return false;
    if (affected == count)
        return true;
    fail(composer->error, "an update of %s row%s met %s", counted(count).text, plural(count),
         counted(affected).text);
    return error_hint(
        composer->error,
        affected > count
            ? "the database cannot tell a changed row from another with an equal key"
            : "the database does not find a row by the key that it gave, or a rule hides the row");
}

/* Lists a change's terms in the composer's SQL, which is idle. */
static bool list_terms(struct composer *composer, const struct row_change *change)
{
    bool ok = true;
    for (size_t i = 0; ok && i < composer->changes->column_count; i++) {
        struct term term = {TERM_SET, (uint32_t)composer->changes->columns[i], (uint32_t)i};
        ok = !change->cells[i].data || buffer_append(&composer->sql, &term, sizeof term, composer->error);
    }
    for (size_t column = 0; ok && column < composer->schema->count; column++) {
        struct cell cell = change->identity[column];
        struct term term = {cell.kind == CELL_NULL ? TERM_NULL : TERM_EQUAL, (uint32_t)column, 0};
        if (cell.data && composer->types[column].type == DB_BINARY) {
            return fail(composer->error, "a row cannot be found by the column %s, which is binary",
                        quoted(composer->schema->columns[column].name).text);
        }
        ok = !cell.data || buffer_append(&composer->sql, &term, sizeof term, composer->error);
    }
    return ok;
}

/* Pairs each updated row with the number of its shape. */
static bool number_shapes(struct composer *composer, struct text_set *shapes, struct pair *rows, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (!list_terms(composer, &composer->changes->rows[i]))
            return false;
        struct text terms = buffer_text(&composer->sql);
        size_t number = i ? text_set_find(shapes, terms) : NOT_IN_SET;
        if (number == NOT_IN_SET && (!(terms.data = arena_copy(&composer->arena, terms, composer->error)) ||
                                     !text_set_add(shapes, terms, &number, composer->error)))
            return false;
        rows[i] = (struct pair){number, i};
        composer->sql.length = 0;
    }
    return true;
}

static bool update_all(struct composer *composer)
{
    size_t total = composer->changes->updated;
    struct text_set shapes = {0};
    struct pair *rows = arena_array(&composer->arena, 2 * total, sizeof *rows, composer->error);
    bool ok = rows && number_shapes(composer, &shapes, rows, total);
    rows = ok ? pairs_sort(rows, rows + total, total) : NULL;
    for (size_t done = 0, count; ok && done < total; done += count) {
        struct text terms = text_set_at(&shapes, rows[done].key);
        struct shape shape = {(const void *)terms.data, terms.length / sizeof(struct term)};
        size_t most = MIN(joins(composer) ? rows_that_fit(composer, shape.count) : 1, total - done);
        for (count = 1; count < most && rows[done + count].key == rows[done].key;)
            count++;
        ok = update_rows(composer, shape, rows + done, count);
    }
    text_set_release(&shapes);
    return ok;
}

/* Columns that nothing feeds are not named, and so get their defaults. */
static bool insert_rows(struct composer *composer, const struct row_change *rows, size_t count)
{
    const struct changes *changes = composer->changes;
    bool ok = say_verb(composer, "INSERT") && say_table(composer, " INTO ");
    for (size_t i = 0; ok && i < changes->column_count; i++)
        ok = say_column(composer, i ? ", " : " (", changes->columns[i]);
    for (const struct row_change *row = rows; ok && row < rows + count; row++) {
        for (size_t i = 0; ok && i < changes->column_count; i++) {
            const char *before = i ? ", " : row == rows ? ") VALUES (" : "), (";
            ok = say_new_value(composer, before, changes->columns[i], row->cells[i]);
        }
    }
    uint64_t affected;
    if (!ok || !say(composer, ")") || !execute(composer, &affected))
        return false;
    if (affected == count)
        return true;
    fail(composer->error, "an insert of %s row%s stored %s", counted(count).text, plural(count),
         counted(affected).text);
    return error_hint(composer->error, "a trigger or a rule turns rows away, or puts them elsewhere");
}

bool sql_make_changes(const struct write_back *write_back, struct db *db, struct error *error)
{
    const struct changes *changes = &write_back->changes;
    struct composer composer = {
        changes,       &write_back->table->schema, db_columns(write_back->table), write_back->source, db,
        .error = error};
    /* Oracle has VALUES of several rows only from version 23 on. */
    size_t most = db->dialect == DB_ORACLE || db->dialect == DB_OTHER
                      ? 1
                      : MIN(rows_that_fit(&composer, changes->column_count), MOST_INSERTED);
    bool ok = learn_times(&composer) && update_all(&composer);
    for (size_t done = changes->updated; ok && done < changes->count; done += most)
        ok = insert_rows(&composer, changes->rows + done, MIN(most, changes->count - done));
    buffer_release(&composer.sql);
    buffer_release(&composer.values);
    arena_release(&composer.arena);
    arena_release(&composer.scratch);
    return ok;
}
