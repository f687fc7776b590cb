/* From the nodes of a job file to texts, paths and options. */
#include "db/connections.h"
#include "job/file/reader.h"

#include <strings.h>

bool node_expect(struct job_reader *reader, const struct yaml_node *node, enum yaml_kind kind,
                 const char *what)
{
    static const char *const kinds[] = {
        [NODE_TEXT] = "one value", [NODE_LIST] = "a list", [NODE_MAPPING] = "a mapping of keys to values"};
    if (node->kind == kind)
        return true;
    fail_usage(reader->error, "%s must be %s", what, kinds[kind]);
    if (kind == NODE_LIST)
        error_hint(reader->error, "start each item with a dash and a blank");
    return reader_blame(reader, node);
}

const char *node_text(struct job_reader *reader, const struct yaml_node *node, enum filling filling,
                      const char *what)
{
    if (!node_expect(reader, node, NODE_TEXT, what))
        return NULL;
    if (!node->weight) {
        fail_usage(reader->error, "%s has no value", what);
        error_hint(reader->error, "write '' for an empty one, and put one that starts with # in quotes");
        reader_blame(reader, node);
        return NULL;
    }
    const char *text = parameters_fill(&reader->parameters, node->text, filling, reader->error);
    if (!text)
        reader_blame(reader, node);
    return text;
}

/* What follows the first `skipped` bytes is the path. */
static const char *relocate(struct job_reader *reader, const char *text, size_t skipped)
{
    const char *folder = reader->file->job.folder, *path = text + skipped;
    if (!folder || !*path || *path == '/' || strcmp(path, "-") == 0 || strstr(path, "://"))
        return text;
    return arena_print(&reader->file->arena, reader->error, "%.*s%s/%s", (int)skipped, text, folder, path);
}

/* YAML's words for nothing, and the shell's for the home folder, would otherwise name files. */
static bool check_path(struct job_reader *reader, const struct yaml_node *node, const char *path)
{
    if (text_starts_with(text_of(path), TEXT("~/"))) {
        fail_usage(reader->error, "~ is the home folder only in a shell");
        error_hint(reader->error, "write ${env:HOME}");
    } else if (strcmp(path, "~") == 0 || strcasecmp(path, "null") == 0 || strcasecmp(path, "false") == 0) {
        fail_usage(reader->error, "%s would be the name of a file", quoted(text_of(path)).text);
        error_hint(reader->error, "for no file, leave the key out; for that one, write ./%s", path);
    } else {
        return true;
    }
    return reader_blame(reader, node);
}

const char *node_path(struct job_reader *reader, const struct yaml_node *node, const char *what)
{
    const char *path = node_text(reader, node, FILL_PLAIN, what);
    if (!path || *path)
        return path && check_path(reader, node, path) ? relocate(reader, path, 0) : NULL;
    fail_usage(reader->error, "%s needs a path", what);
    reader_blame(reader, node);
    return NULL;
}

static const char *read_address(struct job_reader *reader, const struct yaml_node *node)
{
    const char *address = node_text(reader, node, FILL_ADDRESS, "`db`");
    const struct yaml_node *named =
        address && reader->connections ? yaml_find(reader->connections, address) : NULL;
    if (named)
        address = node_text(reader, named, FILL_ADDRESS, "a connection");
    bool is_file = address && strncasecmp(address, "sqlite:", strlen("sqlite:")) == 0 &&
                   strcmp(address + strlen("sqlite:"), ":memory:") != 0;
    return is_file ? relocate(reader, address, strlen("sqlite:")) : address;
}

static enum filling filling_of(enum option option)
{
    switch (option % OPTION_OF_TABLE) {
    case OPTION_WHERE:
        return FILL_FILTER;
    case OPTION_DEFAULT:
        return FILL_MISS_VALUE;
    case OPTION_COLUMNS:
    case OPTION_LAYOUT:
        return FILL_NAMES;
    case OPTION_NULL:
        return FILL_PLAIN;
    default:
        return option_definition(option)->kind == KIND_REPEATABLE ? FILL_NAMES : FILL_PLAIN;
    }
}

static bool is_path(const struct yaml_node *mapping, enum option option, struct text text)
{
    if (option == OPTION_TABLE)
        return !yaml_find(mapping, "db") && !text_starts_with(text, TEXT("store:")) &&
               !text_starts_with(text, TEXT(INLINE_PREFIX));
    const char *value = option_definition(option)->value;
    return value && (strcmp(value, "FILE") == 0 || strcmp(value, "PATH") == 0 || strcmp(value, "DIR") == 0);
}

