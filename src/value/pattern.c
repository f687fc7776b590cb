#include "value/pattern.h"

enum { SHORT_PIECE = 16, MOST_COST = 256 };

static bool is_wildcard(char byte)
{
    return byte == '*' || byte == '?';
}

/* A piece is a part of a pattern with no star. Takes what fits it from the start of the text. */
static inline bool take_start(struct text piece, struct text *text)
{
    const char *at = text->data, *end = at + text->length;
    for (size_t i = 0; i < piece.length; i++) {
        if (at == end || (piece.data[i] != *at && piece.data[i] != '?'))
            return false;
        for (at++; piece.data[i] == '?' && at < end && is_continuation(*at);)
            at++;
    }
    *text = text_between(at, end);
    return true;
}

static bool fits_end(struct text piece, struct text text)
{
    const char *at = text.data + text.length;
    for (size_t i = piece.length; i--;) {
        if (at == text.data || (*--at != piece.data[i] && piece.data[i] != '?'))
            return false;
        while (piece.data[i] == '?' && at > text.data && is_continuation(*at))
            at--;
    }
    return true;
}

/* Takes the text up to the end of the first place that fits. memmem is linear, but slow to start. */
static bool take_through(struct text piece, struct text *text)
{
    if (piece.length > SHORT_PIECE && !memchr(piece.data, '?', piece.length)) {
        const char *found = memmem(text->data, text->length, piece.data, piece.length);
        if (found)
            *text = text_between(found + piece.length, text->data + text->length);
        return found != NULL;
    }
    while (!take_start(piece, text)) {
        if (text->length <= piece.length)
            return false;
        take_start(TEXT("?"), text);
        const char *next = *piece.data == '?' ? text->data : memchr(text->data, *piece.data, text->length);
        if (!next)
            return false;
        *text = text_between(next, text->data + text->length);
    }
    return true;
}

/* Cuts off the first piece and its star. If there is no star, it leaves the pattern as it is. */
static inline bool cut_piece(struct text *pattern, struct text *piece)
{
    for (size_t i = 0; i < pattern->length; i++) {
        if (pattern->data[i] == '*') {
            *piece = (struct text){pattern->data, i};
            *pattern = text_after(*pattern, i + 1);
            return true;
        }
    }
    return false;
}

/* The first place that fits a piece is the best: it leaves the most for the pieces after it. */
bool pattern_matches(struct text pattern, struct text text)
{
    struct text piece;
    if (!cut_piece(&pattern, &piece))
        return take_start(pattern, &text) && !text.length;
    if (!take_start(piece, &text))
        return false;
    while (cut_piece(&pattern, &piece)) {
        if (!take_through(piece, &text))
            return false;
    }
    return fits_end(pattern, text);
}

size_t pattern_cost(struct text pattern)
{
    size_t cost = 0;
    struct text piece;
    for (cut_piece(&pattern, &piece); cut_piece(&pattern, &piece);) {
        if (memchr(piece.data, '?', piece.length))
            cost = MAX(cost, piece.length);
    }
    return cost;
}

bool pattern_check(struct text pattern, struct error *error)
{
    if (pattern.length <= MOST_COST || pattern_cost(pattern) <= MOST_COST)
        return true;
    fail(error, "between two stars, the pattern %s has a ? and more than the limit of %d bytes",
         quoted(pattern).text, MOST_COST);
    return error_hint(error, "shorten that part, or put a * for the ?");
}

struct text pattern_prefix(struct text pattern)
{
    size_t length = 0;
    while (length < pattern.length && !is_wildcard(pattern.data[length]))
        length++;
    return (struct text){pattern.data, length};
}

struct text pattern_suffix(struct text pattern)
{
    size_t start = pattern.length;
    while (start && !is_wildcard(pattern.data[start - 1]))
        start--;
    return text_after(pattern, start);
}

bool pattern_next_literal(struct text *pattern, struct text *literal)
{
    while (pattern->length && is_wildcard(*pattern->data))
        *pattern = text_after(*pattern, 1);
    *literal = pattern_prefix(*pattern);
    *pattern = text_after(*pattern, literal->length);
    return literal->length;
}
