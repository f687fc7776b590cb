/* attribute: name "=" (text without ";" | "{" text with "}" doubled "}"), with ";" between them */
#include "db/odbc.h"

#include <strings.h>

struct attribute {
    const char *name;
    const char *value; /* without its braces */
};

static bool read_attribute(const char **at, struct attribute *attribute, struct arena *arena,
                           struct error *error)
{
    const char *equals = *at + strcspn(*at, "=;"), *from = equals + (*equals == '=');
    from += strspn(from, " ");
    char *to = arena_take(arena, strlen(from) + 1, error);
    if (!to || !(attribute->name = arena_copy(arena, text_trim_blanks(text_between(*at, equals)), error)))
        return false;
    attribute->value = to;
    bool braced = *from == '{';
    for (from += braced; *from && (braced ? *from != '}' || from[1] == '}' : *from != ';'); from++) {
        from += braced && *from == '}';
        *to++ = *from;
    }
    *to = '\0';
    bool closed = !braced || *from == '}';
    *at = from + (braced && closed);
    *at += strspn(*at, " ");
    if (*equals == '=' && closed && (!**at || **at == ';'))
        return true;
    /* What does not fit is most likely the rest of a password. */
    fail_usage(error, "--db is not a well-formed ODBC connection string");
    return error_hint(error, "write odbc:NAME=VALUE;NAME=VALUE, with braces around a value that holds a ;");
}

static bool tells_of_secret(const char *text)
{
    static const char *const signs[] = {"pwd", "pass", "secret", "token", "key"};
    for (size_t i = 0; i < COUNT_OF(signs); i++) {
        if (strcasestr(text, signs[i]))
            return true;
    }
    return false;
}

/* The part of the value that is a secret, or NULL: all of it, options within it, or Oracle's user/password.
 */
static const char *find_secret(struct attribute attribute)
{
    const char *slash = strchr(attribute.value, '/');
    if (tells_of_secret(attribute.name) || (strchr(attribute.value, '=') && tells_of_secret(attribute.value)))
        return attribute.value;
    return slash && strcasecmp(attribute.name, "uid") == 0 ? slash + 1 : NULL;
}

/* Without these, drivers hold a whole result in memory, create a missing file, or use another encoding. */
static const char *settings_for(const char *driver)
{
    if (strcasestr(driver, "postgres") || strcasestr(driver, "psql"))
        return "UseDeclareFetch=1;Fetch=10000;";
    if (strcasestr(driver, "sqlite"))
        return "StepAPI=1;NoCreat=1;";
    if (strcasestr(driver, "maria") || strcasestr(driver, "mysql"))
        return "NO_CACHE=1;CHARSET=utf8mb4;";
    return "";
}

const char *odbc_read_address(struct db *db, const char *address, struct error *error)
{
    struct buffer identity = {0}, names = {0}, whole = {0};
    const char *settings = "";
    bool ok = buffer_print(&identity, error, "odbc:") && buffer_print(&names, error, ";");
    for (const char *at = address; ok && *(at += strspn(at, "; "));) {
        struct attribute attribute;
        if (!(ok = read_attribute(&at, &attribute, &db->arena, error)))
            break;
        const char *secret = find_secret(attribute);
        int shown = (int)(secret ? (size_t)(secret - attribute.value) : strlen(attribute.value));
        ok = (!secret || db_keep_secret(db, text_of(secret), error)) &&
             buffer_print(&identity, error, "%s=%.*s;", attribute.name, shown, attribute.value) &&
             buffer_print(&names, error, "%s=;", attribute.name);
        settings = strcasecmp(attribute.name, "driver") == 0 ? settings_for(attribute.value) : settings;
    }

    ok = ok && buffer_print(&whole, error, "%s", address);
    for (; ok && *settings; settings = strchr(settings, ';') + 1) {
        const char *name = arena_print(&db->arena, error, ";%.*s=", (int)strcspn(settings, "="), settings);
        ok = name && (strcasestr(names.data, name) ||
                      buffer_print(&whole, error, "%s%.*s", whole.data[whole.length - 1] == ';' ? "" : ";",
                                   (int)strcspn(settings, ";"), settings));
    }
    ok = ok && (db->identity = arena_copy(&db->arena, buffer_text(&identity), error));
    const char *result = ok ? arena_copy(&db->arena, buffer_text(&whole), error) : NULL;
    buffer_release(&identity);
    buffer_release(&names);
    buffer_release(&whole);
    return result;
}
