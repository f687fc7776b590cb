#include "format/chain.h"

#include "io/path.h"

#include <pthread.h>
#include <unistd.h>

/* Batches point to their own file's reader, so a reader that has ended gives up only its file. */
struct chain {
    struct stream stream;
    const char *const *paths;
    size_t count;
    const struct reader_request *request;
    pthread_mutex_t lock; /* keeps `cancel` from a reader that is being replaced */
    bool cancelled;
    size_t opened;
    struct reader *readers[];
};

static bool open_next(struct chain *chain, struct error *error)
{
    struct reader_request request = *chain->request;
    request.first = chain->readers[0];
    struct reader *next = reader_open(chain->paths[chain->opened], &request, error);
    if (!next)
        return false;
    pthread_mutex_lock(&chain->lock);
    chunker_release(&chain->readers[chain->opened - 1]->chunker);
    chain->readers[chain->opened++] = next;
    bool cancelled = chain->cancelled;
    pthread_mutex_unlock(&chain->lock);
    if (cancelled)
        return fail(error, "cancelled");
    return reader_check_alike(chain->readers[0], next, error) ||
           (request.fetch && error_hint(error, "all that --export-sql writes in ${stage} is one table, so "
                                               "give each file the same columns, format and header"));
}

static enum supply chain_read(struct stream *stream, struct batch *batch)
{
    struct chain *chain = (struct chain *)stream;
    for (;;) {
        struct stream *current = &chain->readers[chain->opened - 1]->stream;
        enum supply supply = current->operations->read(current, batch);
        if (supply != SUPPLY_END || chain->opened == chain->count)
            return supply;
        if (!open_next(chain, batch->error))
            return SUPPLY_FAILED;
    }
}

static void chain_cancel(struct stream *stream)
{
    struct chain *chain = (struct chain *)stream;
    pthread_mutex_lock(&chain->lock);
    chain->cancelled = true;
    stream_cancel(&chain->readers[chain->opened - 1]->stream);
    pthread_mutex_unlock(&chain->lock);
}

static void chain_close(struct stream *stream)
{
    struct chain *chain = (struct chain *)stream;
    for (size_t i = 0; i < chain->opened; i++)
        stream_close(&chain->readers[i]->stream);
    pthread_mutex_destroy(&chain->lock);
    memory_free(chain);
}

/* So that a mistyped name is found before the files ahead of it are worked through. */
static bool check_paths(const char *const *paths, size_t count, struct error *error)
{
    for (size_t i = 0; i < count; i++) {
        if (path_descriptor(paths[i], STDIN_FILENO) < 0 && access(paths[i], R_OK) != 0)
            return fail_system(error, "cannot read %s", quoted(text_of(paths[i])).text);
    }
    return true;
}

struct stream *chain_open(struct reader *first, const char *const *paths, size_t count,
                          const struct reader_request *request, struct error *error)
{
    static const struct stream_operations operations = {
        .read = chain_read,
        .cancel = chain_cancel,
        .close = chain_close,
    };
    struct chain *chain = memory_allocate(1, sizeof *chain + count * sizeof(struct reader *), error);
    if (!chain) {
        stream_close(&first->stream);
        return NULL;
    }
    *chain = (struct chain){
        .paths = paths, .count = count, .request = request, .lock = PTHREAD_MUTEX_INITIALIZER, .opened = 1};
    chain->readers[0] = first;
    if (stream_init_like(&chain->stream, &operations, &first->stream, error) &&
        (request->fetch || check_paths(paths + 1, count - 1, error)))
        return &chain->stream;
    stream_close(&chain->stream);
    return NULL;
}
