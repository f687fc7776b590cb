/* Whether a run uses an index, builds one or does without. */
#include "job/cache/state.h"

#include "options/amount.h"

#include <stdarg.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

void cache_trace(const struct disk_cache *cache, const char *format, ...)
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

uint64_t cache_now(void)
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

bool cache_take_stamp(struct source *source, struct buffer *stamp, struct error *error)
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
    *cache = (struct disk_cache){
        source,     plan,      .began = cache_now(), .folder = cache_folder_open(false, &unreported),
        .part = -1, .file = -1};
    if (read_max_age(cache, error) && cache_budget(&cache->budget, error) &&
        cache_key_stem(source, plan, &cache->stem, error) && cache_take_stamp(source, &cache->stamp, error))
        return cache;
    cache_close(cache);
    return NULL;
}

void cache_close(struct disk_cache *cache)
{
    if (!cache)
        return;
    cache_put_down(cache);
    if (cache->folder >= 0)
        close(cache->folder);
    image_release(&cache->image);
    buffer_release(&cache->stamp);
    memory_free(cache);
}

static bool take_turn(struct disk_cache *cache, struct error *error)
{
    if (cache->folder < 0 && (cache->folder = cache_folder_open(true, error)) < 0)
        return false;
    return (cache->part = cache_part_claim(cache->folder, &cache->name, error)) >= 0;
}

bool cache_forgive(const struct disk_cache *cache, const struct error *error)
{
    if (cache->source->kind == SOURCE_STORED)
        cache_trace(cache, "not kept: %s", error->message);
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
    if (cache_use_index(cache, lookup, request, callers, held, &why))
        return FETCH_LOADED;
    if (!may_build)
        return FETCH_WITHOUT;
    if (!take_turn(cache, error))
        return cache_forgive(cache, error) ? FETCH_WITHOUT : FETCH_FAILED;

    /* Someone else may have built it meanwhile. A file that is held open has links until it is replaced. */
    struct stat tried;
    if (cache->file < 0 || fstat(cache->file, &tried) || !tried.st_nlink) {
        cache_put_down(cache);
        if (cache_use_index(cache, lookup, request, callers, held, &why)) {
            cache_part_abandon(cache->folder, &cache->name, cache->part);
            return FETCH_LOADED;
        }
    }
    cache_put_down(cache);
    cache_trace(cache, "building, since %s", why.message);
    return FETCH_BUILD;
}
