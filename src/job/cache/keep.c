/* Saving a loaded lookup as an index. */
#include "job/cache/state.h"

#include <unistd.h>

static bool describe_conditions(const struct plan *plan, struct buffer *out, struct error *error)
{
    for (const struct condition *at = plan->conditions; at < plan->conditions + plan->condition_count; at++) {
        if (!buffer_print(out, error, "%s%s ", out->length ? " " : "",
                          option_name(syntax_option_of(at->relation)).text) ||
            !syntax_write_condition(out, at, error))
            return false;
    }
    return true;
}

static bool write_index(struct disk_cache *cache, struct lookup *lookup, unsigned threads,
                        struct error *error)
{
    const struct stream *stream = lookup->source;
    struct buffer conditions = {0}, shape = {0}, bytes = {0};
    bool ok = describe_conditions(cache->plan, &conditions, error) && cache_shape_put(stream, &shape, error);
    struct cache_note note = {
        .table = text_of(stream->name),
        .conditions = buffer_text(&conditions),
        .file_name = text_of(cache->name.text),
        .stamp = buffer_text(&cache->stamp),
        /* Only a path can be spelt in several ways, and a URL as given may hold a secret. */
        .given = text_of(cache->source->kind == SOURCE_FILE ? cache->source->name : ""),
        .unit = text_of(stream->unit ? stream->unit : ""),
        .shape = buffer_text(&shape),
        .rows = lookup->rows_kept,
        .began = cache->began,
    };
    ok = ok && cache_note_write(&note, &bytes, error) &&
         (image_write(lookup, buffer_text(&bytes), cache->part, threads, error) ||
          error_hint(error, "`keyway cache clear` makes room, XDG_CACHE_HOME names another folder, and "
                            "--cache preload needs none"));
    buffer_release(&conditions);
    buffer_release(&shape);
    buffer_release(&bytes);
    return ok;
}

static bool is_worth_keeping(const struct disk_cache *cache, const struct lookup *lookup)
{
    struct buffer stamp = {0};
    struct error why;
    bool worth =
        cache_take_stamp(cache->source, &stamp, &why) &&
        (text_equal(buffer_text(&stamp), buffer_text(&cache->stamp)) ||
         fail(&why, "the table is changing, or has only just changed")) &&
        (lookup->table.region.used <= cache->budget || fail(&why, "it is bigger than KEYWAY_CACHE_SIZE"));
    buffer_release(&stamp);
    if (!worth)
        cache_trace(cache, "not kept: %s", why.message);
    return worth;
}

bool cache_keep(struct disk_cache *cache, struct lookup *lookup, unsigned threads, struct error *error)
{
    /* Whatever has this name is out of date, or damaged. */
    if (lookup)
        unlinkat(cache->folder, cache->name.text, 0);
    bool keeps = lookup && is_worth_keeping(cache, lookup);
    if (!keeps || !write_index(cache, lookup, threads, error)) {
        cache_part_abandon(cache->folder, &cache->name, cache->part);
        return !keeps || cache_forgive(cache, error);
    }
    if (!cache_part_publish(cache->folder, &cache->name, cache->part, error) ||
        !cache_folder_trim(cache->folder, cache->budget, error))
        return cache_forgive(cache, error);
    cache_trace(cache, "kept as %s", cache->name.text);
    return true;
}
