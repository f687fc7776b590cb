#include "job/reference.h"

#include "base/nearest.h"
#include "db/db.h"
#include "job/cache/cache.h"
#include "job/cache/key.h"
#include "job/resident.h"
#include "lookup/image.h"
#include "source/stored.h"

#include <stdio.h>

enum { ROWS_WORTH_THREADS = 16 << 10 };

static bool open_stream(struct reference *reference, const struct plan *plan, struct error *error)
{
    reference->request = (struct reader_request){
        .options = plan->options,
        .side = SIDE_TABLE,
        .named = plan->named[SIDE_TABLE].items,
        .named_count = plan->named[SIDE_TABLE].count,
        .every_column = plan->adds_all || plan_is_dynamic(plan),
    };
    return (reference->stream =
                reference->source->operations->open(reference->source, &reference->request, error)) != NULL;
}

struct source *job_table_source(const struct job *job, const struct options *options, struct error *error)
{
    const char *name = options_text(options, OPTION_TABLE);
    if (job->table)
        return supplied_source_create(options, SIDE_TABLE, job->table, error);
    if (!(job->step_count || job->table_count) || !name || options_given(options, OPTION_DB) ||
        !text_starts_with(text_of(name), TEXT(INLINE_PREFIX)))
        return source_create(options, SIDE_TABLE, name, job->observer, error);
    struct nearest nearest = {.wanted = text_of(name + strlen(INLINE_PREFIX))};
    for (const struct rules_table *table = job->tables; table < job->tables + job->table_count; table++) {
        if (text_equal(nearest.wanted, text_of(table->name)))
            return inline_source_create(options, table->text, error);
        nearest_offer(&nearest, text_of(table->name));
    }
    fail_usage(error, "the job has no table %s", quoted(nearest.wanted).text);
    nearest_hint(&nearest, error);
    return NULL;
}

bool reference_open(struct reference *reference, const struct job *job, const struct plan *plan,
                    unsigned threads, struct error *error)
{
    *reference = (struct reference){.job = job};
    if (job->resident && job->outputs && !outputs_note_same(job->outputs, job->resident->job.outputs, error))
        return false;
    /* Rows that are fetched as they are asked for are one run's own. */
    if (job->resident && !job->resident->reference.demand) {
        reference->lender = job->resident;
        return (reference->lookup = lookup_create(plan, job->resident->reference.lookup->source, error));
    }
    struct source *source = job_table_source(job, plan->options, error);
    return source && reference_adopt(reference, job, plan, source, threads, error);
}

bool reference_adopt(struct reference *reference, const struct job *job, const struct plan *plan,
                     struct source *source, unsigned threads, struct error *error)
{
    const struct options *options = plan->options;
    *reference = (struct reference){.job = job, .threads = threads, .source = source};
    source->dry_run = job->dry_run;
    if (demand_is_wanted(options) && !demand_check_source(source, error))
        return false;
    const bool ok = !options_given(options, OPTION_WRITE_BACK) || !job->outputs ||
                    (reference->write_back = write_back_create(source, error));
    /* What cannot be reached may be made by SQL that a check does not run. */
    if (job->is_blind)
        return (ok && source_note_files(source, job->outputs, error)) ||
               (error->kind != ERROR_USAGE && error->cause != CAUSE_MEMORY);
    if (!ok)
        return false;
    if (cache_is_wanted(source) && (!(reference->cache = cache_open(source, plan, error)) ||
                                    !cache_find_stand_in(reference->cache, &reference->stand_in, error)))
        return false;
    return (reference->stand_in || open_stream(reference, plan, error)) &&
           (!job->outputs || source_note_files(source, job->outputs, error)) &&
           (reference->lookup =
                lookup_create(plan, reference->stand_in ? reference->stand_in : reference->stream, error)) &&
           (!demand_is_wanted(options) ||
            (reference->demand = demand_create(reference->lookup, source, &reference->request, error)));
}

bool reference_share(struct reference *reference, const struct job *job, const struct plan *plan,
                     struct shared_table *shared, unsigned threads, struct error *error)
{
    *reference = (struct reference){.job = job, .threads = threads, .shared = shared};
    return shared_open(shared, job, error) &&
           (reference->lookup = lookup_create(plan, shared->stream, error)) &&
           buffer_append(&shared->lookups, &reference->lookup, sizeof(struct lookup *), error);
}

/* The plan was bound to the stand-in's columns, so the source must still have those. */
static bool replace_stand_in(struct reference *reference, struct error *error)
{
    struct buffer before = {0}, now = {0};
    bool ok = open_stream(reference, reference->lookup->plan, error) &&
              cache_shape_put(reference->stand_in, &before, error) &&
              cache_shape_put(reference->stream, &now, error);
    if (ok && !text_equal(buffer_text(&before), buffer_text(&now))) {
        fail(error, "%s no longer has the columns that its index was built from", reference->stream->name);
        ok = error_hint(error, "run this again with --refresh");
    }
    buffer_release(&before);
    buffer_release(&now);
    return ok;
}

/* Tells the request who will ask, if the whole input is small beside the table. */
static bool narrow(const struct reference *reference, const struct callers *callers,
                   struct load_request *request, struct key_filter **filter, struct error *error)
{
    bool whole = false;
    if (callers_are_few(callers, reference->stream) && !lookup_has_date_key(reference->lookup) &&
        !callers_hold(callers, &whole, error))
        return false;
    if (!whole)
        return true;
    request->few = callers;
    /* A record that its key sets aside must first have had its say on the order of a condition's dates. */
    const bool keys_wait = reference->lookup->constraint_count && callers->records->takes_bad_rows;
    return !reference->lookup->keying.count || keys_wait ||
           (request->wanted = *filter = callers_filter(callers, error));
}