static bool read_sql(struct job_reader *reader, const struct yaml_node *node, struct options *options)
{
    if (!node->is_folded || !strstr(node->text, "--"))
        return parameters_bind(&reader->parameters, node->text, options, reader->error);
    fail_usage(reader->error, "YAML joins these lines, so a -- comment would take in the SQL after it");
    return error_hint(reader->error, "write | after the key, which keeps the lines apart");
}

static const char *read_value(struct job_reader *reader, const struct yaml_node *mapping,
                              const struct yaml_node *node, enum option option, struct options *options)
{
    struct phrase what = quoted(text_of(option_name(option).text + strlen("--")));
    if (option == OPTION_DB)
        return read_address(reader, node);
    if (option >= OPTION_QUERY && option <= OPTION_EXPORT_SQL) {
        bool ok = node_expect(reader, node, NODE_TEXT, what.text) &&
                  (read_sql(reader, node, options) || reader_blame(reader, node));
        return ok ? node->text : NULL;
    }
    const char *text = node_text(reader, node, filling_of(option), what.text);
    if (!text || !is_path(mapping, option, text_of(text)))
        return text;
    return check_path(reader, node, text) ? relocate(reader, text, 0) : NULL;
}

static bool set_switch(struct options *options, enum option option, const char *text, struct error *error)
{
    if (strcasecmp(text, "true") == 0)
        return options_set(options, option, NULL, error);
    return strcasecmp(text, "false") == 0 || fail_usage(error, "%s takes true or false, not %s",
                                                        option_name(option).text, quoted(text_of(text)).text);
}

/* A list is a repeatable option's values, or the items of one that is itself a list. */
static bool set_list(struct job_reader *reader, const struct yaml_node *mapping, const struct yaml_node *list,
                     enum option option, struct options *options)
{
    bool repeats = option_definition(option)->kind == KIND_REPEATABLE, ok = true;
    struct buffer joined = {0};
    for (size_t i = 0; ok && i < list->count; i++) {
        const char *text = read_value(reader, mapping, list->items[i], option, options);
        ok = text && ((repeats ? options_set(options, option, text, reader->error)
                               : buffer_print(&joined, reader->error, "%s%s", i ? "," : "", text)) ||
                      reader_blame(reader, list->items[i]));
    }
    if (ok && (!repeats || (option == OPTION_ADD && !list->count)))
        ok = options_set(options, option, buffer_text(&joined).data, reader->error) ||
             reader_blame(reader, list);
    buffer_release(&joined);
    return ok;
}

static bool set_option(struct job_reader *reader, const struct yaml_node *mapping,
                       const struct yaml_node *node, enum option option, struct options *options)
{
    enum option_kind kind = option_definition(option)->kind;
    if (node->kind == NODE_LIST && (kind == KIND_REPEATABLE || filling_of(option) == FILL_NAMES))
        return set_list(reader, mapping, node, option, options);
    const char *text = read_value(reader, mapping, node, option, options);
    if (!text)
        return false;
    /* The command line's -q and --trace each beat both. */
    bool is_trace = option == OPTION_TRACE || option == OPTION_QUIET;
    if (options_given(reader->given, option) || (is_trace && (options_given(reader->given, OPTION_TRACE) ||
                                                              options_given(reader->given, OPTION_QUIET))))
        return true;
    return (kind == KIND_SWITCH ? set_switch : options_set)(options, option, text, reader->error) ||
           reader_blame(reader, node);
}

bool node_options(struct job_reader *reader, const struct yaml_node *mapping, enum scope scope,
                  struct options *options)
{
    bool ok = node_expect(reader, mapping, NODE_MAPPING, scope_definition(scope)->title);
    for (size_t i = 0; ok && i < mapping->count; i += 2) {
        const struct yaml_node *key = mapping->items[i];
        enum option option;
        if (scope_has_key(scope, key->text) ||
            (scope == SCOPE_JOB && text_starts_with(text_of(key->text), TEXT(OWN_KEY_PREFIX))))
            continue;
        if (option_find(text_of(key->text), &option) && scope_takes(scope, option))
            ok = set_option(reader, mapping, mapping->items[i + 1], option, options);
        else
            ok = scope_refuse(scope, key->text, reader->error) || reader_blame(reader, key);
    }
    return ok;
}
