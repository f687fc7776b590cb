#include "source/write_back/text.h"

#include "format/delimited/delimited.h"

enum { PIECE = 256 << 10 };

struct copier {
    const struct changes *changes;
    const struct delimited_reader *table;
    struct chunker chunker;
    struct output *output;
    struct parcel parcel;
    struct cell *cells; /* of the change at hand, by the table's columns */
    size_t width;       /* up to the last of them that is set */
    bool is_open;       /* the last line copied has no end */
    struct error *error;
};

static bool put(struct copier *copier, struct text bytes)
{
    return buffer_append_text(&copier->parcel.bytes, bytes, copier->error);
}

static bool flush(struct copier *copier, size_t least)
{
    return copier->parcel.bytes.length < least ||
           (output_pack(copier->output, &copier->parcel, copier->error) &&
            output_deliver(copier->output, &copier->parcel, copier->error));
}

static bool peek_further(struct copier *copier)
{
    return chunker_peek_further(&copier->chunker, &copier->table->reader.stream, copier->error);
}

static bool pass(struct copier *copier, const char *end)
{
    struct text bytes = text_between(chunker_peek(&copier->chunker).data, end);
    if (bytes.length)
        copier->is_open = !is_line_end(end[-1]);
    chunker_skip(&copier->chunker, bytes.length);
    return put(copier, bytes) && flush(copier, PIECE);
}

/* Copies up to the start of a line, or to the end of the file. */
static bool copy_lines(struct copier *copier, uint64_t line)
{
    for (struct chunker *chunker = &copier->chunker; chunker->line < line;) {
        struct window window = chunker_window(chunker);
        const char *at = chunker_peek(chunker).data, *next;
        for (uint64_t left = line - chunker->line;
             left && at < window.end && (next = line_after(line_find_end(at, window), window)); left--)
            at = next;
        if (!pass(copier, at))
            return false;
        if (chunker->ended)
            break;
        if (chunker->line < line && !peek_further(copier))
            return false;
    }
    return true;
}

static void spread(struct copier *copier, const struct row_change *change)
{
    copier->width = 0;
    for (size_t i = 0; i < copier->changes->column_count; i++) {
        size_t column = copier->changes->columns[i];
        copier->cells[column] = change->cells[i];
        copier->width = MAX(copier->width, change->cells[i].data ? column + 1 : 0);
    }
}

static bool put_field(struct copier *copier, size_t column, bool with_delimiter)
{
    struct cell cell = copier->cells[column].data ? copier->cells[column] : cell_empty(CELL_TEXT);
    return delimited_write_field(&copier->table->dialect, cell_text(cell), !with_delimiter,
                                 &copier->parcel.bytes, copier->error) ||
           error_place(copier->error, "cannot write back to %s", copier->table->reader.stream.name);
}

/* A row that would read as a comment or as a blank line gets quotes around its first field. */
static bool keep_visible(struct copier *copier, size_t start)
{
    const struct dialect *dialect = &copier->table->dialect;
    struct buffer *out = &copier->parcel.bytes;
    struct text row = text_after(buffer_text(out), start);
    if (!dialect_is_comment(dialect, row.data, row.data + row.length) &&
        line_content(dialect, row) == LINE_FILLED)
        return true;
    const char *delimiter = memchr(row.data, dialect->delimiter, row.length);
    size_t length = delimiter ? (size_t)(delimiter - row.data) : row.length;
    if (!dialect->quoting || memchr(row.data, '"', length)) {
        return fail(copier->error,
                    "cannot write back to %s: the row %s would be read as a comment or skipped",
                    copier->table->reader.stream.name, quoted(row).text);
    }
    if (!buffer_extend(out, 2, copier->error))
        return false;
    char *field = out->data + start;
    memmove(field + length + 2, field + length, row.length - length);
    memmove(field + 1, field, length);
    field[0] = field[length + 1] = '"';
    return true;
}

