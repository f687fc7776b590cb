#include "format/json/text.h"

static const char escaped_bytes[] = "\"\\\b\f\n\r\t/", escape_letters[] = "\"\\bfnrt/";

static bool needs_escape(char byte)
{
    return (uint8_t)byte < ' ' || byte == '"' || byte == '\\';
}

static char *put_escaped(char *at, struct text text)
{
    for (size_t i = 0; i < text.length; i++) {
        char byte = text.data[i];
        if (!needs_escape(byte)) {
            *at++ = byte;
            continue;
        }
        const char *known = memchr(escaped_bytes, byte, sizeof escaped_bytes - 1);
        if (known) {
            *at++ = '\\';
            *at++ = escape_letters[known - escaped_bytes];
        } else {
            const char long_form[] = {
                '\\', 'u', '0', '0', (char)('0' + byte / 16), "0123456789abcdef"[byte % 16]};
            at = mempcpy(at, long_form, sizeof long_form);
        }
    }
    return at;
}

bool json_write_value(struct buffer *out, struct cell cell, struct error *error)
{
    struct text text = cell_text(cell);
    if (cell.kind != CELL_TEXT && !text.length)
        return buffer_append_text(out, TEXT("null"), error);
    if (cell.kind != CELL_TEXT && cell.kind != CELL_DATE)
        return buffer_append_text(out, text, error);

    size_t escapes = count_special(text, '"');
    char *at = buffer_reserve(out, text.length + 5 * escapes + 2, error);
    if (!at)
        return false;
    *at++ = '"';
    at = escapes ? put_escaped(at, text) : copy_padded(at, text.data, text.length);
    *at++ = '"';
    out->length = (size_t)(at - out->data);
    return true;
}
