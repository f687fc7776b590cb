/* Fixed-width records that end at line ends. */
#include "format/delimited/dialect.h"
#include "format/fixed/fixed.h"

/* A page break, and DOS's end-of-file mark, count as white space. */
static inline bool is_blank_line(struct text line)
{
    size_t at = 0;
    while (at < line.length &&
           (is_blank(line.data[at]) || line.data[at] == '\f' || line.data[at] == END_MARK))
        at++;
    return at == line.length;
}

/* A file of records that is read as lines would pass for one record with a long tail. */
static bool check_only_line(const struct fixed_reader *self, uint64_t number, struct error *error)
{
    const struct stream *stream = &self->reader.stream;
    if (self->layout.framing_stated || self->width == self->layout.end ||
        (self->zones == ZONES_ASCII && self->width % self->layout.end))
        return true;
    fail(error, "%s characters have no line end, and the layout has only %u", counted(self->width).text,
         self->layout.end);
    error_hint(error, "if these are records without line ends, give %srecord-length; if not, end the line",
               stream_option_prefix(stream));
    return stream_place(stream, number, NULL, error);
}

bool lines_survey(struct fixed_reader *self, struct error *error)
{
    struct chunker *chunker = &self->reader.chunker;
    size_t passed = 0;
    for (uint64_t number = 1;;) {
        struct text bytes = text_after(chunker_peek(chunker), passed);
        const char *end = line_find_end(bytes.data, chunker_window(chunker)),
                   *next = chunker_pass_line_end(chunker, end);
        if (!next) {
            if (chunker_peek_further(chunker, &self->reader.stream, error))
                continue;
            return false;
        }
        if (!bytes.length)
            return true;
        struct text line = text_between(bytes.data, end);
        if (next != end)
            self->line_end = next - end >= 2 ? TEXT("\r\n") : *end == '\r' ? TEXT("\r") : TEXT("\n");
        if (!fixed_is_comment(self, number, line) && !is_blank_line(line)) {
            self->width = (uint32_t)MAX(self->width, characters_count(line));
            return next != end || number > 1 || check_only_line(self, number, error);
        }
        passed += (size_t)(next - bytes.data);
        number++;
    }
}

size_t lines_split(const struct stream *stream, struct text bytes)
{
    size_t length = chunker_settled_length(&((const struct reader *)stream)->chunker, bytes);
    while (length && !is_line_end(bytes.data[length - 1]))
        length--;
    return length;
}

enum supply lines_read(struct fixed_reader *self, struct batch *batch)
{
    return chunker_read(&self->reader.chunker, &self->reader.stream, lines_split, batch);
}

static inline void add_line(const struct fixed_reader *self, struct batch *batch, uint64_t number,
                            struct record record)
{
    struct text line = {batch->data + record.start, record.length};
    if (UNLIKELY(is_blank_line(line)) && number > self->skip)
        batch->skipped++;
    else
        fixed_add_record(batch, record, fixed_is_comment(self, number, line));
}

/* Lines are mostly of one length. If all line ends are where that would put them, no scan is needed. */
static bool guess_line_ends(const struct batch *batch, struct separators *found)
{
    const char *data = batch->data;
    size_t count = batch->line_count, stride = count ? batch->bytes.length / count : 0;
    if (stride < 3 || stride * count != batch->bytes.length)
        return false;
    for (size_t i = 0, end = stride - 1 - (data[stride - 2] == '\r'); i < count; i++, end += stride) {
        if (!is_line_end(data[end]) || data[end - 1] == '\r')
            return false;
        found->ends[i] = (uint32_t)end;
    }
    found->break_count = count;
    return true;
}

static void find_doubled_ends(const struct chunker *chunker, const struct batch *batch,
                              struct separators *found)
{
    const struct window window = {batch->data + batch->bytes.length, true};
    for (const char *at = batch->data; (at = line_find_end(at, window)) < window.end;
         at += chunker_end_length(chunker, at))
        found->ends[found->break_count++] = (uint32_t)(at - batch->data);
}

bool lines_find_ends(const struct chunker *chunker, struct batch *batch, struct separators *found)
{
    static const struct dialect only_lines = {.delimiter = '\r'}; /* with LF, CRLF would end two fields */
    const size_t most = batch->line_count + 1, length = batch->bytes.length;
    if (!(batch->records = batch_array(batch, most, sizeof *batch->records)) ||
        !(found->ends = batch_array(batch, most + 64, sizeof *found->ends)) ||
        !(found->breaks = batch_array(batch, most + 64, sizeof *found->breaks)))
        return false;
    if (chunker->is_doubled)
        find_doubled_ends(chunker, batch, found);
    else if (!guess_line_ends(batch, found))
        chunker->kernels->find_separators(&only_lines, batch->data, 0, length, found);
    return true;
}

static bool find_lines(const struct fixed_reader *self, struct batch *batch)
{
    struct separators found = {0};
    if (!lines_find_ends(&self->reader.chunker, batch, &found))
        return false;
    const char *data = batch->data;
    uint32_t start = 0;
    for (size_t i = 0; i < found.break_count; i++) {
        uint32_t end = found.ends[i], next = end + chunker_end_length(&self->reader.chunker, data + end);
        add_line(self, batch, batch->first_line + i,
                 (struct record){.start = start, .length = end - start, .size = next - start});
        start = next;
    }
    uint32_t rest = (uint32_t)batch->bytes.length - start;
    if (rest)
        add_line(self, batch, batch->first_line + found.break_count,
                 (struct record){.start = start, .length = rest, .size = rest});
    return true;
}

static bool count_characters(struct batch *batch)
{
    uint32_t *counts = batch_array(batch, batch->count, sizeof *counts);
    if (!counts)
        return false;
    for (size_t i = 0; i < batch->count; i++)
        counts[i] = (uint32_t)characters_count(body_of(batch, 0, i).text);
    batch->layout = counts;
    return true;
}

static void check_short_lines(const struct fixed_reader *self, struct batch *batch)
{
    for (size_t i = 0; i < batch->count; i++) {
        struct body body = body_of(batch, 0, i);
        const struct record *record = &batch->records[i];
        if (LIKELY(body.positions >= self->layout.end) || record->fate != FATE_MAIN)
            continue;
        if (record->size > record->length) {
            batch->padded++;
        } else if (!batch_set_aside(batch, i)) {
            fail(batch->error,
                 "the file is cut short: its last record, %s, has %zu of %u characters and no line end",
                 quoted(body.text).text, body.positions, self->layout.end);
            error_hint(batch->error, "get the whole file again, or end that line if it is complete");
            batch_hint_bad_rows(batch);
            batch_fail(batch, i, NULL);
        }
    }
}

bool lines_parse(const struct fixed_reader *self, struct batch *batch)
{
    if (!find_lines(self, batch))
        return false;
    bool is_ascii = text_is_ascii(buffer_text(&batch->bytes));
    if (((!is_ascii || batch->skipped) &&
         !chunker_finish_batch(self->reader.chunker.kernels, batch, batch->bytes.length)) ||
        (!is_ascii && !count_characters(batch)))
        return false;
    check_short_lines(self, batch);
    return true;
}
