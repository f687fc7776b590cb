/* From a chunk of delimited text to records: by the scanner where it can, else by the grammar. */
#include "format/delimited/delimited.h"

/* The most bytes scanned at once, which bounds the room that their field ends need. */
enum { MOST_SCAN = 512 << 10, LEAST_SCAN = 256 };

struct parser {
    const struct delimited_reader *self;
    const struct dialect *dialect;
    struct batch *batch;
    struct window window;
    size_t width;
    size_t span; /* of the next scan */
    uint32_t *firsts;
    struct separators found;
};

/* One record as the grammar sees it, before it is held against the header. */
struct line {
    uint32_t start, end;
    uint32_t first; /* its first entry among the field ends */
    size_t fields;
    bool overflows; /* has a value beyond the header's columns */
    enum flaw flaw;
    uint32_t flaw_start;
};

static inline struct record record_at(const char *data, uint32_t start, uint32_t end)
{
    bool is_return = data[end] == '\r', pair = is_return & (data[end + 1] == '\n');
    uint8_t ending = (uint8_t)(ENDING_LF + 2 * is_return - pair);
    return (struct record){start, end - start, end + 1 + pair - start, 0, ending, FATE_MAIN};
}

static void explain_bad_line(const struct parser *parser, const struct line *line, struct error *error)
{
    const char *data = parser->batch->data, *prefix = stream_option_prefix(parser->batch->stream);
    const char *start = data + (line->flaw ? line->flaw_start : line->start);
    const struct text text = text_between(start, line_find_end(start, parser->window));
    const char late_quote[] = {parser->dialect->delimiter, ' ', '"'};
    struct phrase shown = quoted(text);
    if (line->flaw == FLAW_UNCLOSED) {
        fail(error, "the quote that opens %s is never closed", shown.text);
        error_hint(error, "close it, or give %squote none if quotes are plain data in this file", prefix);
    } else if (line->flaw) {
        fail(error, "text follows the closing quote in %s", shown.text);
        error_hint(error, "double the quotes inside a field, or give %squote none if they are plain data",
                   prefix);
    } else if (line->overflows) {
        fail(error, "%s has %zu values, more than the %zu of %s", shown.text, line->fields, parser->width,
             parser->self->width_source);
        if (!parser->dialect->spaced && memmem(text.data, text.length, late_quote, sizeof late_quote))
            error_hint(error, "a quote opens a value only at its very start: remove the space before it");
        else
            error_hint(error, "put quotes around a value that holds %s, and check %sdelimiter",
                       quoted((struct text){&parser->dialect->delimiter, 1}).text, prefix);
    } else {
        fail(error, "the file is cut short: its last row, %s, has %zu of %zu values and no line end",
             shown.text, line->fields, parser->self->named_width);
        error_hint(error, "get the whole file again, or end that line if it is complete");
    }
}

