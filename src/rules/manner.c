#include "rules/manner.h"

#include "format/fixed/fixed.h"
#include "format/signature.h"

struct text manner_key(const struct manner *manner, struct text record)
{
    const struct key_place *place = &manner->place;
    const struct text delimiter = place->delimiter;
    if (!delimiter.length) {
        record = text_after(record, MIN(place->start - 1, record.length));
        return (struct text){record.data, MIN(record.length, place->length)};
    }
    for (uint32_t field = 1;; field++) {
        const char *end = memmem(record.data, record.length, delimiter.data, delimiter.length);
        if (field == place->start)
            return text_trim_byte(end ? text_between(record.data, end) : record, manner->blank);
        if (!end)
            return text_after(record, record.length);
        record = text_after(record, (size_t)(end - record.data) + delimiter.length);
    }
}

/* With no mark, every other byte up to the first LF must be zero, as lines may hold binary numbers. */
static bool is_utf16(struct text head, const char *line_feed)
{
    if (signature_has_utf16_mark(head))
        return memchr(head.data, 0, MIN(head.length, 8));
    const size_t place = line_feed ? (size_t)(line_feed - head.data) : 0;
    bool alternates = place >= 2 && (place | 1) < head.length;
    for (size_t i = 0; alternates && i <= (place | 1); i++)
        alternates = !head.data[i] == (i % 2 != place % 2);
    return alternates;
}

/* The first line's end is the file's. A CR alone counts only where there is no LF, as it may be data. */
bool manner_survey_lines(struct manner *manner, struct reader *reader, struct error *error)
{
    enum { SURVEYED = 1 << 20 };
    struct chunker *chunker = &reader->chunker;
    struct text head = chunker_peek(chunker);
    const char *ending = manner->is_ebcdic ? "\x25" : "\n", *other = manner->is_ebcdic ? "\x15" : "\r",
               *found;
    for (; !(found = memchr(head.data, *ending, head.length)) && !chunker->ended && head.length < SURVEYED;
         head = chunker_peek(chunker)) {
        if (!chunker_peek_further(chunker, &reader->stream, error))
            return false;
    }
    if (is_utf16(head, manner->is_ebcdic ? NULL : found)) {
        fail(error, "%s is in UTF-16, and the positions of a lookup file are bytes", reader->stream.name);
        return error_hint(error, "save it as UTF-8");
    }
    const char *rival = memchr(head.data, *other, head.length);
    manner->line_end = text_of(rival && (!found || manner->is_ebcdic) ? other : ending);
    if (!manner->is_ebcdic && found && found > head.data && found[-1] == '\r')
        manner->line_end = found - head.data > 1 && chunker_note_doubled(chunker, found - 2)
                               ? TEXT(DOUBLED_END)
                               : TEXT("\r\n");
    manner->is_marked = text_marks_length(head);
    chunker_skip(chunker, text_marks_length(head));
    return true;
}

static bool is_binary(struct text line)
{
    bool found = false;
    for (size_t i = 0; i < line.length; i++)
        found |= (uint8_t)line.data[i] < ' ' && line.data[i] != '\t';
    return found;
}

/* Among lines that end in LF alone, a CR before it is data if the line is binary: a packed number's sign. */
static struct text without_return(const struct manner *manner, struct text line)
{
    if (LIKELY(!line.length || line.data[line.length - 1] != '\r'))
        return line;
    line.length -= manner->line_end.length > 1 || !is_binary((struct text){line.data, line.length - 1});
    line.length -=
        manner->line_end.length == strlen(DOUBLED_END) && line.length && line.data[line.length - 1] == '\r';
    return line;
}

/* A final END_MARK is data if its line is binary. */
static struct text without_end_mark(const struct manner *manner, struct text bytes)
{
    const struct text rest = chunker_before_end_mark(bytes);
    size_t start = rest.length;
    while (start && rest.data[start - 1] != manner_line_break(manner))
        start--;
    return manner->is_ebcdic || is_binary(text_after(rest, start)) ? bytes : rest;
}

struct cell *manner_cut_lines(const struct manner *manner, struct batch *batch)
{
    const struct text bytes = without_end_mark(manner, buffer_text(&batch->bytes));
    const char *start = bytes.data, *stop = start + bytes.length, wanted = manner_line_break(manner);
    size_t count = bytes.length && bytes.data[bytes.length - 1] != wanted;
    for (const char *at = start; (at = memchr(at, wanted, (size_t)(stop - at))); at++)
        count++;
    struct cell *cells = batch_make_records(batch, count) ? batch_array(batch, count, sizeof *cells) : NULL;
    for (size_t i = 0; cells && i < count; i++) {
        const char *end = memchr(start, wanted, (size_t)(stop - start));
        end = end ? end : stop;
        cells[i] = cell_of(without_return(manner, text_between(start, end)), CELL_TEXT);
        start = end + (end < stop);
    }
    return cells;
}

bool manner_append_record(const struct manner *manner, struct text record, struct buffer *out,
                          struct error *error)
{
    size_t prefix = manner->has_descriptors ? RDW_SIZE : 0;
    char *start = buffer_extend(out, prefix + record.length, error);
    if (!start)
        return false;
    char *end = mempcpy(start + prefix, record.data, record.length);
    if (prefix)
        write_descriptor(start, end);
    return buffer_append_text(out, manner->line_end, error);
}
