#include "job/cache.h"

#include "lookup/overlay.h"
#include "options/amount.h"
#include "source/stored.h"

#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

/* Checking what one record touches costs about as much as checking so many bytes in a row. */
enum { BYTES_PER_RECORD = 4096 };

struct disk_cache {
    struct source *source;
    const struct plan *plan;
    struct cache_name stem, name;
    struct buffer stamp;
    uint64_t began, max_age; /* in milliseconds */
    uint64_t budget;
    int folder, part; /* or -1 */

    /* The file that was last looked at. */
    int file; /* or -1 */
    struct cache_name file_name;
    struct image image;
    struct cache_note note;
};

PRINTF_LIKE(2) static void trace(const struct disk_cache *cache, const char *format, ...)
{
    const struct observer *observer = cache->source->observer;
    if (!observer)
        return;
    char line[1280] = "cache: ";
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line + strlen(line), sizeof line - strlen(line), format, arguments);
    va_end(arguments);
    observer->trace(observer->context, line);
}

static uint64_t calendar_milliseconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    return (uint64_t)now.tv_sec * 1000 + (uint64_t)now.tv_nsec / 1000000;
}

bool cache_is_wanted(const struct source *source)
{
    enum cache usual = source->kind == SOURCE_STORED ? CACHE_DISK : CACHE_PRELOAD;
    return options_number(source->options, OPTION_CACHE, usual) == CACHE_DISK &&
           !options_given(source->options, OPTION_DYNAMIC);
}

static bool take_stamp(struct source *source, struct buffer *stamp, struct error *error)
{
    return !source->operations->stamp || source->operations->stamp(source, stamp, error);
}

static bool read_max_age(struct disk_cache *cache, struct error *error)
{
    const char *text = options_text(cache->plan->options, OPTION_MAX_AGE);
    cache->max_age = UINT64_MAX;
    if (text)
        return amount_read_time(text, "--max-age", &cache->max_age, error);
    if (cache->source->operations->stamp)
        return true;
    fail_usage(error, "--cache disk needs --max-age, since nothing tells when %s has changed",
               options_given(cache->source->options, OPTION_DB) ? "a database's table" : "the file at a URL");
    return error_hint(error, "say how old the rows may be, as in --max-age 15m");
}

struct disk_cache *cache_open(struct source *source, const struct plan *plan, struct error *error)
{
    struct disk_cache *cache = memory_allocate(1, sizeof *cache, error);
    if (!cache)
        return NULL;
    struct error unreported; /* until the folder has to be written */
    *cache = (struct disk_cache){source,
                                 plan,
                                 .began = calendar_milliseconds(),
                                 .folder = cache_folder_open(false, &unreported),
                                 .part = -1,
                                 .file = -1};
    if (read_max_age(cache, error) && cache_budget(&cache->budget, error) &&
        cache_key_stem(source, plan, &cache->stem, error) && take_stamp(source, &cache->stamp, error))
        return cache;
    cache_close(cache);
    return NULL;
}

static void put_down(struct disk_cache *cache)
{
    if (cache->file >= 0)
        close(cache->file);
    cache->file = -1;
}

void cache_close(struct disk_cache *cache)
{
    if (!cache)
        return;
    put_down(cache);
    if (cache->folder >= 0)
        close(cache->folder);
    image_release(&cache->image);
    buffer_release(&cache->stamp);
    memory_free(cache);
}

/* Reads the head of an index that is young enough. From here to cache_fetch, `why` is only for the trace. */
static bool pick_up(struct disk_cache *cache, const struct cache_name *name, struct error *why)
{
    if (cache->file >= 0 && strcmp(cache->file_name.text, name->text) == 0)
        return true;
    put_down(cache);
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
        else if (ages && calendar_milliseconds() - cache->note.began >= cache->max_age)
            ok = fail(why, "the index is older than --max-age");
    }
    if (!ok)
        put_down(cache);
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
    struct table_change change = {changes.removed, changes.removed_count, changes.added};
    bool ok = overlay_build(lookup, &cache->image, &change, why) || error_place(why, "no overlay");
    stream_close(changes.added);
    if (ok)
        trace(cache, "an overlay removes %s and adds %s of the rows", counted(changes.removed_count).text,
              counted(changes.added_count).text);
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

