#include "source/sql_fill.h"

#include "db/script.h"
#include "format/yaml.h"

struct filling {
    struct db *db; /* NULL if the places are only checked */
    enum db_dialect dialect;
    const struct options *options;
    enum option option;
    const char *stage;
    struct buffer sql;
};

/* The value for the `${name}` at `place`, or NULL. */
static const char *value_at(const struct options *options, const char *place)
{
    for (const struct setting *at = NULL; (at = options_next(options, OPTION_PARAM, at));) {
        size_t length = strcspn(at->text, "=");
        if (strncmp(place + 2, at->text, length) == 0 && place[2 + length] == '}')
            return at->text + length + 1;
    }
    return NULL;
}

/* Whether the text is a number that comes back as the same text from any column's affinity. */
static bool is_plain_number(const char *text)
{
    const char *whole = text + (*text == '-');
    size_t digits = strspn(whole, "0123456789");
    size_t places = whole[digits] == '.' ? strspn(whole + digits + 1, "0123456789") : 0;
    const char *end = whole + digits + (places ? 1 + places : 0);
    return !*end && digits && digits + places <= 15 && (*whole != '0' || digits == 1) &&
           (places ? end[-1] != '0' && strncmp(whole, "0.0000", 6) != 0 : strcmp(text, "-0") != 0);
}

/* The blank keeps a word before it from becoming a prefix, such as E, that changes the escapes. */
static bool write_literal(struct filling *filling, struct text placeholder, const char *value,
                          struct error *error)
{
    struct buffer *sql = &filling->sql;
    if (!filling->db)
        return true;
    /* Other databases type a string by its place. SQLite ranks it above every number: `count(*) > '1'` never
     * holds. */
    bool is_number = filling->dialect == DB_SQLITE && is_plain_number(value);
    bool is_apart = !sql->length || strchr(" \n(=", sql->data[sql->length - 1]);
    if (!buffer_print(sql, error, "%s%c", is_apart ? "" : " ", is_number ? '(' : '\''))
        return false;
    size_t start = sql->length;
    bool is_secret = text_starts_with(placeholder, TEXT("${env:")) || yaml_find_secret(placeholder);
    for (const struct setting *at = NULL; (at = options_next(filling->options, OPTION_PARAM, at));)
        is_secret |= text_starts_with(text_of(at->text), TEXT("env:")) && strchr(at->text, '=')[1] &&
                     strstr(value, strchr(at->text, '=') + 1);
    return db_write_escaped(filling->db, sql, text_of(value), error) &&
           (!is_secret || db_keep_secret(filling->db, text_after(buffer_text(sql), start), error)) &&
           buffer_print(sql, error, is_number ? ")" : "'");
}

/* Only plain single quotes have an escape that can be relied on; other quotes take a path that needs none. */
static bool write_stage_inside(struct filling *filling, char quote, struct error *error)
{
    const char *path = filling->stage;
    if (quote == '\'')
        return db_write_escaped(filling->db, &filling->sql, text_of(path), error);
    if (!strpbrk(path, "'\"`]$\\"))
        return buffer_print(&filling->sql, error, "%s", path);
    fail_usage(error, "the folder %s cannot be escaped where " STAGE_PLACEHOLDER " stands",
               quoted(text_of(path)).text);
    return error_hint(error, "put it in plain single quotes, or give a --stage with a simpler name");
}

static bool refuse_inside(const struct filling *filling, struct text placeholder, struct error *error)
{
    fail_usage(error, "%s has the parameter %.*s inside quotes or a name", option_name(filling->option).text,
               (int)placeholder.length, placeholder.data);
    return error_hint(error, "a parameter is a whole value, and needs no quotes: region = %.*s",
                      (int)placeholder.length, placeholder.data);
}

static bool fill(struct filling *filling, struct error *error)
{
    const char *script = options_text(filling->options, filling->option);
    struct text token = {script, 0};
    for (const char *place = script; (place = strstr(place, "${")); place++) {
        bool is_stage = filling->stage && strncmp(place, STAGE_PLACEHOLDER, strlen(STAGE_PLACEHOLDER)) == 0;
        const char *value = is_stage ? filling->stage : value_at(filling->options, place);
        while (value && token.data + token.length <= place)
            token = script_token(token.data + token.length, filling->dialect);
        if (!value || token.data > place) /* in a comment */
            continue;
        struct text placeholder = text_between(place, strchr(place, '}') + 1);
        bool is_bare = token.data == place;
        if (!buffer_append_text(&filling->sql, text_between(script, place), error) ||
            !(is_bare    ? write_literal(filling, placeholder, value, error)
              : is_stage ? write_stage_inside(filling, *token.data, error)
                         : refuse_inside(filling, placeholder, error)))
            return false;
        script = placeholder.data + placeholder.length;
        token = is_bare ? placeholder : token;
    }
    return buffer_print(&filling->sql, error, "%s", script);
}

const char *sql_fill(struct db *db, const struct options *options, enum option option, const char *stage,
                     struct arena *arena, struct error *error)
{
    struct filling filling = {db, db->dialect, options, option, stage, {0}};
    const char *sql = fill(&filling, error) ? arena_copy(arena, buffer_text(&filling.sql), error) : NULL;
    buffer_release(&filling.sql);
    return sql;
}

bool sql_check_parameters(enum db_dialect dialect, const struct options *options, struct error *error)
{
    bool ok = true;
    for (enum option option = OPTION_QUERY; ok && option <= OPTION_EXPORT_SQL; option++) {
        struct filling filling = {NULL, dialect, options, option, NULL, {0}};
        ok = !options_given(options, option) || fill(&filling, error);
        buffer_release(&filling.sql);
    }
    return ok;
}
