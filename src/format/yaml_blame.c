/* Shows the line of a mistake. It goes by the line's text, since a broken file has no tree. */
#include "format/yaml.h"

#include <stdio.h>
#include <strings.h>

enum { SHOWN_BEFORE = 80, SHOWN_BYTES = 200 };

static const char *find_after(struct text text, const char *const *marks, size_t count)
{
    for (size_t at = 0; at < text.length; at++) {
        for (size_t i = 0; i < count; i++) {
            size_t length = strlen(marks[i]);
            if (length <= text.length - at && strncasecmp(text.data + at, marks[i], length) == 0)
                return text.data + at + length;
        }
    }
    return NULL;
}

const char *yaml_find_secret(struct text text)
{
    static const char *const marks[] = {"://",   "odbc:",      "postgresql:", "pwd",        "password",
                                        "token", "identified", "secret",      "credentials"};
    return find_after(text, marks, COUNT_OF(marks));
}

/* Also gives the last line up to that one that is not indented. */
static struct text find_line(struct text rest, size_t number, struct text *heading)
{
    for (;; number--) {
        size_t length = 0;
        while (length < rest.length && rest.data[length] != '\n' && rest.data[length] != '\r')
            length++;
        struct text line = {rest.data, length};
        if (length && !strchr(" \t#", *line.data) && memchr(line.data, ':', length))
            *heading = line;
        if (!number || length == rest.length)
            return number ? TEXT("") : line;
        rest = text_after(rest, length);
        rest = text_after(rest, text_starts_with(rest, TEXT("\r\n")) ? 2 : 1);
    }
}

/* From where a password may start, to the end of its quotes if another key follows them, or of the line. */
static struct text find_hidden(struct text line)
{
    const char *start = yaml_find_secret(line), *end = line.data + line.length, *opener = start;
    if (!start)
        return text_between(end, end);
    while (opener > line.data && *opener != '"' && *opener != '\'')
        opener--;
    bool is_quoted = opener - line.data >= 2 && opener < start && memcmp(opener - 2, ": ", 2) == 0;
    const char *closer = is_quoted ? memchr(start, *opener, (size_t)(end - start)) : NULL;
    bool is_closed = closer && closer[-1] != '\\' &&
                     text_starts_with(text_between(closer + 1, end), TEXT(", ")) &&
                     !yaml_find_secret(text_between(closer, end));
    return text_between(start, is_closed ? closer : end);
}

/* A job's parameters and connections may hold a password under any name. */
static struct text choose_hidden(const struct yaml_file *file, size_t number, struct text line,
                                 struct text heading)
{
    static const char *const sections[] = {"params", "connections"};
    for (size_t i = 0; i < BUFFER_COUNT(&file->private_lines, size_t); i++) {
        if (BUFFER_ITEMS(&file->private_lines, size_t)[i] == number)
            return line;
    }
    if (!find_after(heading, sections, COUNT_OF(sections)))
        return find_hidden(line);
    const char *colon = memmem(line.data, line.length, ": ", 2), *secret = yaml_find_secret(line);
    return colon ? text_between(secret && secret < colon ? secret : colon + 2, line.data + line.length)
                 : line;
}

static void show_line(struct text line, struct text hidden, size_t column, struct error *error)
{
    char shown[SHOWN_BYTES + 2 * SPELT_CHARACTER], spelt[SPELT_CHARACTER];
    size_t length = 0, width = 0, caret = 0;
    for (size_t at = 0; line.length && length < SHOWN_BYTES; at++) {
        const char *character = line.data;
        bool is_hidden = character >= hidden.data && character < hidden.data + hidden.length;
        size_t size = (size_t)spell_character(&line, spelt);
        if (at + SHOWN_BEFORE < column || (is_hidden && character > hidden.data))
            continue;
        caret = at <= column ? width : caret;
        size = is_hidden ? strlen("***") : size;
        memcpy(shown + length, is_hidden ? "***" : spelt, size);
        width += shown[length] & 0x80 ? 1 : size;
        length += size;
    }
    size_t used = strlen(error->message);
    if (length)
        snprintf(error->message + used, sizeof error->message - used, "\n    %.*s\n    %*s^", (int)length,
                 shown, (int)caret, "");
}

bool yaml_blame(const struct yaml_file *file, struct yaml_place place, struct error *error)
{
    error_place(error, "%s, line %zu, column %zu", file->path, place.line + 1, place.column + 1);
    struct text heading = TEXT(""), line = find_line(buffer_text(&file->bytes), place.line, &heading);
    if (!file->is_private)
        show_line(line, choose_hidden(file, place.line, line, heading), place.column, error);
    return false;
}
