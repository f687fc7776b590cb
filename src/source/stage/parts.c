#include "source/stage/parts.h"

#include "format/chain.h"
#include "io/input.h"
#include "io/path.h"

#include <fnmatch.h>
#include <stdlib.h>

enum { LARGEST_PACKED_NOTHING = 512 };

/* Known names only: passing over all that start with `_` could lose rows in silence. */
static bool is_marker(const char *path)
{
    static const char *const markers[] = {"_SUCCESS", "_started_*", "_committed_*", ".*.crc", "manifest"};
    for (size_t i = 0; i < COUNT_OF(markers); i++) {
        if (fnmatch(markers[i], path_last_name(path), 0) == 0)
            return true;
    }
    return false;
}

static bool test_emptiness(struct stage_folder *folder, struct stage_file file, bool *empty,
                           struct error *error)
{
    *empty = !file.size;
    if (*empty || file.size > LARGEST_PACKED_NOTHING || path_compression(file.path) == COMPRESSION_NONE)
        return true;
    struct input_request request = {.path = stage_folder_fetch(folder, file.path, error), .name = file.path};
    struct input *input = request.path ? input_open(&request, error) : NULL;
    char byte;
    size_t got = 0;
    bool ok = input && (input_read(input, &byte, 1, &got, error) || error_place(error, "%s", file.path));
    input_close(input);
    *empty = !got;
    return ok;
}

static int compare_naturally(const void *a, const void *b)
{
    return strverscmp(*(const char *const *)a, *(const char *const *)b);
}

bool stage_parts_find(struct stage_parts *parts, struct stage_folder *folder, struct error *error)
{
    struct buffer files = {0};
    bool ok = stage_folder_list(folder, &files, error), any = false;
    for (size_t i = 0; ok && i < BUFFER_COUNT(&files, struct stage_file); i++) {
        struct stage_file file = BUFFER_ITEMS(&files, struct stage_file)[i];
        if (is_marker(file.path))
            continue;
        bool empty;
        any = true;
        ok = test_emptiness(folder, file, &empty, error) &&
             (empty || buffer_append(&parts->paths, &file.path, sizeof file.path, error));
    }
    buffer_release(&files);
    if (!ok)
        return false;
    if (parts->paths.length) {
        qsort(parts->paths.data, BUFFER_COUNT(&parts->paths, const char *), sizeof(const char *),
              compare_naturally);
        return true;
    }
    fail(error, "--export-sql wrote %s in %s", any ? "only empty files" : "no file", folder->path.data);
    return error_hint(error,
                      any ? "have it write a header, so that a table without rows can be told from a fault"
                          : "it must write inside ${stage}, as in '${stage}/part.csv', and the database "
                            "must see the same folder as keyway");
}

static bool add_new_keys(struct schema *keys, const struct schema *found, struct error *error)
{
    for (size_t i = 0; i < found->count; i++) {
        struct text name = found->columns[i].name;
        size_t at[2], count;
        if (!schema_search(keys, name, at, &count, error))
            return false;
        bool known = count && text_equal(keys->columns[at[0]].name, name);
        if (!known && !schema_add(keys, (struct column){.name = name}, error))
            return false;
    }
    return true;
}

/*
 * Exports leave null members out, so the first JSON part may lack keys that later ones have. This reads every
 * part for its keys, and asks for them all as optional columns.
 */
static bool widen_request(struct stage_parts *parts, struct error *error)
{
    struct reader_request *request = &parts->request, survey = *request;
    survey.named_count = 0;
    survey.every_column = true;
    for (size_t i = 0; i < BUFFER_COUNT(&parts->paths, const char *); i++) {
        struct reader *reader = reader_open(BUFFER_ITEMS(&parts->paths, const char *)[i], &survey, error);
        bool ok = reader && add_new_keys(&parts->keys, &reader->stream.schema, error);
        stream_close(reader ? &reader->stream : NULL);
        if (!ok)
            return false;
    }
    struct text *names =
        arena_array(&parts->arena, parts->keys.count + request->named_count, sizeof *names, error);
    if (!names)
        return false;
    for (size_t i = 0; i < parts->keys.count; i++)
        names[i] = parts->keys.columns[i].name;
    struct text *unseen = names + parts->keys.count;
    size_t unseen_count = 0;
    for (size_t i = 0, at[2], count; i < request->named_count; i++) {
        if (!schema_search(&parts->keys, request->named[i], at, &count, error))
            return false;
        if (!count)
            unseen[unseen_count++] = request->named[i];
    }
    request->optional = names;
    request->optional_count = parts->keys.count;
    request->named = unseen;
    request->named_count = unseen_count;
    return true;
}

static struct reader *open_first(struct stage_parts *parts, const char *path, size_t count,
                                 struct error *error)
{
    const struct reader_request *request = &parts->request;
    bool stated;
    enum format_name format = format_for_input(request->options, request->side, path, &stated);
    if (count == 1 || !format_stays(format, FORMAT_JSON))
        return reader_open(path, request, error);
    struct error told_again;
    struct reader *reader = request->every_column ? NULL : reader_open(path, request, &told_again);
    return reader || !widen_request(parts, error) ? reader : reader_open(path, request, error);
}

struct stream *stage_parts_open(struct stage_parts *parts, struct stage_folder *folder,
                                const struct reader_request *request, struct error *error)
{
    const char *const *paths = BUFFER_ITEMS(&parts->paths, const char *);
    size_t count = BUFFER_COUNT(&parts->paths, const char *);
    parts->request = *request;
    parts->request.fetch = stage_folder_fetch;
    parts->request.fetch_context = folder;
    struct reader *first = open_first(parts, paths[0], count, error);
    if (!first)
        return NULL;
    struct stream *stream =
        count == 1 ? &first->stream : chain_open(first, paths, count, &parts->request, error);
    if (stream)
        stream->unordered = true;
    if (stream && count > 1)
        stream->name = STAGED_NAME;
    return stream;
}

void stage_parts_release(struct stage_parts *parts)
{
    buffer_release(&parts->paths);
    schema_release(&parts->keys);
    arena_release(&parts->arena);
}
