/*
 * The grammar of delimited text, one field at a time. This is the definition; scan_body.h is a faster way
 * to the same answer, for records whose quotes are all in order.
 *
 *   record = field { delimiter field } ( LF | CR LF | CR | end of file )
 *   field  = '"' { not a quote | '""' } '"' { blank }  |  { not a delimiter or a line end }
 *
 * A quote that starts a field but is not closed in that way is a flaw. It is then read as plain data, so
 * that a flawed record still has an end.
 */
#pragma once

#include "format/chunker.h"

struct dialect {
    char delimiter;
    bool quoting;
    bool spaced;         /* a space after a delimiter belongs to the delimiter */
    bool doubled_return; /* lines end in CR CR LF, as when CRLF is written in text mode on Windows */
    struct text comment; /* starts a line that is no record; may be empty */
};

enum ending { ENDING_NONE, ENDING_LF, ENDING_CRLF, ENDING_CR };

enum flaw { FLAW_NONE, FLAW_UNCLOSED, FLAW_TEXT_AFTER_QUOTE };

static inline bool dialect_is_comment(const struct dialect *dialect, const char *line, const char *end)
{
    return dialect->comment.length && text_starts_with(text_between(line, end), dialect->comment);
}

static inline bool dialect_is_spare_return(const struct dialect *dialect, const char *at, const char *end)
{
    return dialect->doubled_return && text_starts_with(text_between(at, end), TEXT("\r\r\n"));
}

/* The start of the field after the delimiter at `delimiter`. */
static inline const char *field_after(const struct dialect *dialect, const char *delimiter)
{
    return delimiter + 1 + (dialect->spaced && delimiter[1] == ' ');
}

/* The delimiter or line end after the field at `start`. Sets `flaw` only if there is one. */
const char *field_find_end(const struct dialect *dialect, const char *start, struct window window,
                           enum flaw *flaw);

/* The value of a padded field that starts with a quote. It is in `arena` if quotes were doubled. */
bool field_unquote(struct text field, struct text *value, struct arena *arena, struct error *error);

/* The next line end, whatever quotes there are. */
const char *line_find_end(const char *start, struct window window);
/* What follows the line end at `end`. */
const char *line_after(const char *end, struct window window);

enum line_content { LINE_FILLED, LINE_BLANK, LINE_BARE /* delimiters and blanks */ };

enum line_content line_content(const struct dialect *dialect, struct text line);

/* The length of the whole records at the start of `bytes`, which go on beyond them. */
size_t dialect_split(const struct dialect *dialect, struct text bytes);
/* The length of `records` without the lines at their end that are not LINE_FILLED. */
size_t dialect_trim(const struct dialect *dialect, struct text records);
