/* From DD:NAME, TABLE:name, store:name or a path to what it stands for. */
#include "base/nearest.h"
#include "format/lines.h"
#include "rules/file.h"
#include "rules/machine.h"

#include <limits.h>
#include <stdlib.h>

static bool take_prefix(struct text *name, const char *prefix)
{
    size_t length = strlen(prefix);
    bool found = name->length >= length && text_is_word((struct text){name->data, length}, prefix);
    *name = text_after(*name, found ? length : 0);
    return found;
}

static bool find_binding(struct program *program, struct text name, struct rules_binding *binding,
                         struct error *error)
{
    const struct rules_host *host = &program->host;
    struct nearest nearest = {.wanted = name};
    for (size_t i = 0; i < host->binding_count; i++) {
        nearest_offer(&nearest, text_of(host->bindings[i].name));
        if (text_equal(text_of(host->bindings[i].name), name))
            *binding = host->bindings[i];
    }
    for (const struct setting *at = NULL; (at = options_next(host->options, OPTION_DD, at));) {
        struct text given = {at->text, strcspn(at->text, "=")};
        nearest_offer(&nearest, given);
        if (text_equal(given, name) && at->text[given.length])
            binding->path = at->text + given.length + 1;
    }
    const char *variable = arena_print(&program->arena, error, "DD_%.*s", (int)name.length, name.data);
    if (!variable)
        return false;
    if ((binding->path || (binding->path = getenv(variable))) && *binding->path)
        return true;
    binding->path = NULL;
    fail_usage(error, "no file is bound to the DD name %s", quoted(name).text);
    nearest_hint(&nearest, error);
    return error_hint_further(error, "bind one with --dd NAME=PATH, the variable DD_NAME, or a job's dd");
}

static bool find_table(const struct rules_host *host, struct text name, struct origin *origin,
                       struct error *error)
{
    struct nearest nearest = {.wanted = name};
    for (const struct rules_table *table = host->tables; table < host->tables + host->table_count; table++) {
        nearest_offer(&nearest, text_of(table->name));
        if (!text_equal(text_of(table->name), name))
            continue;
        struct text text = table->text;
        while (text.length && text.data[0] == '\n')
            text = text_after(text, 1);
        const char *header_end = memchr(text.data, '\n', text.length);
        origin->lines = text_after(text, header_end ? (size_t)(header_end + 1 - text.data) : text.length);
        return true;
    }
    origin->binding.path = NULL;
    fail_usage(error, "no inline table is named %s", quoted(name).text);
    nearest_hint(&nearest, error);
    return error_hint_further(error, "TABLE: names one of a job's tables, under `keyway run`");
}

static bool find_origin(struct program *program, struct text name, struct origin *origin, struct error *error)
{
    if (take_prefix(&name, "DD:"))
        return find_binding(program, name, &origin->binding, error);
    if (!(origin->binding.path = arena_copy(&program->arena, name, error)))
        return false;
    if (text_starts_with(name, TEXT("store:"))) {
        origin->kind = ORIGIN_STORE;
        return true;
    }
    if (take_prefix(&name, "TABLE:")) {
        origin->kind = ORIGIN_TABLE;
        return find_table(&program->host, name, origin, error);
    }
    if (name.length > 2 && (name.data[0] == '\'' || name.data[0] == '"') &&
        name.data[name.length - 1] == name.data[0])
        name = (struct text){name.data + 1, name.length - 2};
    const char *folder = name.data[0] == '/' ? NULL : program->host.folder;
    bool has_folder = folder && *folder;
    return (origin->binding.path = arena_print(&program->arena, error, "%s%s%.*s", has_folder ? folder : "",
                                               has_folder ? "/" : "", (int)name.length, name.data)) != NULL;
}

static bool same_setting(const char *a, const char *b)
{
    return a && b ? strcmp(a, b) == 0 : a == b;
}

