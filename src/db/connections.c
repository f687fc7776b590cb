/* No message here shows a value from the file, as any may hold a password. */
#include "db/connections.h"

#include "base/library.h"
#include "base/nearest.h"

#include <stdlib.h>
#include <yaml.h>

/* clang-format off */
#define YAML_FUNCTIONS(X) \
    X(yaml_document_delete) X(yaml_document_get_node) X(yaml_document_get_root_node) X(yaml_parser_delete) \
    X(yaml_parser_initialize) X(yaml_parser_load) X(yaml_parser_set_input_file)
/* clang-format on */

struct yaml {
    YAML_FUNCTIONS(LIBRARY_POINTER)
};

static const struct library libyaml = {"libyaml-0.so.2", "libyaml-0-2", YAML_FUNCTIONS(LIBRARY_SYMBOL)};

static struct text scalar_text(const yaml_node_t *node)
{
    return (struct text){(const char *)node->data.scalar.value, node->data.scalar.length};
}

/* In a URL's user and password, a variable's value is encoded, so that it may hold any character. */
static bool append_variable(struct buffer *address, const char *value, const char *rest, struct error *error)
{
    bool encoded = text_starts_with(buffer_text(address), TEXT("postgres")) && strchr(rest, '@') &&
                   !memchr(buffer_text(address).data, '@', address->length);
    bool ok = true;
    for (; ok && *value; value++)
        ok = buffer_print(address, error, encoded ? "%%%02X" : "%c", (unsigned char)*value);
    return ok;
}

static const char *expand(const char *text, struct arena *arena, struct error *error)
{
    static const char opener[] = "${env:";
    struct buffer address = {0};
    bool ok = true;
    for (const char *start, *end; ok && (start = strstr(text, opener)) && (end = strchr(start, '}'));
         text = end + 1) {
        const char *name = arena_copy(arena, text_between(start + strlen(opener), end), error);
        const char *value = name ? getenv(name) : NULL;
        if (name && !value)
            fail_usage(error, "the environment variable %s is not set", quoted(text_of(name)).text);
        ok = value && buffer_append_text(&address, text_between(text, start), error) &&
             append_variable(&address, value, end, error);
    }
    ok = ok && buffer_append_text(&address, text_of(text), error);
    const char *result = ok ? arena_copy(arena, buffer_text(&address), error) : NULL;
    buffer_release(&address);
    return result;
}

static bool is_name(struct text text)
{
    for (size_t i = 0; i < text.length; i++) {
        if (strchr(":/=@;", text.data[i]))
            return false;
    }
    return true;
}

static bool find(const struct yaml *yaml, yaml_document_t *document, struct text name, const char **address,
                 struct error *error)
{
    const yaml_node_t *root = yaml->yaml_document_get_root_node(document);
    if (!root || root->type != YAML_MAPPING_NODE)
        return fail_usage(error, "expected lines of `name: address`");
    struct nearest nearest = {.wanted = name};
    for (const yaml_node_pair_t *pair = root->data.mapping.pairs.start; pair < root->data.mapping.pairs.top;
         pair++) {
        const yaml_node_t *key = yaml->yaml_document_get_node(document, pair->key);
        const yaml_node_t *value = yaml->yaml_document_get_node(document, pair->value);
        size_t line = key->start_mark.line + 1;
        if (key->type != YAML_SCALAR_NODE || value->type != YAML_SCALAR_NODE || !is_name(scalar_text(key)))
            return fail_usage(error, "line %zu is not `name: address`", line);
        nearest_offer(&nearest, scalar_text(key));
        if (!text_equal(scalar_text(key), name))
            continue;
        if (*address)
            return fail_usage(error, "line %zu names %s a second time", line, quoted(name).text);
        *address = scalar_text(value).data;
    }
    if (*address)
        return true;
    fail_usage(error, "there is no connection %s", quoted(name).text);
    return nearest_hint(&nearest, error);
}

static const char *read_address(FILE *file, const char *name, struct arena *arena, struct error *error)
{
    struct yaml yaml;
    yaml_parser_t parser;
    yaml_document_t document;
    if (!library_load(&libyaml, &yaml, error) ||
        !(yaml.yaml_parser_initialize(&parser) || fail(error, "out of memory")))
        return NULL;
    yaml.yaml_parser_set_input_file(&parser, file);
    const char *address = NULL;
    if (yaml.yaml_parser_load(&parser, &document)) {
        address =
            find(&yaml, &document, text_of(name), &address, error) ? expand(address, arena, error) : NULL;
        yaml.yaml_document_delete(&document);
    } else {
        fail_usage(error, "line %zu: %s", parser.problem_mark.line + 1,
                   parser.problem ? parser.problem : "out of memory");
        error_hint(error, "put the address in single quotes");
    }
    yaml.yaml_parser_delete(&parser);
    return address;
}

const char *connections_resolve(const char *db, struct arena *arena, struct error *error)
{
    if (!is_name(text_of(db)))
        return db;
    const char *config = getenv("XDG_CONFIG_HOME"), *home = getenv("HOME");
    const char *path =
        config && *config == '/'
            ? arena_print(arena, error, "%s/keyway/connections.yaml", config)
            : arena_print(arena, error, "%s/.config/keyway/connections.yaml", home ? home : "");
    if (!path)
        return NULL;
    FILE *file = fopen(path, "re");
    if (!file) {
        fail_system(error, "cannot look up the connection %s in %s", quoted(text_of(db)).text, path);
        error->kind = ERROR_USAGE;
        error_hint(error, "--db also takes postgresql://..., sqlite:PATH and odbc:CONNECTION-STRING");
        return NULL;
    }
    const char *address = read_address(file, db, arena, error);
    if (!address)
        error_place(error, "%s", path);
    fclose(file);
    return address;
}
