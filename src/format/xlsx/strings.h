/* A workbook's strings: how they are spelt, and the list of those that cells share. */
#pragma once

#include "format/xlsx/markup.h"

/* Zeroed, it is empty. The texts are padded. */
struct strings {
    struct text *texts;
    size_t count;
    struct string_block *blocks;
};

bool strings_load(struct strings *strings, struct archive *archive, const struct expat *expat,
                  const char *path, unsigned threads, struct error *error);
void strings_release(struct strings *strings);

/* For the start of an element inside a string: gathers the text of its runs, but not their readings. */
void string_gather(struct xml *xml, struct text name, struct buffer *text);

enum { ESCAPE_LENGTH = sizeof "_x000D_" - 1 };

/* The UTF-16 unit that `text` starts with if it starts like `_x000D`, else -1. A whole escape ends in `_`. */
int string_escaped_unit(struct text text);
/* Decodes the escapes in place, and returns the new length. */
size_t string_unescape(char *text, size_t length);
