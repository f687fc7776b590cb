#include "format/delimited/dialect.h"

static const char *reached_end(struct window window)
{
    return window.whole ? window.end : NULL;
}

static bool ends_field(const struct dialect *dialect, char byte)
{
    return byte == dialect->delimiter || is_line_end(byte);
}

/* Where the field that opens with the quote at `opening` ends; `opening` itself if it has a flaw. */
static const char *find_quoted_end(const struct dialect *dialect, const char *opening, struct window window,
                                   enum flaw *flaw)
{
    const char *at = opening;
    do {
        at = memchr(at + 1, '"', (size_t)(window.end - at - 1));
        if (!at) {
            *flaw = FLAW_UNCLOSED;
            return window.whole ? opening : NULL;
        }
    } while (++at < window.end && *at == '"');

    while (at < window.end && is_blank(*at) && *at != dialect->delimiter)
        at++;
    if (at == window.end)
        return reached_end(window);
    if (ends_field(dialect, *at))
        return at;
    /* On a later line, what looked like the closing quote is more likely another field's opening one. */
    *flaw = line_find_end(opening, (struct window){at, false}) ? FLAW_UNCLOSED : FLAW_TEXT_AFTER_QUOTE;
    return opening;
}

const char *field_find_end(const struct dialect *dialect, const char *start, struct window window,
                           enum flaw *flaw)
{
    if (dialect->quoting && start < window.end && *start == '"') {
        const char *end = find_quoted_end(dialect, start, window, flaw);
        if (end != start)
            return end;
    }
    for (const char *at = start; at < window.end; at++) {
        if (ends_field(dialect, *at))
            return at;
    }
    return reached_end(window);
}

bool field_unquote(struct text field, struct text *value, struct arena *arena, struct error *error)
{
    const char *from = field.data + 1, *end = memrchr(from, '"', field.length - 1);
    *value = end ? text_between(from, end) : field;
    const char *quote = end ? memchr(from, '"', value->length) : NULL;
    if (!quote)
        return true;

    char *copy = arena_take(arena, value->length, error), *out = copy;
    if (!copy)
        return false;
    while (from < end) {
        const lanes bytes = lanes_load(from);
        const size_t held = MIN((size_t)(end - from), (size_t)LANES);
        const unsigned quotes = lanes_mask((lanes)(bytes == '"')) & ((1u << held) - 1);
        const size_t taken = quotes ? (size_t)__builtin_ctz(quotes) + 1 : held;
        memcpy(out, &bytes, LANES);
        out += taken;
        from += taken + (quotes != 0);
    }
    *value = text_between(copy, out);
    return true;
}

const char *line_find_end(const char *start, struct window window)
{
    for (const char *at = start; at < window.end; at++) {
        if (is_line_end(*at))
            return at;
    }
    return reached_end(window);
}

const char *line_after(const char *end, struct window window)
{
    if (!end || end == window.end)
        return end;
    if (*end == '\r' && end + 1 == window.end)
        return reached_end(window);
    return end + (*end == '\r' && end[1] == '\n' ? 2 : 1);
}

/* With the form feed of a printed report, and the Ctrl-Z that ends a DOS file. */
static bool is_white(char byte)
{
    return is_blank(byte) || byte == '\f' || byte == '\v' || byte == END_MARK;
}

enum line_content line_content(const struct dialect *dialect, struct text line)
{
    enum line_content content = LINE_BLANK;
    for (size_t i = 0; i < line.length; i++) {
        if (line.data[i] == dialect->delimiter)
            content = LINE_BARE;
        else if (!is_white(line.data[i]))
            return LINE_FILLED;
    }
    return content;
}

static const char *line_find_start(const char *first, const char *at)
{
    for (const char *ending = "\n\r"; *ending; ending++) {
        const char *found = memrchr(first, *ending, (size_t)(at - first));
        first = found ? found + 1 : first;
    }
    return first;
}

/*
 * An odd run of quotes after an ordinary byte either closes a field or is data in an unquoted one. Either
 * way what follows is outside quotes, whatever came before. Returns the last such place before `limit`.
 */
static const char *find_outside(const struct dialect *dialect, const char *first, const char *limit)
{
    while (limit > first && limit[-1] == '"') /* a run that the limit cuts cannot be counted */
        limit--;
    for (const char *last; (last = memrchr(first, '"', (size_t)(limit - first)));) {
        for (limit = last; limit > first && limit[-1] == '"';)
            limit--;
        if (limit == first || (last - limit) % 2 || ends_field(dialect, limit[-1]) || limit[-1] == ' ')
            continue;
        const char *line = dialect->comment.length ? line_find_start(first, limit) : limit;
        if (!dialect_is_comment(dialect, line, last + 1))
            return last + 1;
        limit = line;
    }
    return first;
}

/* The start of the last line that begins in `from`..`to`, or NULL. */
static const char *find_last_line(const char *from, const char *to, const char *end)
{
    for (size_t returns = 0; to == end - returns && returns < 2 && to > from && to[-1] == '\r'; returns++)
        to--; /* an LF may follow */
    const char *line = line_find_start(from, to);
    return line > from ? line : NULL;
}

/* Goes from quote to quote, starting outside them at `at`, and returns the last record start passed. */
static const char *find_last_record(const struct dialect *dialect, struct text bytes, const char *at)
{
    const char *first = bytes.data, *record = first;
    struct window window = {first + bytes.length, false};
    while (at) {
        const char *quote = dialect->quoting ? memchr(at, '"', (size_t)(window.end - at)) : NULL;
        const char *line = find_last_line(at, quote ? quote : window.end, window.end);
        record = line ? line : record;
        if (!quote)
            break;
        enum flaw flaw;
        if ((line || at == first) && dialect_is_comment(dialect, record, window.end))
            at = line_find_end(quote, window);
        else if (quote == first || ends_field(dialect, quote[-1]) ||
                 (quote - 1 > first && quote[-2] == dialect->delimiter &&
                  field_after(dialect, quote - 2) == quote))
            at = field_find_end(dialect, quote, window, &flaw);
        else
            at = quote + 1;
    }
    return record;
}

size_t dialect_split(const struct dialect *dialect, struct text bytes)
{
    enum { TAIL = 1024 }; /* likely to hold a line end */
    const char *first = bytes.data, *outside = first;
    if (dialect->quoting && bytes.length > TAIL)
        outside = find_outside(dialect, first, first + bytes.length - TAIL);
    const char *record = find_last_record(dialect, bytes, outside);
    if (record == first && outside != first)
        record = find_last_record(dialect, bytes, first);
    return (size_t)(record - first);
}

size_t dialect_trim(const struct dialect *dialect, struct text records)
{
    const char *first = records.data, *end = first + records.length, *at = end;
    while (at > first && (is_line_end(at[-1]) || is_white(at[-1]) || at[-1] == dialect->delimiter))
        at--;
    struct window window = {end, true};
    if (at == first)
        return 0;
    at = line_find_end(at, window);
    return (size_t)(line_after(at + dialect_is_spare_return(dialect, at, end), window) - first);
}