/* Decides what a line is, however unusual, and returns where the next one starts. */
static uint32_t add_line(struct parser *parser, const struct line *line, enum fate fate)
{
    struct batch *batch = parser->batch;
    bool is_input = batch->stream->is_input;
    struct record record = record_at(batch->data, line->start, line->end);
    if (batch->data + line->end == parser->window.end) {
        record.ending = ENDING_NONE;
        record.size = record.length;
    }
    uint32_t next = record.start + record.size;
    if (record.start &&
        dialect_is_spare_return(parser->dialect, batch->data + record.start - 1, parser->window.end)) {
        struct record *previous = batch->count ? &batch->records[batch->count - 1] : NULL;
        if (previous && previous->start + previous->size == record.start) {
            previous->size += record.size;
            previous->ending = ENDING_CRLF;
        }
        return next;
    }

    enum line_content content =
        line_content(parser->dialect, (struct text){batch->data + record.start, record.length});
    bool is_record = content == LINE_FILLED || (is_input && (content == LINE_BARE || parser->width == 1));
    if (fate == FATE_COMMENT ? !is_input : !is_record) {
        batch->skipped++;
        return next;
    }

    size_t index = batch->count++;
    record.fate = (uint8_t)fate;
    if (line->fields > parser->width)
        record.length =
            BUFFER_ITEMS(&batch->fields, uint32_t)[line->first + parser->width - 1] - record.start;
    else if (line->fields)
        record.missing = (uint16_t)(parser->width - line->fields);
    batch->records[index] = record;
    parser->firsts[index] = line->first;
    if (fate == FATE_COMMENT) {
        batch->comments++;
        return next;
    }

    bool is_short = line->fields < parser->self->named_width;
    bool is_bad = line->flaw || line->overflows;
    if (is_bad ? batch_set_aside(batch, index) : !is_short || record.ending != ENDING_NONE) {
        batch->padded += is_short && !is_bad;
        return next;
    }
    explain_bad_line(parser, line, batch->error);
    if (is_bad)
        batch_hint_bad_rows(batch);
    struct text before = {batch->data, line->flaw ? line->flaw_start : line->start};
    stream_place(batch->stream, batch->first_line + parser->self->reader.chunker.kernels->count_lines(before),
                 NULL, batch->error);
    batch->count = index;
    batch->failed = true;
    return next;
}

static bool is_value(const struct dialect *dialect, struct text field)
{
    field = text_trim_blanks(field);
    return field.length && !(dialect->quoting && text_equal(field, TEXT("\"\"")));
}

/* Reads one line by the grammar. */
static bool parse_line(struct parser *parser, uint32_t *position)
{
    struct batch *batch = parser->batch;
    const struct dialect *dialect = parser->dialect;
    const char *data = batch->data, *at = data + *position;
    uint32_t *ends = buffer_reserve(&batch->fields, parser->width * sizeof *ends, batch->error);
    if (!ends)
        return false;

    struct line line = {.start = *position, .first = (uint32_t)BUFFER_COUNT(&batch->fields, uint32_t)};
    bool is_comment = dialect_is_comment(dialect, at, parser->window.end);
    for (;; at = field_after(dialect, at)) {
        const char *start = at;
        enum flaw flaw = FLAW_NONE;
        at = is_comment ? line_find_end(at, parser->window)
                        : field_find_end(dialect, at, parser->window, &flaw);
        if (flaw && !line.flaw) {
            line.flaw = flaw;
            line.flaw_start = (uint32_t)(start - data);
        }
        if (line.fields < parser->width)
            ends[line.fields] = (uint32_t)(at - data);
        else
            line.overflows |= is_value(dialect, text_between(start, at));
        line.fields++;
        if (at == parser->window.end || is_line_end(*at))
            break;
    }
    line.end = (uint32_t)(at - data);
    batch->fields.length += MIN(line.fields, parser->width) * sizeof *ends;
    parser->found.doubled_quotes = true;
    *position = add_line(parser, &line, is_comment ? FATE_COMMENT : FATE_MAIN);
    return true;
}

/* Takes a scanned line that is not simply one field for each column. False leaves it to parse_line. */
static bool add_odd_line(struct parser *parser, uint32_t *position, uint32_t first, size_t fields)
{
    const char *data = parser->batch->data;
    const uint32_t *ends = BUFFER_ITEMS(&parser->batch->fields, uint32_t) + first;
    struct line line = {.start = *position, .end = ends[fields - 1], .first = first, .fields = fields};
    if (dialect_is_comment(parser->dialect, data + line.start, parser->window.end)) {
        /* The scan took a quote in it seriously, so all that it found from here on is lost: scan less next
         * time. */
        if (memchr(data + line.start, '"', line.end - line.start)) {
            parser->span = LEAST_SCAN;
            return false;
        }
        line.fields = 1;
        *position = add_line(parser, &line, FATE_COMMENT);
        return true;
    }
    for (size_t i = parser->width; i < fields; i++)
        line.overflows |= is_value(parser->dialect, text_between(data + ends[i - 1] + 1, data + ends[i]));
    *position = add_line(parser, &line, FATE_MAIN);
    return true;
}

