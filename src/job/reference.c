#include "job/reference.h"

/* An input up to this size is read first, so that only the rows it asks for need be kept. */
enum { SMALL_INPUT = 2 << 20 };

bool reference_open(struct reference *reference, const struct job *job, const struct plan *plan,
                    unsigned threads, struct error *error)
{
    const struct options *options = plan->options;
    const char *name = options_text(options, OPTION_TABLE);
    *reference = (struct reference){
        job, threads, source_create(options, SIDE_TABLE, name, job->observer, error), NULL, NULL};
    struct source *source = reference->source;
    struct reader_request request = {
        .options = options,
        .side = SIDE_TABLE,
        .named = plan->named[SIDE_TABLE].items,
        .named_count = plan->named[SIDE_TABLE].count,
        .every_column = plan->adds_all,
    };
    return source && (reference->stream = source->operations->open(source, &request, error)) &&
           (source->kind != SOURCE_FILE || !job->outputs ||
            source_note_file(job->outputs, options, SIDE_TABLE, name, error)) &&
           (reference->lookup = lookup_create(plan, reference->stream, error));
}

/* Fills `filter` with the keys of the whole input, and sets `whole`, unless the input turns out to be big. */
static bool read_all_keys(const struct callers *callers, struct key_filter *filter, bool *whole,
                          struct error *error)
{
    /* The file may be compressed, or the first of several. */
    for (size_t index = 0, held = 0; held <= SMALL_INPUT; index++) {
        struct batch *batch;
        if (!lookahead_batch(callers->records, index, &batch, error))
            return false;
        if (!batch)
            break;
        const struct key *keys = keys_read(&callers->binding->keying, batch);
        if (!keys) {
            *error = *batch->error;
            return false;
        }
        for (size_t i = 0; i < batch->count; i++)
            key_filter_add(filter, keys[i].hash);
        held += MAX(batch->bytes.length, batch->count * sizeof *batch->records);
    }
    *whole = callers->records->whole;
    return true;
}

bool reference_load(struct reference *reference, struct lookup_wishes wishes, const struct callers *callers,
                    struct error *error)
{
    struct load_request request = {reference->stream, wishes, NULL, reference->threads,
                                   reference->job->observer};
    uint64_t size = callers ? callers->records->stream.size : 0;
    struct key_filter *filter = NULL;
    bool ok = true, whole = false;
    if (size && size <= SMALL_INPUT && reference->stream->size >= MAX(4 * size, SMALL_INPUT) &&
        lookup_can_narrow(reference->lookup))
        ok = (filter = memory_allocate(1, sizeof *filter, error)) &&
             read_all_keys(callers, filter, &whole, error);
    request.wanted = whole ? filter : NULL;
    ok = ok && lookup_load(reference->lookup, &request, error);
    memory_free(filter);
    return ok;
}

void reference_release(struct reference *reference)
{
    lookup_destroy(reference->lookup);
    stream_close(reference->stream);
    source_close(reference->source);
}
