/* COBOL copybooks: cobol.c finds the words, entry.c reads their entries, and copybook.c lays those out. */
#pragma once

#include "format/fixed/layout.h"

/* Adds the copybook's fields to an empty layout, whose `end` becomes the record's length. */
bool copybook_read(struct layout *layout, const char *path, struct error *error);

/* Appends the program text alone, with every line in its place, and a NUL after it. */
bool cobol_extract(struct text source, struct buffer *code, struct error *error);

/* Reads what cobol_extract made. */
struct lexer {
    const char *next;
    struct text word; /* a word, a literal or a full stop; empty at the end */
    size_t line;      /* of that word, counted from 1 */
};

void lexer_advance(struct lexer *lexer);

/* One data description, as it was written. */
struct entry {
    size_t line;
    uint32_t level;        /* 0 for a condition name, which has no bytes */
    struct text name;      /* empty for FILLER */
    struct text redefines; /* may be empty */
    struct text picture;   /* empty for a group */
    uint32_t occurs;       /* 0 without the clause */
    enum storage usage;    /* zoned for DISPLAY; text if none is stated */
    bool has_sign, sign_leads, sign_separate;
    bool blank_when_zero;
};

/* Reads up to and past the full stop. A failure has no place: it is at the lexer's line. */
bool entry_parse(struct lexer *lexer, struct entry *entry, struct error *error);

/* The length and type of an entry that has a picture. */
bool entry_describe(const struct entry *entry, struct field *field, struct error *error);
