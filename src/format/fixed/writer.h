/* What writer.c, which plans a fixed-width output, shares with render.c, which writes its records. */
#pragma once

#include "format/fixed/fixed.h"

/* A column's place in the output. */
struct slot {
    size_t column;
    struct field field;
    enum side side; /* whose file the values come from, for the notation of numbers */
};

/*
 * A record is `width` positions, of its own bytes or else of blanks, with the inner slots written over
 * them, and then the added slots, which are text.
 */
struct fixed_writer {
    struct writer writer;
    const struct fixed_reader *source; /* NULL unless the records are fixed-width too */
    struct layout layout;              /* of the output, if they are not */
    enum framing framing;
    const struct code_page *code_page;
    enum zones zones;
    char blank;
    struct text line_end; /* for a record that has none; empty unless they are lines */
    struct notation notations[2];
    struct slot *slots; /* the inner ones by position, then the added ones */
    size_t inner_count, count;
    size_t width, added_width;
};

extern const struct writer_operations fixed_writer_operations;

bool fixed_prepare_writer(struct writer *writer, struct error *error);
bool fixed_render(struct writer *writer, struct batch *batch, struct buffer *out);
