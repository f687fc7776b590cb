/* Everything in a delimited file before its first record. */
#include "format/delimited/header.h"
#include "options/syntax.h"

#include <stdio.h>
#include <strings.h>

static bool read_delimiter(const char *text, enum option option, char *delimiter, struct error *error)
{
    static const struct {
        const char *name;
        char byte;
    } named[] = {
        {"tab", '\t'},  {"\\t", '\t'},     {"comma", ','},    {"semicolon", ';'}, {"pipe", '|'},
        {"space", ' '}, {"\\x01", '\x01'}, {"\\001", '\x01'}, {"\\x1f", '\x1F'},
    };
    for (size_t i = 0; i < COUNT_OF(named); i++) {
        if (strcasecmp(text, named[i].name) == 0) {
            *delimiter = named[i].byte;
            return true;
        }
    }
    *delimiter = text[0];
    if ((signed char)text[0] > 0 && !text[1] && !strchr("\"\r\n", text[0]))
        return true;
    fail_usage(error, "%s %s cannot separate fields", option_name(option).text, quoted(text_of(text)).text);
    return error_hint(error, "give one ASCII character that is no quote or line end, or the word tab");
}

/* Moves the next bytes to the preamble. */
static bool pass_over(struct delimited_reader *self, size_t count, struct error *error)
{
    struct chunker *chunker = &self->reader.chunker;
    struct text bytes = {chunker_peek(chunker).data, count};
    size_t valid;
    if (!chunker_check_utf8(chunker->kernels, &self->reader.stream, bytes, chunker->line, &valid, error))
        return false;
    chunker_skip(chunker, count);
    return !self->reader.stream.is_input || buffer_append_text(&self->preamble, bytes, error);
}

/* Waits for the next line to be whole, and gives it with its line end. It is empty at the file's end. */
static bool peek_line(struct delimited_reader *self, struct text *line, struct error *error)
{
    for (struct chunker *chunker = &self->reader.chunker;;) {
        const char *start = chunker_peek(chunker).data;
        const char *next = chunker_pass_line_end(chunker, line_find_end(start, chunker_window(chunker)));
        if (next) {
            *line = text_between(start, next);
            return true;
        }
        if (!chunker_peek_further(chunker, &self->reader.stream, error))
            return false;
    }
}

/* The delimiter that Excel's line `sep=;` names, or 0. */
static char announced_delimiter(struct text line)
{
    bool is_quoted = line.length && line.data[0] == '"';
    line = text_after(line, is_quoted);
    if (line.length < 6 || strncasecmp(line.data, "sep=", 4) != 0 || (signed char)line.data[4] <= 0 ||
        strchr("\"\r\n", line.data[4]))
        return 0;
    for (size_t i = 5 + is_quoted; i < line.length; i++) {
        if (line.data[i] != line.data[4] && line.data[i] != ' ' && !is_line_end(line.data[i]))
            return 0;
    }
    return line.data[4];
}

/* Passes over the byte order mark, a `sep=` line, and the lines of --skip. */
static bool read_opening(struct delimited_reader *self, uint64_t skip, char *announced, struct error *error)
{
    struct text line;
    if (!peek_line(self, &line, error))
        return false;
    self->mark_length = text_marks_length(line);
    line = text_after(line, self->mark_length);
    if (!pass_over(self, self->mark_length, error))
        return false;
    *announced = announced_delimiter(line);
    for (uint64_t left = MAX(skip, *announced != 0); left && line.length; left--) {
        if (!pass_over(self, line.length, error) || !peek_line(self, &line, error))
            return false;
    }
    return true;
}

static bool find_heading(struct delimited_reader *self, struct header_search *search, struct heading *heading,
                         struct error *error)
{
    for (struct chunker *chunker = &self->reader.chunker;;) {
        search->bytes = chunker_peek(chunker);
        search->window = chunker_window(chunker);
        search->first_line = chunker->line;
        heading->end = NULL;
        switch (header_find(search, heading, error)) {
        case SEARCH_FOUND:
            return true;
        case SEARCH_FAILED:
            return false;
        case SEARCH_NO_LINE:
            *heading = (struct heading){search->window.end, search->window.end, .dialect = search->dialect};
            return search->expected_fields ||
                   fail(error, "%s has no %s: all its lines are blank, comments or skipped",
                        search->stream->name,
                        search->has_header ? "header" : "record to count its columns in");
        case SEARCH_NEEDS_MORE:
            /* If the last line that was tried is whole, the fault is in the row after it. */
            if (search->bytes.length > RECORD_LIMIT && heading->end && heading->end < search->window.end) {
                const char *next = line_after(heading->end, search->window);
                return chunker_refuse_record(chunker, search->stream,
                                             text_between(search->bytes.data, next ? next : heading->end),
                                             error);
            }
            if (!chunker_peek_further(chunker, search->stream, error))
                return false;
        }
    }
}