/* Without callers every row may be walked over, which an overlay does not allow. */
static bool use_index(struct disk_cache *cache, struct lookup *lookup, const struct load_request *request,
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
    trace(cache, "using %s, and checked %s", cache->name.text,
          cache->image.seal.whole ? "all of it" : "what the keys touch");
    return true;
}

static bool take_turn(struct disk_cache *cache, struct error *error)
{
    if (cache->folder < 0 && (cache->folder = cache_folder_open(true, error)) < 0)
        return false;
    return (cache->part = cache_part_claim(cache->folder, &cache->name, error)) >= 0;
}

/* Nobody asked for a stored table's index, so the lookup does without. */
static bool forgive(const struct disk_cache *cache, const struct error *error)
{
    if (cache->source->kind == SOURCE_STORED)
        trace(cache, "not kept: %s", error->message);
    return cache->source->kind == SOURCE_STORED;
}

enum fetch cache_fetch(struct disk_cache *cache, struct lookup *lookup, const struct load_request *request,
                       const struct callers *callers, bool may_build, struct error *error)
{
    /* The input is read before the turn is taken, in case whoever writes it needs this index too. */
    bool held = false;
    if (callers && image_checks_by_key(lookup) && !callers_hold(callers, &held, error))
        return FETCH_FAILED;
    cache->name = cache_key_name(&cache->stem, cache_key_variant(cache->plan, request->wishes));
    struct error why;
    if (use_index(cache, lookup, request, callers, held, &why))
        return FETCH_LOADED;
    if (!may_build)
        return FETCH_WITHOUT;
    if (!take_turn(cache, error))
        return forgive(cache, error) ? FETCH_WITHOUT : FETCH_FAILED;

    /* Someone else may have built it meanwhile. A file that is held open has links until it is replaced. */
    struct stat tried;
    if (cache->file < 0 || fstat(cache->file, &tried) || !tried.st_nlink) {
        put_down(cache);
        if (use_index(cache, lookup, request, callers, held, &why)) {
            cache_part_abandon(cache->folder, &cache->name, cache->part);
            return FETCH_LOADED;
        }
    }
    put_down(cache);
    trace(cache, "building, since %s", why.message);
    return FETCH_BUILD;
}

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
        /* A URL as given may hold a secret. */
        .given = text_of(cache->source->kind == SOURCE_FILE || cache->source->kind == SOURCE_STORED
                             ? cache->source->name
                             : ""),
        .unit = text_of(stream->unit ? stream->unit : ""),
        .shape = buffer_text(&shape),
        .rows = lookup->rows_kept,
        .began = cache->began,
    };
    ok = ok && cache_note_write(&note, &bytes, error) &&
         image_write(lookup, buffer_text(&bytes), cache->part, threads, error);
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
        take_stamp(cache->source, &stamp, &why) &&
        (text_equal(buffer_text(&stamp), buffer_text(&cache->stamp)) ||
         fail(&why, "the table is changing, or has only just changed")) &&
        (lookup->table.region.used <= cache->budget || fail(&why, "it is bigger than KEYWAY_CACHE_SIZE"));
    buffer_release(&stamp);
    if (!worth)
        trace(cache, "not kept: %s", why.message);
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
        return !keeps || forgive(cache, error);
    }
    if (!cache_part_publish(cache->folder, &cache->name, cache->part, error) ||
        !cache_folder_trim(cache->folder, cache->budget, error))
        return forgive(cache, error);
    trace(cache, "kept as %s", cache->name.text);
    return true;
}
