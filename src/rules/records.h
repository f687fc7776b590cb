/*
 * A source for the engine's tables, made of what LOOKUP searches: records with no header. Its two columns
 * are `key`, cut from the record, and `record`, whose bytes may be anything. Blank records are left out.
 */
#pragma once

#include "rules/rules.h"

enum origin_kind { ORIGIN_FILE, ORIGIN_TABLE, ORIGIN_STORE };

struct origin {
    enum origin_kind kind;
    struct rules_binding binding; /* whose path is the name of a table, and NULL if nothing is bound */
    struct text lines;            /* of an inline table */
};

/* `length` bytes from byte `start`, or if there is a delimiter, field `start`. Both count from 1. */
struct key_place {
    uint32_t start, length;
    struct text delimiter;
    bool delimiter_is_binary;
};

/* How the records are kept. */
struct manner {
    struct key_place place;
    char blank;
    bool is_ebcdic;

    /* Found when the source is opened. */
    struct text line_end; /* empty unless they are lines */
    bool has_descriptors;
    bool is_marked; /* with UTF-8's byte order mark */
};

static inline struct text text_trim_byte(struct text text, char blank)
{
    while (text.length && text.data[0] == blank)
        text = text_after(text, 1);
    while (text.length && text.data[text.length - 1] == blank)
        text.length--;
    return text;
}

/* A field is taken without the blanks around it. Any other key is short if the record is. */
struct text manner_key(const struct manner *manner, struct text record);

/* All arguments outlive the source. The options are those of its plan. */
struct source *records_source_create(const struct origin *origin, struct manner *manner,
                                     const struct options *options, const struct observer *observer,
                                     struct error *error);
