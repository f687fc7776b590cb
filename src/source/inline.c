/* A table that is written in a job. It is read as a file is, from one that lives in memory. */
#include "io/download.h"
#include "source/source.h"

#include <sys/mman.h>

struct inline_source {
    struct source source;
    struct download held;
};

static const char *fetch_text(void *context, const char *name, struct error *error)
{
    (void)name;
    (void)error;
    return ((struct inline_source *)context)->held.path;
}

static struct stream *inline_open(struct source *source, const struct reader_request *request,
                                  struct error *error)
{
    struct reader_request fetching = *request;
    fetching.fetch = fetch_text;
    fetching.fetch_context = source;
    struct reader *reader = reader_open(source->name, &fetching, error);
    return reader ? &reader->stream : NULL;
}

static void inline_close(struct source *source)
{
    struct inline_source *self = (struct inline_source *)source;
    download_release(&self->held);
    memory_free(self);
}

struct source *inline_source_create(const struct options *options, struct text text, struct error *error)
{
    static const struct source_operations operations = {.open = inline_open, .close = inline_close};
    struct inline_source *self = memory_allocate(1, sizeof *self, error);
    if (!self)
        return NULL;
    const char *name = options_text(options, OPTION_TABLE);
    self->source = (struct source){&operations, SOURCE_INLINE, options, SIDE_TABLE, .name = name};
    int file = memfd_create("keyway", MFD_CLOEXEC);
    if (file < 0) {
        fail_system(error, "cannot hold %s", quoted(text_of(name)).text);
    } else {
        download_hold(&self->held, file);
        if (download_append(&self->held, text, error))
            return &self->source;
    }
    inline_close(&self->source);
    return NULL;
}