/* The line end of the row that starts the window, or NULL if that may lie beyond it. */
static const char *find_row_end(const struct dialect *dialect, const char *at, struct window window)
{
    enum flaw flaw;
    while ((at = field_find_end(dialect, at, window, &flaw)) && at < window.end && !is_line_end(*at)) {
        if (at + 1 == window.end && !window.whole)
            return NULL;
        at = field_after(dialect, at);
    }
    return at;
}

static bool rewrite_row(struct copier *copier)
{
    const struct dialect *dialect = &copier->table->dialect;
    struct chunker *chunker = &copier->chunker;
    const char *end;
    while (!(end = find_row_end(dialect, chunker_peek(chunker).data, chunker_window(chunker)))) {
        if (!peek_further(copier))
            return false;
    }
    const char *first = chunker_peek(chunker).data, *copied = first, *field = first;
    size_t start = copier->parcel.bytes.length;
    bool is_short = false; /* the row has ended before this column */
    for (size_t column = 0; column < copier->width; column++) {
        enum flaw flaw;
        const char *after =
            is_short ? end : field_find_end(dialect, field, (struct window){end, true}, &flaw);
        if (copier->cells[column].data || is_short) {
            if (!put(copier, text_between(copied, field)) || !put_field(copier, column, is_short))
                return false;
            copied = after;
        }
        is_short = after == end;
        field = is_short ? end : field_after(dialect, after);
    }
    chunker_skip(chunker, (size_t)(end - first));
    copier->is_open = true;
    return put(copier, text_between(copied, end)) && keep_visible(copier, start);
}

static bool end_line(struct copier *copier)
{
    enum ending ending = copier->table->ending;
    copier->is_open = false;
    return put(copier, text_of(ending == ENDING_CRLF ? "\r\n" : ending == ENDING_CR ? "\r" : "\n"));
}

static bool append_row(struct copier *copier)
{
    if (copier->is_open && !end_line(copier))
        return false;
    size_t start = copier->parcel.bytes.length;
    for (size_t column = 0; column < copier->table->reader.stream.schema.count; column++) {
        if (!put_field(copier, column, column > 0))
            return false;
    }
    return keep_visible(copier, start) && end_line(copier) && flush(copier, PIECE);
}

static bool copy_all(struct copier *copier)
{
    const struct changes *changes = copier->changes;
    const size_t mark_length = copier->table->mark_length;
    struct text start;
    bool ok = chunker_peek_least(&copier->chunker, &copier->table->reader.stream, mark_length + 1, &start,
                                 copier->error) &&
              pass(copier, start.data + MIN(mark_length, start.length));
    copier->is_open = false;
    for (size_t i = 0; ok && i < changes->updated; i++) {
        spread(copier, &changes->rows[i]);
        ok = copy_lines(copier, changes->rows[i].line) && rewrite_row(copier);
    }
    ok = ok && copy_lines(copier, UINT64_MAX);
    for (size_t i = changes->updated; ok && i < changes->count; i++) {
        spread(copier, &changes->rows[i]);
        ok = append_row(copier);
    }
    return ok && flush(copier, 0);
}

bool text_copy_changed(const struct write_back *write_back, struct output *output, struct error *error)
{
    const struct source *source = write_back->source;
    struct copier copier = {&write_back->changes, (const struct delimited_reader *)write_back->table,
                            .output = output, .error = error};
    struct input_request request = {.path = source->name,
                                    .encoding =
                                        options_text(source->options, option_on(SIDE_TABLE, OPTION_ENCODING)),
                                    .encoding_option = "--table-encoding"};
    struct input *input;
    bool ok =
        (copier.cells = memory_allocate(write_back->table->schema.count, sizeof *copier.cells, error)) &&
        (input = input_open(&request, error)) && chunker_init(&copier.chunker, input, true, error) &&
        copy_all(&copier);
    chunker_release(&copier.chunker);
    parcel_release(&copier.parcel);
    memory_free(copier.cells);
    return ok;
}