static bool check_heading(const struct delimited_reader *self, const struct heading *heading,
                          struct error *error)
{
    const struct stream *stream = &self->reader.stream;
    const struct chunker *chunker = &self->reader.chunker;
    struct text line = text_between(heading->start, heading->end);
    size_t valid;
    if (!chunker_check_utf8(chunker->kernels, stream, line, chunker->line, &valid, error))
        return false;
    if (heading->names.count > MOST_COLUMNS) {
        fail(error, "there are more columns than the limit of %s", counted(MOST_COLUMNS).text);
    } else if (self->has_header && (!self->reader.format_stated || heading->flaw) &&
               (text_starts_with(line, TEXT("{\"")) || text_starts_with(line, TEXT("[{")) ||
                text_equal(line, TEXT("{")) || text_equal(line, TEXT("[")))) {
        fail(error, "%s looks like JSON, not like a header", quoted(line).text);
        error_hint(error, "give %sformat jsonl or json", stream_option_prefix(stream));
    } else if (self->has_header && heading->flaw) {
        fail(error, "a quote in the header %s is never closed, or has text after it", quoted(line).text);
        error_hint(error, "mend it, or give %squote none if quotes are plain data",
                   stream_option_prefix(stream));
    } else {
        return true;
    }
    return stream_place(stream, chunker->line, NULL, error);
}

/* Takes the lines before the heading, and the heading itself if it is a header. */
static bool take_heading(struct delimited_reader *self, const struct heading *heading, struct error *error)
{
    struct chunker *chunker = &self->reader.chunker;
    struct text before = text_between(chunker_peek(chunker).data, heading->start);
    struct dialect lines_only = {.delimiter = '\n'};
    const bool is_doubled = chunker_note_doubled(chunker, heading->end);
    if (chunker->line == 1 && !dialect_trim(&lines_only, before)) /* blank lines are no title */
        chunker_skip(chunker, before.length);
    else if (!pass_over(self, before.length, error))
        return false;
    self->skipped = chunker->line - 1;
    if (!check_heading(self, heading, error))
        return false;

    self->dialect = heading->dialect;
    struct window rest = {chunker_window(chunker).end, true};
    self->dialect.doubled_return = chunker->is_doubled;
    struct text ending = text_between(heading->end, line_after(heading->end + is_doubled, rest));
    self->ending = ending.length >= 2 ? ENDING_CRLF : text_equal(ending, TEXT("\r")) ? ENDING_CR : ENDING_LF;
    if (!self->has_header)
        return true;
    struct text header = text_between(heading->start, heading->end);
    chunker_skip(chunker, header.length + ending.length);
    return buffer_append_text(&self->header, header, error);
}

static bool name_columns(struct delimited_reader *self, const struct heading *heading,
                         const struct text *names, size_t name_count, struct error *error)
{
    struct schema *schema = &self->reader.stream.schema;
    for (size_t i = 0; i < (name_count ? name_count : heading->names.count); i++) {
        char number[24];
        snprintf(number, sizeof number, "%zu", i + 1);
        struct text name = name_count         ? names[i]
                           : self->has_header ? heading->names.columns[i].name
                                              : text_of(number);
        if (!schema_add(schema, (struct column){.name = name}, error))
            return false;
        if (name.length)
            self->named_width = i + 1;
    }
    return true;
}

bool delimited_read_head(struct delimited_reader *self, const struct reader_request *request,
                         struct error *error)
{
    const struct options *options = request->options;
    enum side side = request->side;
    const char *comment = options_text(options, option_on(side, OPTION_COMMENT));
    const char *columns = options_text(options, option_on(side, OPTION_COLUMNS));
    const char *delimiter = options_text(options, option_on(side, OPTION_DELIMITER));
    self->has_header = !columns && !options_given(options, option_on(side, OPTION_NO_HEADER));
    self->width_source = self->has_header ? "the header" : columns ? "the names given" : "the first line";

    struct header_search search = {
        .stream = &self->reader.stream,
        .request = request,
        .dialect.quoting =
            options_number(options, option_on(side, OPTION_QUOTE), QUOTING_DOUBLE) == QUOTING_DOUBLE,
        .dialect.comment = text_of(comment ? comment : ""),
        .has_header = self->has_header,
    };
    char known[2] = "";
    if (!read_opening(self, options_number(options, option_on(side, OPTION_SKIP), 0), known, error) ||
        (delimiter && !read_delimiter(delimiter, option_on(side, OPTION_DELIMITER), known, error)))
        return false;
    search.choices = *known ? known : ",;\t|";
    search.dialect.delimiter = (char)(*known ? *known : self->reader.format == FORMAT_TSV ? '\t' : ',');

    struct arena arena = {0};
    struct text *names = NULL;
    struct heading heading = {0};
    bool ok = !columns || syntax_names(text_of(columns), &arena, &names, &search.expected_fields, error) ||
              error_place(error, "%s", option_name(option_on(side, OPTION_COLUMNS)).text);
    ok = ok && find_heading(self, &search, &heading, error) && take_heading(self, &heading, error) &&
         name_columns(self, &heading, names, search.expected_fields, error);
    schema_release(&heading.names);
    arena_release(&arena);
    return ok;
}