bool file_find(struct program *program, struct text name, uint32_t place, uint32_t *number,
               struct error *error)
{
    struct origin origin = {ORIGIN_FILE};
    if (!find_origin(program, name, &origin, error)) {
        if (!program->is_lenient || error->kind != ERROR_USAGE)
            return false;
        *error = (struct error){0};
    }
    char real[PATH_MAX];
    const char *path = origin.binding.path;
    const char *identity = arena_copy(
        &program->arena,
        !path ? name : text_of(origin.kind == ORIGIN_FILE && realpath(path, real) ? real : path), error);
    if (!identity)
        return false;
    for (*number = 0; *number < program_file_count(program); ++*number) {
        const struct file *known = program_file(program, *number);
        if (strcmp(known->identity, identity) == 0 &&
            same_setting(known->origin.binding.key, origin.binding.key) &&
            same_setting(known->origin.binding.encoding, origin.binding.encoding) &&
            same_setting(known->origin.binding.record_length, origin.binding.record_length))
            return true;
    }
    struct file *file = arena_take(&program->arena, sizeof *file, error);
    if (!file)
        return false;
    *file = (struct file){origin, identity, .place = place};
    if (!program_page(program, origin.binding.encoding, &file->page, error))
        return false;
    file->manner.blank = page_blank(program, file->page);
    file->manner.is_ebcdic = file->page >= PAGE_CODED && page_coding(program, file->page)->ebcdic;
    return buffer_append(&program->files, &file, sizeof(struct file *), error);
}

static bool read_bound_key(const char *key, struct key_place *place, struct error *error)
{
    if (!key) {
        fail_usage(error, "nothing says where the key is in this file");
        return error_hint(error, "give LOOKUPV its start and length, or the job's dd a key such as 1-10");
    }
    char *end;
    unsigned long first = strtoul(key, &end, 10), last = *end == '-' ? strtoul(end + 1, &end, 10) : first;
    if (*end || !first || last < first || last > RECORD_LIMIT) {
        fail_usage(error, "the key %s of this file's binding is not a range of positions",
                   quoted(text_of(key)).text);
        return error_hint(error, "write its first and last byte, as in 1-10");
    }
    place->start = (uint32_t)first;
    place->length = (uint32_t)(last - first + 1);
    return true;
}

static bool encode_delimiter(struct program *program, const struct file *file, struct key_place *place,
                             struct error *error)
{
    enum { ROOM = 16 };
    if (file->page < PAGE_CODED || !place->delimiter.length || place->delimiter_is_binary)
        return true;
    struct text given = place->delimiter;
    char *room = arena_take(&program->arena, ROOM, error);
    place->delimiter.data = room;
    return room && code_page_encode(page_coding(program, file->page), given, room, ROOM,
                                    &place->delimiter.length, error);
}

bool file_set_key(struct program *program, struct file *file, struct key_place place, bool *agrees,
                  struct error *error)
{
    struct key_place *own = &file->manner.place;
    const char *bound = file->origin.binding.key;
    *agrees = true;
    if (!place.start && !bound && (own->start || !file->origin.binding.path))
        return true;
    if ((!place.start && !read_bound_key(bound, &place, error)) ||
        !encode_delimiter(program, file, &place, error))
        return false;
    if (!own->start)
        *own = place;
    *agrees = own->start == place.start && own->length == place.length &&
              text_equal(own->delimiter, place.delimiter);
    if (*agrees || program->is_lenient)
        return true;
    fail(error, "this file is searched by a key in another place at %s",
         script_locate(&program->script, file->place).text);
    return error_hint(error,
                      "a file has one key, so search a copy of it; with --lenient this call gives %%%%RC 4");
}

bool insert_find(struct program *program, struct text name, uint32_t place, uint32_t *number,
                 struct error *error)
{
    struct rules_binding binding = {0};
    take_prefix(&name, "DD:");
    if (!find_binding(program, name, &binding, error) || !binding.path)
        return false;
    for (*number = 0; *number < BUFFER_COUNT(&program->inserts, struct insert); ++*number) {
        if (strcmp(BUFFER_ITEMS(&program->inserts, struct insert)[*number].path, binding.path) == 0)
            return true;
    }
    if (binding.record_length && strcmp(binding.record_length, "lines") != 0)
        return fail_usage(error, "%s is bound with a record-length, and only lines can follow a record",
                          quoted(name).text);
    struct insert *insert = buffer_extend(&program->inserts, sizeof *insert, error);
    if (!insert)
        return false;
    *insert = (struct insert){binding.path, .place = place};
    return lines_read_whole(binding.path, binding.encoding, RECORD_LIMIT, &insert->lines, error);
}
