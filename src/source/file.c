#include "source/source.h"

static struct stream *file_open(struct source *source, const struct reader_request *request,
                                struct error *error)
{
    struct reader *reader = reader_open(source->name, request, error);
    return reader ? &reader->stream : NULL;
}

static void file_close(struct source *source)
{
    memory_free(source);
}

struct source *file_source_create(const struct source *model, struct error *error)
{
    static const struct source_operations operations = {.open = file_open, .close = file_close};
    struct source *source = memory_allocate(1, sizeof *source, error);
    if (source) {
        *source = *model;
        source->operations = &operations;
    }
    return source;
}
