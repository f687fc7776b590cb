/* Finds which of a file's first lines is its header, and which delimiter that uses. */
#pragma once

#include "format/delimited/delimited.h"

struct header_search {
    const struct stream *stream;
    const struct reader_request *request;
    struct dialect dialect; /* its delimiter is the one taken when the line has none */
    const char *choices;    /* the delimiters to try */
    bool has_header;        /* if not, the first line that is filled decides */
    size_t expected_fields; /* by --columns, or 0 */
    struct text bytes;
    struct window window;
    uint64_t first_line;
};

/* One line, read with one delimiter. */
struct heading {
    const char *start, *end;
    struct dialect dialect;
    struct schema names;
    enum flaw flaw;
};

enum search_result { SEARCH_FOUND, SEARCH_NO_LINE, SEARCH_NEEDS_MORE, SEARCH_FAILED };

/*
 * If no line holds all the named columns, this gives the likeliest one, so that whoever looks for the
 * columns can say which is missing. The caller releases `names`.
 */
enum search_result header_find(const struct header_search *search, struct heading *heading,
                               struct error *error);
