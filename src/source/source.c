#include "source/source.h"

bool source_note(struct outputs *outputs, const struct options *options, enum side side, const char *path,
                 struct error *error)
{
    bool stated;
    return outputs_note_source(outputs, path, format_for_input(options, side, path, &stated) != FORMAT_XLSX,
                               error);
}

struct stream *source_open(const struct reader_request *request, struct outputs *outputs, struct error *error)
{
    const char *path = options_text(request->options, OPTION_TABLE);
    if (!path) {
        fail_usage(error, "no table is named");
        error_hint(error, "give --table FILE");
        return NULL;
    }
    struct reader *reader = reader_open(path, request, error);
    if (!reader)
        return NULL;
    if (!outputs || source_note(outputs, request->options, SIDE_TABLE, path, error))
        return &reader->stream;
    stream_close(&reader->stream);
    return NULL;
}
