/* Where the records of a JSON file start and end. */
#include "format/json/grammar.h"
#include "format/json/json.h"
#include "value/characters.h"

/* A fault this near the end of what has been read may be a token that is merely cut. */
static bool may_be_cut(const char *fault, struct text bytes)
{
    const char *end = bytes.data + bytes.length;
    const char *token_end = fault + strspn(fault, "+-.0123456789ABCDEFIN\\abcdefilnrstuy");
    return token_end >= end;
}

/* False if more bytes are needed. */
static bool find_framing(struct json_reader *self, struct text bytes)
{
    const char *start = json_skip_space(bytes.data), *at = start, *end = bytes.data + bytes.length;
    self->framing = *start == '[' ? FRAMING_ARRAY : FRAMING_LINES;
    if (*start != '{')
        return start < end;
    bool faulty = json_check(&at, false) != NULL;
    bool spreads = text_has_line_end(text_between(start, at));
    if (faulty ? spreads && (self->reader.format == FORMAT_JSON || is_line_end(start[1]))
               : spreads || *json_skip_blanks(at) == '{')
        self->framing = FRAMING_SEQUENCE;
    return faulty ? !may_be_cut(at, bytes) : spreads || json_skip_blanks(at) + (*at == '\r') < end;
}

bool json_start(struct json_reader *self, const char *path, const struct reader_request *request,
                struct error *error)
{
    struct chunker *chunker = &self->reader.chunker;
    chunker_release(chunker);
    *chunker = (struct chunker){0};
    if (!reader_start(&self->reader, path, request, true, error))
        return false;
    for (;;) {
        const struct text head = chunker_peek(chunker), rest = text_after(head, text_marks_length(head));
        self->marked = rest.length < head.length;
        bool known = find_framing(self, rest);
        const char *first_end = head.data + strcspn(head.data, "\r\n");
        known &= !is_line_end(*first_end) || chunker_pass_line_end(chunker, first_end);
        if (chunker->ended || (known && !text_starts_with(TEXT(UTF8_MARK), rest))) {
            const char *line_end = memchr(head.data, '\n', head.length);
            self->crlf = line_end && line_end > head.data && line_end[-1] == '\r';
            chunker_skip(chunker, head.length - rest.length);
            return true;
        }
        if (!chunker_peek_further(chunker, &self->reader.stream, error))
            return false;
    }
}

static size_t split_lines(const struct chunker *chunker, struct text bytes)
{
    const char *last = memrchr(bytes.data, '\n', bytes.length);
    if (!last)
        last = memrchr(bytes.data, '\r', chunker_settled_length(chunker, bytes));
    return last ? (size_t)(last + 1 - bytes.data) : 0;
}

/* Whether bytes that hold no whole object are wrong already, so that reading on would only hide the fault. */
static bool is_hopeless(const struct json_reader *self, struct text bytes, bool first)
{
    bytes = chunker_before_end_mark(bytes);
    const char *at = json_skip_space(bytes.data), *end = bytes.data + bytes.length;
    if (self->framing == FRAMING_ARRAY && *at == (first ? '[' : ','))
        at = json_skip_space(at + 1);
    if (*at == ']')
        return json_skip_space(at + 1) < end;
    if (*at != '{')
        return at < end;
    json_check(&at, false);
    return !may_be_cut(at, bytes);
}

size_t json_split(const struct json_reader *self, struct text bytes, bool first)
{
    if (self->framing == FRAMING_LINES)
        return split_lines(&self->reader.chunker, bytes);
    size_t whole = self->reader.chunker.kernels->find_objects_end(bytes);
    return !whole && is_hopeless(self, bytes, first) ? bytes.length : whole;
}

size_t json_column_after(size_t column, struct text bytes)
{
    for (const char *line_end = "\n\r"; *line_end; line_end++) {
        const char *last = memrchr(bytes.data, *line_end, bytes.length);
        if (last) {
            bytes = text_between(last + 1, bytes.data + bytes.length);
            column = 0;
        }
    }
    return column + characters_count(bytes);
}