static bool load_afresh(struct reference *reference, struct load_request request,
                        const struct callers *callers, struct error *error)
{
    struct key_filter *filter = NULL;
    bool ok = (reference->stream || replace_stand_in(reference, error)) &&
              (!callers || narrow(reference, callers, &request, &filter, error));
    request.source = reference->stream;
    if (ok && request.source->rows && request.source->rows < ROWS_WORTH_THREADS)
        request.threads = 1;
    ok = ok && lookup_load(reference->lookup, &request, error);
    memory_free(filter);
    const struct observer *tracer = reference->source->observer;
    if (ok && tracer && request.budget->spilled) {
        char line[80];
        snprintf(line, sizeof line, "spill: %.1f MB went to disk", (double)request.budget->spilled / 1e6);
        tracer->trace(tracer->context, line);
    }
    return ok;
}

static bool borrow_rows(struct reference *reference, struct lookup_wishes wishes, struct error *error)
{
    const struct lookup *lender = reference->lender->reference.lookup;
    struct buffer has = {0}, needs = {0};
    bool ok =
        cache_key_put_plan(&has, lender->plan, error) &&
        cache_key_put_plan(&needs, reference->lookup->plan, error) &&
        ((text_equal(buffer_text(&has), buffer_text(&needs)) && resident_suits(reference->lender, wishes)) ||
         fail_usage(error, "the lookup was opened with other options, or for another format") ||
         error_hint(error, "open it with this run's options and --to, or give the run the table")) &&
        lookup_borrow(reference->lookup, lender, wishes, error);
    buffer_release(&has);
    buffer_release(&needs);
    return ok;
}

struct load_request reference_load_request(const struct reference *reference, struct lookup_wishes wishes)
{
    const struct job *job = reference->job;
    return (struct load_request){
        .wishes = wishes, .threads = reference->threads, .observer = job->observer, .budget = job->budget};
}

static bool load_rows(struct reference *reference, struct lookup_wishes wishes, const struct callers *callers,
                      struct error *error)
{
    const struct job *job = reference->job;
    struct load_request request = reference_load_request(reference, wishes);
    if (reference->lender)
        return borrow_rows(reference, wishes, error);
    if (reference->shared)
        return copy_load(&reference->shared->copy, reference->lookup, request, error);
    if (reference->demand)
        return demand_load(reference->demand, &request, error);
    enum fetch fetch = reference->cache ? cache_fetch(reference->cache, reference->lookup, &request, callers,
                                                      !job->dry_run, error)
                                        : FETCH_WITHOUT;
    if (fetch == FETCH_WITHOUT)
        return load_afresh(reference, request, callers, error);
    if (fetch != FETCH_BUILD)
        return fetch == FETCH_LOADED;
    request.keeps_roster = reference->source->kind == SOURCE_STORED;
    bool loaded = load_afresh(reference, request, NULL, error);
    return cache_keep(reference->cache, loaded ? reference->lookup : NULL, reference->threads, error) &&
           loaded;
}

bool reference_load(struct reference *reference, struct lookup_wishes wishes, const struct callers *callers,
                    struct error *error)
{
    struct source *source = reference->source;
    bool reads_on = reference->write_back || reference->job->dry_run;
    return load_rows(reference, wishes, callers, error) &&
           (!source || source->kind != SOURCE_STORED || reads_on || stored_end_reading(source, error));
}

struct source *reference_source(const struct reference *reference)
{
    const struct shared_table *shared = reference->shared;
    if (!shared)
        return reference->source;
    return BUFFER_ITEMS(&shared->lookups, struct lookup *)[0] == reference->lookup ? shared->source : NULL;
}

bool reference_finish(struct reference *reference, struct error *error)
{
    struct source *source = reference_source(reference);
    return !source || source_finish(source, error);
}

static void close_husk(struct stream *stream)
{
    memory_free(stream);
}

bool reference_hang_up(struct reference *reference, struct error *error)
{
    static const struct stream_operations operations = {.close = close_husk};
    enum source_kind kind = reference->source->kind;
    struct stream *stream = reference->stream, *husk;
    if (reference->demand) {
        db_keep_columns_only(stream);
        demand_outlast_failures(reference->demand);
    }
    if (reference->demand || kind == SOURCE_INLINE)
        return true;
    if (stream && !reference->stand_in) {
        const char *name = arena_copy(&stream->schema.names, text_of(stream->name), error);
        if (!name || !(husk = memory_allocate(1, sizeof *husk, error)))
            return false;
        /* The lookup points into the schema, so that moves. */
        *husk = *stream;
        husk->operations = &operations;
        husk->name = name;
        stream->schema = (struct schema){0};
        reference->lookup->source = reference->stand_in = husk;
    }
    stream_close(stream);
    cache_close(reference->cache);
    reference->stream = NULL;
    reference->cache = NULL;
    if (kind == SOURCE_STORED)
        stored_hang_up(reference->source);
    if (kind == SOURCE_DATABASE || kind == SOURCE_STAGED) {
        source_close(reference->source);
        reference->source = NULL;
    }
    return true;
}

void reference_release(struct reference *reference)
{
    write_back_close(reference->write_back);
    demand_destroy(reference->demand);
    lookup_destroy(reference->lookup);
    stream_close(reference->stream);
    stream_close(reference->stand_in);
    cache_close(reference->cache);
    source_close(reference->source);
}
