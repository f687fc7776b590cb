/* Finding an index, checking it and loading a lookup from it. `why` is only for the trace. */
#include "job/cache/state.h"

#include "lookup/overlay.h"
#include "source/stored.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

/* Checking what one record touches costs about as much as checking so many bytes in a row. */
enum { BYTES_PER_RECORD = 4096 };

void cache_put_down(struct disk_cache *cache)
{
    if (cache->file >= 0)
        close(cache->file);
    cache->file = -1;
}

/* Reads the head of an index that is young enough. */
static bool pick_up(struct disk_cache *cache, const struct cache_name *name, struct error *why)
{
    if (cache->file >= 0 && strcmp(cache->file_name.text, name->text) == 0)
        return true;
    cache_put_down(cache);
    if (options_given(cache->plan->options, OPTION_REFRESH))
        return fail(why, "--refresh is given");
    if (cache->folder < 0 ||
        (cache->file = openat(cache->folder, name->text, O_RDONLY | O_NOFOLLOW | O_CLOEXEC)) < 0)
        return fail(why, "there is no index yet");
    cache->file_name = *name;
    bool ok = image_read(&cache->image, cache->file, why);
    if (ok) {
        cache->note = cache_note_read(cache->image.note);
        bool ages = cache->max_age != UINT64_MAX;
        if (!text_equal(cache->note.file_name, text_of(name->text)))
            ok = fail(why, "the file holds another index");
        else if (ages && cache_now() - cache->note.began >= cache->max_age)
            ok = fail(why, "the index is older than --max-age");
    }
    if (!ok)
        cache_put_down(cache);
    return ok;
}

static bool is_current(const struct disk_cache *cache)
{
    return text_equal(cache->note.stamp, buffer_text(&cache->stamp));
}

bool cache_find_stand_in(struct disk_cache *cache, struct stream **stream, struct error *error)
{
    unsigned possible = cache_key_variant(cache->plan, (struct lookup_wishes){0, true, true});
    *stream = NULL;
    for (unsigned variant = 0; variant < CACHE_VARIANTS; variant++) {
        struct cache_name name = cache_key_name(&cache->stem, variant);
        struct error why;
        if (!(variant & ~possible) && pick_up(cache, &name, &why) && is_current(cache))
            return (*stream = cache_stand_in(&cache->note, cache->source, error)) != NULL;
    }
    return true;
}

/* `few` are the callers if they are all held, else NULL. */
static bool check_image(struct disk_cache *cache, const struct lookup *lookup, const struct callers *few,
                        unsigned threads, struct error *why)
{
    struct image *image = &cache->image;
    if (!few || few->records->records * BYTES_PER_RECORD > image->region_size)
        return seal_check_all(&image->seal, threads) || fail(why, "the index is damaged");
    for (size_t index = 0;; index++) {
        const struct key *keys;
        size_t count;
        if (!callers_keys(few, index, &keys, &count, why))
            return false;
        if (!keys)
            return true;
        if (!image_check_keys(image, lookup, keys, count))
            return fail(why, "the index is damaged");
    }
}

static bool lay_over(struct disk_cache *cache, struct lookup *lookup, struct error *why)
{
    struct stored_changes changes = {0};
    if (!stored_changes_since(cache->source, cache->note.stamp, overlay_limit(lookup), &changes, why))
        return false;
    if (!changes.reachable)
        return fail(why, "the table has changed too much for an overlay");
    struct overlay_change change = {changes.removed, changes.removed_count, changes.added};
    bool ok = overlay_build(lookup, &cache->image, &change, why) || error_place(why, "no overlay");
    stream_close(changes.added);
    if (ok)
        cache_trace(cache, "an overlay removes %s and adds %s of the rows",
                    counted(changes.removed_count).text, counted(changes.added_count).text);
    return ok;
}

static bool has_shape(const struct disk_cache *cache, const struct stream *stream, struct error *why)
{
    struct buffer shape = {0};
    bool ok = cache_shape_put(stream, &shape, why) &&
              (text_equal(buffer_text(&shape), cache->note.shape) || fail(why, "the columns have changed"));
    buffer_release(&shape);
    return ok;
}

bool cache_use_index(struct disk_cache *cache, struct lookup *lookup, const struct load_request *request,
                     const struct callers *callers, bool held, struct error *why)
{
    if (!pick_up(cache, &cache->name, why) || !has_shape(cache, lookup->source, why))
        return false;
    if (!is_current(cache) && (cache->source->kind != SOURCE_STORED || !callers))
        return fail(why, "the table has changed");
    if (!image_attach(&cache->image, cache->file, lookup, request, why) ||
        !check_image(cache, lookup, held ? callers : NULL, request->threads, why) ||
        (!is_current(cache) && !lay_over(cache, lookup, why))) {
        image_detach(&cache->image, lookup);
        return false;
    }
    futimens(cache->file, NULL);
    cache_trace(cache, "using %s, and checked %s", cache->name.text,
                cache->image.seal.whole ? "all of it" : "what the keys touch");
    return true;
}
