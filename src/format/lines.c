/* Any further columns are written after the line, each behind a tab. */
#include "format/lines.h"

#include "format/delimited/dialect.h"
#include "format/fixed/fixed.h"
#include "format/outflow.h"
#include "options/syntax.h"

#include <stdio.h>

struct lines_reader {
    struct reader reader;
    uint64_t skip;
    struct text comment;
    struct text line_end; /* the first line's */
    bool marked;
};

static bool name_column(struct reader *reader, const struct reader_request *request, struct error *error)
{
    enum option option = option_on(request->side, OPTION_COLUMNS);
    const char *given = options_text(request->options, option);
    struct text *names;
    size_t count;
    if (!syntax_names(text_of(given ? given : "1"), &reader->stream.schema.names, &names, &count, error))
        return error_place(error, "%s", option_name(option).text);
    if (count != 1)
        return fail_usage(error, "lines have one column, and %s names %zu", option_name(option).text, count);
    return schema_add(&reader->stream.schema, (struct column){.name = names[0]}, error);
}

static bool open_lines(struct reader *reader, const char *path, const struct reader_request *request,
                       struct error *error)
{
    struct lines_reader *self = (struct lines_reader *)reader;
    struct chunker *chunker = &reader->chunker;
    const char *comment = options_text(request->options, option_on(request->side, OPTION_COMMENT));
    self->comment = text_of(comment ? comment : "");
    self->skip = options_number(request->options, option_on(request->side, OPTION_SKIP), 0);
    if (!name_column(reader, request, error) || !reader_start(reader, path, request, true, error))
        return false;
    for (;;) {
        struct text head = chunker_peek(chunker);
        const char *end = line_find_end(head.data, chunker_window(chunker)),
                   *next = chunker_pass_line_end(chunker, end);
        if (next) {
            self->line_end = next - end >= 2              ? TEXT("\r\n")
                             : next > end && *end == '\r' ? TEXT("\r")
                                                          : TEXT("\n");
            self->marked = text_marks_length(head);
            chunker_skip(chunker, text_marks_length(head));
            return true;
        }
        if (!chunker_peek_further(chunker, &reader->stream, error))
            return false;
    }
}

static enum supply read_lines(struct stream *stream, struct batch *batch)
{
    return chunker_read(&((struct reader *)stream)->chunker, stream, lines_split, batch);
}

static bool parse_lines(struct batch *batch)
{
    const struct lines_reader *self = (const struct lines_reader *)batch->stream;
    const struct kernels *kernels = self->reader.chunker.kernels;
    struct separators found = {0};
    if (!lines_find_ends(&self->reader.chunker, batch, &found))
        return false;
    const char *data = batch->data;
    const uint32_t length = (uint32_t)batch->bytes.length;
    for (uint32_t i = 0, start = 0, next; start < length; i++, start = next) {
        uint32_t end = i < found.break_count ? found.ends[i] : length;
        next = MIN(end + chunker_end_length(&self->reader.chunker, data + end), length);
        bool is_comment =
            batch->first_line + i <= self->skip ||
            (self->comment.length && text_starts_with(text_between(data + start, data + end), self->comment));
        fixed_add_record(batch, (struct record){.start = start, .length = end - start, .size = next - start},
                         is_comment);
    }
    return chunker_finish_batch(kernels, batch, length);
}

static struct text line_of(const struct batch *batch, size_t record)
{
    return (struct text){batch->data + batch->records[record].start, batch->records[record].length};
}

static bool locate_lines(struct batch *batch, size_t column, struct cell *cells)
{
    (void)column;
    for (size_t i = 0; i < batch->count; i++)
        cells[i] = cell_of(line_of(batch, i), CELL_TEXT);
    return true;
}

static const struct lines_reader *source_of(const struct writer *writer)
{
    return writer->source && writer->source->format == FORMAT_LINES
               ? (const struct lines_reader *)writer->source
               : NULL;
}

static bool prepare_writer(struct writer *writer, struct error *error)
{
    (void)error;
    writer->separator = '\t';
    return true;
}

static bool begin_lines(struct writer *writer, struct error *error)
{
    const struct lines_reader *source = source_of(writer);
    return !source || !source->marked || output_write(writer->output, TEXT(UTF8_MARK), error);
}

bool lines_append_followers(const struct batch *batch, size_t record, struct text line_end,
                            struct buffer *out)
{
    for (struct text rest = batch->followers[record]; rest.length;) {
        struct text line = text_between(rest.data, rawmemchr(rest.data, '\n'));
        if (!buffer_append_text(out, line, batch->error) || !buffer_append_text(out, line_end, batch->error))
            return false;
        rest = text_after(rest, line.length + 1);
    }
    return true;
}

