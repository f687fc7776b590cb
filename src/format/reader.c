/* What the readers of all formats share. */
#include "format/format.h"
#include "format/signature.h"

/* An option that the file's format has no use for is a mistake, and ignoring it would hide that. */
static bool check_options(const struct reader_request *request, const char *name, const struct format *format,
                          struct error *error)
{
    static const struct {
        enum option first, last;
        const struct format *format;
        const char *files;
    } owners[] = {
        {OPTION_DELIMITER, OPTION_QUOTE, &format_delimited, "delimited files"},
        {OPTION_LAYOUT, OPTION_RECORD_LENGTH, &format_fixed, "fixed-width files, which need a layout"},
        {OPTION_SHEET, OPTION_RANGE, &format_xlsx, "workbooks"},
    };
    for (size_t i = 0; i < COUNT_OF(owners); i++) {
        if (owners[i].format == &format_fixed && format_lays_out_output(request->options, request->side))
            continue;
        for (enum option option = owners[i].first; option <= owners[i].last; option++) {
            if (format == owners[i].format ||
                !options_given(request->options, option_on(request->side, option)))
                continue;
            fail_usage(error, "%s is for %s, and %s is not read as one",
                       option_name(option_on(request->side, option)).text, owners[i].files, name);
            return error_hint(error, "leave it out, or give %s",
                              option_name(option_on(request->side, OPTION_FORMAT)).text);
        }
    }
    return true;
}

static void set_marks(struct stream *stream, const struct reader_request *request)
{
    enum option option = option_on(request->side, OPTION_DECIMAL);
    struct number_marks marks = {DECIMAL_UNKNOWN, stream->semicolons};
    if (options_given(request->options, option))
        marks.decimal = options_number(request->options, option, 0) == DECIMAL_CHOICE_COMMA ? DECIMAL_COMMA
                                                                                            : DECIMAL_POINT;
    for (size_t i = 0; i < stream->schema.count; i++)
        stream->schema.columns[i].marks = marks;
}

struct reader *reader_open(const char *path, const struct reader_request *request, struct error *error)
{
    bool stated;
    enum format_name name = format_for_input(request->options, request->side, path, &stated);
    const struct format *format = format_of(name);
    struct reader *reader = memory_allocate(1, format->reader_size, error);
    if (!reader)
        return NULL;
    reader->stream = (struct stream){
        .operations = format->stream_operations,
        .name = strcmp(path, "-") == 0 ? "standard input" : path,
        .unit = "line",
        .is_input = request->side == SIDE_INPUT && !request->is_message,
        .is_message = request->is_message,
    };
    reader->format = name;
    reader->format_stated = stated;
    if (!check_options(request, reader->stream.name, format, error) ||
        (request->fetch && !(path = request->fetch(request->fetch_context, path, error))) ||
        !format->open(reader, path, request, error)) {
        stream_close(&reader->stream);
        return NULL;
    }
    set_marks(&reader->stream, request);
    if (reader->chunker.input)
        reader->encoding = *input_encoding(reader->chunker.input);
    return reader;
}

bool reader_start(struct reader *reader, const char *path, const struct reader_request *request, bool decode,
                  struct error *error)
{
    enum option option = option_on(request->side, OPTION_ENCODING);
    struct input_request wanted = {
        .path = path,
        .name = reader->stream.name,
        .encoding = decode ? options_text(request->options, option) : NULL,
        .encoding_option = request->side == SIDE_TABLE ? "--table-encoding" : "--encoding",
    };
    struct chunker *chunker = &reader->chunker;
    struct input *input = input_open(&wanted, error);
    if (!input || !chunker_init(chunker, input, decode, error))
        return false;
    reader->stream.size = input_size(input);

    struct text start;
    if (!chunker_peek_least(chunker, &reader->stream, 1, &start, error))
        return false;
    if (start.length)
        return !decode || signature_check_text(&reader->stream, start, error);
    fail(error, "%s is empty", reader->stream.name);
    bool has_frame = reader->format != FORMAT_FIXED && reader->format != FORMAT_LINES;
    return error_hint(error, "whatever made it may have failed%s",
                      has_frame ? "; with no records, a file still holds a header or []" : "");
}

void reader_cancel(struct stream *stream)
{
    struct reader *reader = (struct reader *)stream;
    if (reader->chunker.input)
        input_cancel(reader->chunker.input);
}

void reader_close(struct stream *stream)
{
    struct reader *reader = (struct reader *)stream;
    chunker_release(&reader->chunker);
    memory_free(reader);
}

bool reader_check_alike(const struct reader *first, const struct reader *other, struct error *error)
{
    const struct format *format = format_of(first->format);
    const struct schema *expected = &first->stream.schema, *found = &other->stream.schema;
    const char *first_name = first->stream.name, *name = other->stream.name;
    size_t same = 0;
    while (same < MIN(expected->count, found->count) &&
           text_equal(expected->columns[same].name, found->columns[same].name))
        same++;

    if (format != format_of(other->format) || (format->same_dialect && !format->same_dialect(first, other)))
        fail(error, "%s is not in the format and dialect of %s", name, first_name);
    else if (same < MIN(expected->count, found->count))
        fail(error, "the header of %s differs from that of %s: column %zu is %s, not %s", name, first_name,
             same + 1, quoted(found->columns[same].name).text, quoted(expected->columns[same].name).text);
    else if (expected->count != found->count)
        fail(error, "the header of %s differs from that of %s: it has %zu columns, not %zu", name, first_name,
             found->count, expected->count);
    else
        return true;
    return error_hint(error, "inputs share one output, so they must be alike; enrich this one on its own");
}
