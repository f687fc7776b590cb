/*
 * Cuts a long list in a part, a sheet's rows or the shared strings, into pieces of whole items, so that
 * many threads can parse it.
 */
#pragma once

#include "format/kernels.h"
#include "format/xlsx/markup.h"
#include "value/scan.h"

enum { PIECE_SIZE = 256 << 10 };

/* Set the first five, and zero the rest. */
struct pieces {
    const struct expat *expat;
    struct part *part;
    const char *list, *item; /* the elements' names */
    bool numbered;           /* by the attribute `r`, or else as one more than the item before */

    size_t size;          /* of a piece, roughly */
    bool fixed_size;      /* by the variable KEYWAY_CHUNK */
    bool finished;        /* the last piece is out, and the part's checksum was right */
    uint32_t last_number; /* of the items handed out */

    const struct kernels *kernels;
    bool drained;
    char list_end[96], item_start[96], item_end[96]; /* with the list's prefix */
    struct buffer pending, markup;
};

/* Goes to the first item, and may be called again to start over. */
bool pieces_start(struct pieces *pieces, struct error *error);
/* Replaces the content of `piece`, and puts a NUL after it. Not once `finished`. */
bool pieces_next(struct pieces *pieces, struct buffer *piece, struct error *error);
/* Closes the part too. */
void pieces_release(struct pieces *pieces);

/*
 * Takes items from the start of `rest` while they are spelt as spreadsheets usually spell them, with the
 * effect that the handlers would have had. The text is valid UTF-8 and has a NUL after it.
 */
typedef bool usual_items(void *context, struct text *rest);

/*
 * Parses a piece with `take_usual`, and each item that this leaves with `xml`, where items are at depth 2.
 * Releases `xml`. Many threads at once.
 */
bool piece_parse(const struct pieces *pieces, struct text piece, usual_items *take_usual, struct xml *xml);

/* Takes the text up to a tag, or up to whatever else would need decoding: the caller looks for the tag. */
static ALWAYS_INLINE struct text scan_literal(struct text *rest)
{
    for (const char *at = rest->data;; at += LANES) {
        lanes bytes = lanes_load(at);
        lane_words stops = (lane_words)((bytes == '<') | (bytes == '&') | (bytes < ' ') |
                                        ((bytes == '_') & (lanes_load(at + 1) == 'x')));
        if (stops[0] | stops[1]) {
            at += stops[0] ? __builtin_ctzll(stops[0]) / 8 : 8 + __builtin_ctzll(stops[1]) / 8;
            struct text literal = text_between(rest->data, at);
            *rest = text_after(*rest, literal.length);
            return literal;
        }
    }
}

/* The usual string: one <t> element that needs no decoding. */
static ALWAYS_INLINE bool scan_string(struct text *rest, struct text *string)
{
    if (!scan_text(rest, TEXT("<t>")) && !scan_text(rest, TEXT("<t xml:space=\"preserve\">")))
        return false;
    *string = scan_literal(rest);
    return scan_text(rest, TEXT("</t>"));
}
