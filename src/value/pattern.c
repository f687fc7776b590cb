#include "value/pattern.h"

static bool is_wildcard(char byte)
{
    return byte == '*' || byte == '?';
}

static size_t next_character(struct text text, size_t at)
{
    do
        at++;
    while (at < text.length && (text.data[at] & 0xC0) == 0x80);
    return at;
}

/* A mismatch only ever lengthens the latest star: whatever an earlier one could take, it can take too. */
bool pattern_matches(struct text pattern, struct text text)
{
    size_t next = 0, at = 0, after_star = 0, star_end = 0;
    while (at < text.length) {
        bool more = next < pattern.length;
        if (more && pattern.data[next] == '*') {
            after_star = ++next;
            star_end = at;
            if (next == pattern.length)
                return true;
        } else if (more && (pattern.data[next] == '?' || pattern.data[next] == text.data[at])) {
            at = pattern.data[next++] == '?' ? next_character(text, at) : at + 1;
        } else if (after_star) {
            next = after_star;
            at = star_end = next_character(text, star_end);
        } else {
            return false;
        }
    }
    while (next < pattern.length && pattern.data[next] == '*')
        next++;
    return next == pattern.length;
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