/* Takes as many records as the kernel can vouch for. */
static bool scan_lines(struct parser *parser, uint32_t *position)
{
    struct batch *batch = parser->batch;
    const char *data = batch->data;
    size_t span = MIN((size_t)(parser->window.end - data) - *position, parser->span);
    parser->span = MIN(2 * parser->span, MOST_SCAN);
    uint32_t *ends = buffer_reserve(&batch->fields, (span + 64) * sizeof *ends, batch->error);
    if (!ends)
        return false;
    parser->found.ends = ends;
    parser->self->reader.chunker.kernels->find_separators(parser->dialect, data, *position, *position + span,
                                                          &parser->found);

    const bool *suspect = parser->self->suspect;
    const uint32_t *breaks = parser->found.breaks, *last_break = breaks + parser->found.break_count;
    const uint32_t base = (uint32_t)BUFFER_COUNT(&batch->fields, uint32_t), width = (uint32_t)parser->width;
    uint32_t start = *position, first = 0;
    while (breaks < last_break && !batch->failed) {
        struct record *record = batch->records + batch->count;
        uint32_t *firsts = parser->firsts + batch->count;
        for (; breaks < last_break && *breaks + 1 - first == width && !suspect[(uint8_t)data[start]];
             breaks++) {
            uint32_t end = ends[*breaks];
            struct record found = record_at(data, start, end);
            *record++ = found;
            *firsts++ = base + first;
            start += found.size;
            first += width;
        }
        batch->count = (size_t)(record - batch->records);
        *position = start;
        if (breaks == last_break || !add_odd_line(parser, position, base + first, *breaks + 1 - first))
            break;
        start = *position;
        first = *breaks++ + 1;
    }
    batch->fields.length += first * sizeof *ends;
    return true;
}

bool delimited_parse(struct batch *batch)
{
    const struct delimited_reader *self = (const struct delimited_reader *)batch->stream;
    const struct kernels *kernels = self->reader.chunker.kernels;
    struct text bytes = buffer_text(&batch->bytes);
    if (batch->last) {
        struct text trailing = text_after(bytes, dialect_trim(&self->dialect, bytes));
        batch->skipped += kernels->count_lines(trailing) +
                          (trailing.length && !is_line_end(trailing.data[trailing.length - 1]));
        bytes.length -= trailing.length;
    }

    size_t most = batch->line_count + 1;
    size_t most_breaks = self->dialect.doubled_return ? 2 * most : most;
    struct parser parser = {self,
                            &self->dialect,
                            batch,
                            {bytes.data + bytes.length, true},
                            .width = batch->stream->schema.count,
                            .span = MOST_SCAN};
    struct field_index *index = batch_array(batch, 1, sizeof *index);
    if (!index || !(batch->records = batch_array(batch, most, sizeof *batch->records)) ||
        !(parser.firsts = batch_array(batch, most, sizeof *parser.firsts)) ||
        !(parser.found.breaks = batch_array(batch, most_breaks + 64, sizeof *parser.found.breaks)))
        return false;

    for (uint32_t position = 0; position < bytes.length && !batch->failed;) {
        bool is_comment = dialect_is_comment(&self->dialect, bytes.data + position, parser.window.end);
        if (!is_comment && !scan_lines(&parser, &position))
            return false;
        if (position < bytes.length && !batch->failed && !parse_line(&parser, &position))
            return false;
    }
    *index = (struct field_index){BUFFER_ITEMS(&batch->fields, uint32_t), parser.firsts,
                                  parser.found.doubled_quotes};
    batch->layout = index;
    size_t parsed = batch->failed ? batch->records[batch->count].start : batch->bytes.length;
    return chunker_finish_batch(kernels, batch, parsed);
}