/* A value that would end the line, or pass for two values, cuts the batch short. */
static bool append_columns(const struct schema *schema, const struct outflows *outflows, struct batch *batch,
                           size_t record, struct buffer *out)
{
    for (size_t i = 0; i < outflows->count; i++) {
        struct text text = cell_text(outflow_next_cell(&outflows->items[i], record, batch->count));
        if (text_has_control(text) &&
            (text_has_line_end(text) || (i && memchr(text.data, '\t', text.length)))) {
            fail(batch->error, "%s holds a line break or a tab, which a value in a line cannot",
                 quoted(text).text);
            error_hint(batch->error, "write another format with --to");
            batch_fail(batch, record, &schema->columns[outflows->items[i].column].name);
            return true;
        }
        if ((i && !buffer_append_text(out, TEXT("\t"), batch->error)) ||
            !buffer_append_text(out, text, batch->error))
            return false;
    }
    return true;
}

static bool render_lines(struct writer *writer, struct batch *batch, struct buffer *out)
{
    const struct lines_reader *source = source_of(writer);
    struct outflows outflows;
    if (!outflows_list(&outflows, writer, batch, false))
        return false;
    for (size_t i = 0; i < batch->count; i++) {
        const struct record *record = &batch->records[i];
        const size_t start = out->length;
        bool is_comment = record->fate == FATE_COMMENT && source && writer->fate == FATE_MAIN;
        if (record->fate != writer->fate && !is_comment)
            continue;
        if (!(is_comment ? buffer_append_text(out, line_of(batch, i), batch->error)
                         : append_columns(writer->schema, &outflows, batch, i, out)))
            return false;
        if (i == batch->count) {
            out->length = start;
            break;
        }
        struct text line_end = source ? source->line_end : TEXT("\n");
        if (source && record->size > record->length)
            line_end =
                (struct text){batch->data + record->start + record->length, record->size - record->length};
        if (!buffer_append_text(out, line_end, batch->error) ||
            (batch->followers && record->fate == FATE_MAIN &&
             !lines_append_followers(batch, i, line_end, out)))
            return false;
    }
    return true;
}

static void close_writer(struct writer *writer)
{
    memory_free(writer);
}

static const struct stream_operations stream_operations = {read_lines, parse_lines, locate_lines,
                                                           reader_cancel, reader_close};
static const struct writer_operations writer_operations = {
    .begin = begin_lines, .render = render_lines, .close = close_writer};

const struct format format_lines = {
    .open = open_lines,
    .reader_size = sizeof(struct lines_reader),
    .stream_operations = &stream_operations,
    .prepare = prepare_writer,
    .writer_size = sizeof(struct writer),
    .writer_operations = &writer_operations,
};

/* An editor may have put a line end after it. */
static void drop_end_mark(struct buffer *lines)
{
    if (lines->length < 2 || lines->data[lines->length - 2] != END_MARK)
        return;
    lines->length -= 2;
    if (lines->length && lines->data[lines->length - 1] != '\n')
        lines->data[lines->length++] = '\n';
}

static bool append_lines(struct stream *stream, struct batch *batch, size_t limit, struct buffer *text)
{
    enum supply supply = SUPPLY_FAILED;
    while (batch_reset(batch) && (supply = read_lines(stream, batch)) == SUPPLY_BATCH) {
        if (!batch_parse(batch) || batch->failed)
            return false;
        for (size_t i = 0; i < batch->count; i++) {
            if (!buffer_append_text(text, line_of(batch, i), batch->error) ||
                !buffer_append_text(text, TEXT("\n"), batch->error))
                return false;
        }
        if (text->length > limit)
            return fail(batch->error, "%s is longer than the limit of %zu MiB", stream->name, limit >> 20);
    }
    drop_end_mark(text);
    char *end = supply == SUPPLY_END ? buffer_reserve(text, 0, batch->error) : NULL;
    return end && memset(end, 0, PADDING);
}

bool lines_read_whole(const char *path, const char *encoding, size_t limit, struct buffer *text,
                      struct error *error)
{
    struct options options = {0};
    struct batch batch = {.width = 1, .error = error};
    struct reader *reader = NULL;
    bool ok = options_set(&options, OPTION_FORMAT, "lines", error) &&
              (!encoding || options_set(&options, OPTION_ENCODING, encoding, error)) &&
              (reader = reader_open(path, &(struct reader_request){.options = &options}, error)) &&
              append_lines(&reader->stream, &batch, limit, text);
    if (!ok && strstr(error->hint, "--encoding")) /* that option is the input's, and would not help */
        error_hint(error, "save the file as UTF-8");
    char *line = ok ? NULL : strstr(error->message, ": '");
    if (line && strstr(line, "' is not valid ")) /* it may hold a password */
        snprintf(line, strlen(line) + 1, ": this is not %s", encoding ? encoding : "UTF-8");
    batch_release(&batch);
    stream_close(reader ? &reader->stream : NULL);
    options_release(&options);
    return ok;
}
