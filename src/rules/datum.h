/*
 * The values of the rule language. Each is a string of bytes, and some are also numbers. Either form is made
 * from the other when it is first needed, and remembered.
 */
#pragma once

#include "batch/cell.h"
#include "batch/schema.h"
#include "rules/arithmetic.h"

enum form {
    FORM_TEXT = 1,
    FORM_NUMBER = 2,
    FORM_NO_NUMBER = 4, /* the text has been tried */
    /* How the text spells numbers. Without the first of these, as the input does. */
    FORM_MARKED = 8,
    FORM_POINT = 16,
    FORM_COMMA = 32,
    FORM_SEMICOLONS = 64,
    FORM_MARKS = FORM_MARKED | FORM_POINT | FORM_COMMA | FORM_SEMICOLONS,
};

/* The form of text with these marks, among records that have the notation `input`. */
static inline uint8_t form_of_marks(struct number_marks marks, const struct notation *input)
{
    if (marks.decimal == input->decimal && (marks.decimal || marks.semicolons == input->semicolons))
        return 0;
    return FORM_MARKED | (marks.decimal == DECIMAL_POINT ? FORM_POINT : 0) |
           (marks.decimal == DECIMAL_COMMA ? FORM_COMMA : 0) | (marks.semicolons ? FORM_SEMICOLONS : 0);
}

/* What the bytes are. A record stays in its file's encoding, so that its packed fields survive. */
enum page {
    PAGE_TEXT,   /* UTF-8, whose positions count characters; in all the rest they count bytes */
    PAGE_BYTES,  /* from a file that names no encoding */
    PAGE_BINARY, /* no characters, so the same in every encoding */
    PAGE_MIXED,  /* binary joined with UTF-8, which no longer tells them apart */
    PAGE_CODED,  /* plus the number of one of the rules' code pages */
};

struct datum {
    __int128 coefficient;
    const char *data; /* padded */
    uint32_t length;
    int8_t exponent;
    uint8_t form;
    uint8_t page;
    uint8_t kind; /* as a cell */
};

/*
 * A variable, a constant, or the result of one instruction. A result may point into its operands; a variable
 * that is assigned gets a copy in its own room, which only grows.
 */
struct holder {
    struct datum datum;
    struct buffer room;
};

static inline struct datum datum_of_text(struct text text, unsigned page)
{
    return (struct datum){0, text.data, (uint32_t)text.length, 0, FORM_TEXT, (uint8_t)page, CELL_TEXT};
}

static inline struct datum datum_of_cell(struct cell cell)
{
    return (struct datum){0, cell.data, cell.length, 0, FORM_TEXT, PAGE_TEXT, cell.kind};
}

/* Text that was made of `whole`, and so spells numbers as it does. */
static inline struct datum datum_made_of(const struct datum *whole, struct text text, unsigned page)
{
    struct datum datum = datum_of_text(text, page);
    const bool has_point = whole->kind == CELL_NUMBER && memchr(text.data, '.', text.length);
    datum.form |= has_point ? FORM_MARKED | FORM_POINT : whole->form & FORM_MARKS;
    return datum;
}

static inline struct datum datum_empty(void)
{
    return datum_of_cell(cell_empty(CELL_NULL));
}

static inline struct datum datum_of_number(struct decimal number)
{
    return (struct datum){number.coefficient, NULL,      0,          (int8_t)number.exponent,
                          FORM_NUMBER,        PAGE_TEXT, CELL_NUMBER};
}

static inline struct datum datum_of_integer(int64_t integer)
{
    return datum_of_number((struct decimal){integer, 0});
}

static inline struct text datum_bytes(const struct datum *datum)
{
    return (struct text){datum->data, datum->length};
}

static inline struct decimal datum_number(const struct datum *datum)
{
    return (struct decimal){datum->coefficient, datum->exponent};
}
