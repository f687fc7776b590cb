/* Puts parameters into texts, in such a way that no value can change how the text is read. */
#include "db/connections.h"
#include "job/file/parameters.h"
#include "options/syntax.h"

/* Stands for the colon of `${env:NAME}` while a filter is parsed, where that would start a type. */
#define HIDDEN_COLON '\x01'

/* The name in the placeholder at `place`; empty if it is none. */
static struct text name_at(const char *place)
{
    const char *name = place + strlen("${");
    size_t length = strncmp(name, "env:", strlen("env:")) == 0 ? strlen("env:") : 0;
    size_t own = parameter_name_length(name + length);
    return (struct text){name, own && name[length + own] == '}' ? length + own : 0};
}

static bool append_name(struct buffer *out, struct text name, const char *value, struct error *error)
{
    bool is_quoted = false, ok = true;
    for (size_t i = 0; i < out->length; i++)
        is_quoted ^= out->data[i] == '"';
    if (!is_quoted && (strpbrk(value, ",=:<>!~\"") || strstr(value, ".."))) {
        fail_usage(error, "the parameter %s stands for a column's name, and holds a sign that would end it",
                   quoted(name).text);
        return error_hint(error, "a parameter is one value; for a name with such signs, write \"${%.*s}\"",
                          (int)name.length, name.data);
    }
    for (; ok && *value; value++)
        ok = buffer_print(out, error, *value == '"' ? "%c\"" : "%c", *value);
    return ok;
}

static bool append_value(struct parameters *parameters, struct buffer *out, struct text name,
                         enum filling filling, struct error *error)
{
    if (!name.length) {
        fail_usage(error, "this ${ is not followed by a parameter's name and }");
        return error_hint(error, "write ${name} or ${env:NAME}, or $${ for the two signs themselves");
    }
    if (filling == FILL_DEFAULT && !text_starts_with(name, TEXT("env:")))
        return fail_usage(error, "a parameter's default can use ${env:NAME}, but no other parameter");
    const char *value = parameters_get(parameters, name, error);
    if (!value)
        return false;
    if (filling == FILL_MISS_VALUE && strchr(value, '=') &&
        !memchr(buffer_text(out).data, '=', out->length)) {
        fail_usage(error, "the parameter %s holds '=', and so would name a column", quoted(name).text);
        return error_hint(error, "name the column yourself: COLUMN=${%.*s}", (int)name.length, name.data);
    }
    return filling == FILL_ADDRESS ? connections_append_value(out, value, name.data + name.length, error)
           : filling == FILL_NAMES ? append_name(out, name, value, error)
                                   : buffer_append_text(out, text_of(value), error);
}

static const char *replace(struct parameters *parameters, const char *text, enum filling filling,
                           struct error *error)
{
    struct buffer out = {0};
    bool ok = true;
    for (const char *place; ok && (place = strstr(text, "${"));) {
        bool is_escaped = place > text && place[-1] == '$';
        struct text name = name_at(place);
        ok = buffer_append_text(&out, text_between(text, place), error) &&
             (is_escaped || append_value(parameters, &out, name, filling, error));
        text = is_escaped ? place + 1 : name.data + name.length + 1;
    }
    ok = ok && buffer_append_text(&out, text_of(text), error);
    const char *result = ok ? arena_copy(parameters->arena, buffer_text(&out), error) : NULL;
    buffer_release(&out);
    return result;
}

static char *swap_colons(struct arena *arena, struct text text, char from, char to, struct error *error)
{
    char *copy = arena_copy(arena, text, error);
    for (char *at = copy; at && (at = strstr(at, "${env"));) {
        at += strlen("${env");
        if (*at == from)
            *at = to;
    }
    return copy;
}

static bool fill_part(struct parameters *parameters, struct text *part, struct error *error)
{
    const char *text = swap_colons(parameters->arena, *part, HIDDEN_COLON, ':', error);
    if (!text || !(text = replace(parameters, text, FILL_PLAIN, error)))
        return false;
    *part = text_of(text);
    return true;
}

/* The test is parsed before any value is in it, and written again with its parts in quotes. */
static const char *fill_filter(struct parameters *parameters, const char *text, struct error *error)
{
    struct arena *arena = parameters->arena;
    struct options options = {0};
    struct buffer out = {0};
    struct filter *filter;
    size_t count;
    bool ok = (text = swap_colons(arena, text_of(text), ':', HIDDEN_COLON, error)) &&
              options_set(&options, OPTION_WHERE, text, error) &&
              syntax_filters(&options, arena, &filter, &count, error) &&
              fill_part(parameters, &filter->column, error) &&
              fill_part(parameters, &filter->literal, error) && syntax_write_filter(&out, filter, error);
    const char *result = ok ? arena_copy(arena, buffer_text(&out), error) : NULL;
    options_release(&options);
    buffer_release(&out);
    return result;
}

const char *parameters_fill(struct parameters *parameters, const char *text, enum filling filling,
                            struct error *error)
{
    if (!strstr(text, "${"))
        return text;
    return filling == FILL_FILTER ? fill_filter(parameters, text, error)
                                  : replace(parameters, text, filling, error);
}

static bool bind_value(struct parameters *parameters, struct text name, struct options *options,
                       struct error *error)
{
    const char *value = parameters_get(parameters, name, error);
    const char *setting =
        value ? arena_print(parameters->arena, error, "%.*s=%s", (int)name.length, name.data, value) : NULL;
    return setting && options_set(options, OPTION_PARAM, setting, error);
}

/* Traces hide whatever holds the value of a variable that is bound. */
static bool bind_variables(struct parameters *parameters, const char *fallback, struct options *options,
                           struct error *error)
{
    for (const char *place = fallback; place && (place = strstr(place, "${")); place++) {
        if ((place == fallback || place[-1] != '$') &&
            !bind_value(parameters, name_at(place), options, error))
            return false;
    }
    return true;
}

bool parameters_bind(struct parameters *parameters, const char *sql, struct options *options,
                     struct error *error)
{
    for (const char *place = sql; (place = strstr(place, "${")); place++) {
        struct text name = name_at(place);
        if (!name.length || text_equal(name, TEXT("stage")))
            continue;
        const struct parameter *parameter = parameters_find(parameters, name);
        if (!bind_value(parameters, name, options, error) ||
            (parameter && !bind_variables(parameters, parameter->fallback, options, error)))
            return false;
    }
    return true;
}
