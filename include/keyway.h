/*
 * keyway adds columns from a reference table to records. Link with `pkg-config --cflags --libs keyway`.
 *
 * Errors     A call that can fail returns false or NULL, and stores a new error in its last argument, which
 *            may be NULL. The library never prints or exits, and installs no signal handler.
 * Ownership  What is returned without `const` is yours to free, and whatever frees takes NULL too. What is
 *            `const` lives as long as the object that gave it. Objects keep alive what they need of each
 *            other, so they may be freed in any order. Text that you pass is copied. An Arrow stream that
 *            you pass is moved, even by a call that fails. No pointer may be NULL unless its call says so.
 * Threads    Any number of threads may share a lookup. Everything else is for one thread at a time. No
 *            thread of the library outlives the call or the stream that started it.
 * Text       is UTF-8, but for paths.
 * Releases   may add calls, options, JSON members and values at the end of an enum. No struct changes.
 */
#ifndef KEYWAY_H
#define KEYWAY_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#ifdef __cplusplus
extern "C" {
#endif

/* ---- The Arrow C data and stream interfaces, as Apache Arrow fixes them ---- */

#ifndef ARROW_C_DATA_INTERFACE
#define ARROW_C_DATA_INTERFACE

#define ARROW_FLAG_DICTIONARY_ORDERED 1
#define ARROW_FLAG_NULLABLE 2
#define ARROW_FLAG_MAP_KEYS_SORTED 4

struct ArrowSchema {
    const char *format;
    const char *name;
    const char *metadata;
    int64_t flags;
    int64_t n_children;
    struct ArrowSchema **children;
    struct ArrowSchema *dictionary;
    void (*release)(struct ArrowSchema *);
    void *private_data;
};

struct ArrowArray {
    int64_t length;
    int64_t null_count;
    int64_t offset;
    int64_t n_buffers;
    int64_t n_children;
    const void **buffers;
    struct ArrowArray **children;
    struct ArrowArray *dictionary;
    void (*release)(struct ArrowArray *);
    void *private_data;
};

#endif

#ifndef ARROW_C_STREAM_INTERFACE
#define ARROW_C_STREAM_INTERFACE

struct ArrowArrayStream {
    int (*get_schema)(struct ArrowArrayStream *, struct ArrowSchema *out);
    int (*get_next)(struct ArrowArrayStream *, struct ArrowArray *out);
    const char *(*get_last_error)(struct ArrowArrayStream *);
    void (*release)(struct ArrowArrayStream *);
    void *private_data;
};

#endif

#pragma GCC visibility push(default)

typedef struct keyway_error keyway_error;
typedef struct keyway_options keyway_options;
typedef struct keyway_lookup keyway_lookup;
typedef struct keyway_cursor keyway_cursor;
typedef struct keyway_enrichment keyway_enrichment;
typedef struct keyway_output keyway_output;

/* Such as "0.2.2". */
const char *keyway_version(void);
/* Frees text that a call has returned. */
void keyway_free(char *text);

/* ---- Errors ---- */

typedef enum keyway_failure {
    KEYWAY_FAILED = 1,  /* bad data, or the system said no */
    KEYWAY_USAGE,       /* the options are wrong, whatever the records hold */
    KEYWAY_CLOSED,      /* whoever read the output has gone */
    KEYWAY_INTERRUPTED, /* by the callback of keyway_options_on_poll */
    KEYWAY_NO_MEMORY    /* an allocation has failed */
} keyway_failure;

keyway_failure keyway_error_kind(const keyway_error *error);
/* What is wrong and where, in the command line's words. */
const char *keyway_error_message(const keyway_error *error);
/* What to try; may be empty. */
const char *keyway_error_hint(const keyway_error *error);
void keyway_error_free(keyway_error *error);

/* ---- Options: all that a call works on. They may be used again, with a new stream of records. ---- */

keyway_options *keyway_options_new(keyway_error **error);
void keyway_options_free(keyway_options *options);

/*
 * `name` is the command line's, without dashes: "order-by". `value` is as it would be typed, or NULL for a
 * switch. Only an option that the command line may repeat can be set twice.
 */
bool keyway_options_set(keyway_options *options, const char *name, const char *value, keyway_error **error);

/* The records are in files, read in turn; "-" is standard input... */
bool keyway_options_add_input(keyway_options *options, const char *path, keyway_error **error);
/*
 * ...or in a stream of structs, which the next call uses up. It is read only on the thread that makes the
 * call or reads the result, but its arrays may be released on any.
 */
bool keyway_options_set_records(keyway_options *options, struct ArrowArrayStream *records,
                                keyway_error **error);

/* In place of the option "table": a stream, which is read at once, and held uncopied with the options... */
bool keyway_options_set_table(keyway_options *options, struct ArrowArrayStream *table, keyway_error **error);
/*
 * ...or an open lookup, along with its options; NULL takes it away. Others may be set beside them or over
 * them, but none that would need other rows or another index.
 */
void keyway_options_set_lookup(keyway_options *options, keyway_lookup *lookup);

/*
 * `is_cancelled` is asked between chunks of work, and only on the thread that made the call or reads the
 * stream. If it says so, the call fails with KEYWAY_INTERRUPTED and commits nothing. It may be NULL.
 */
void keyway_options_on_poll(keyway_options *options, bool (*is_cancelled)(void *context), void *context);
/* `trace`, unless NULL, gets the lines that the option "trace" asks for: from any thread, one at a time. */
void keyway_options_on_trace(keyway_options *options, void (*trace)(void *context, const char *line),
                             void *context);

/* ---- The commands. Their "figures" are the JSON that the option "stats" writes. ---- */

/* `keyway enrich`, into the file of the option "output", or else standard output. Returns the figures. */
char *keyway_enrich(const keyway_options *options, keyway_error **error);
/* `keyway run`, of the job file at `path`. Each "param" is NAME=VALUE. Returns the figures. */
char *keyway_run(const keyway_options *options, const char *path, keyway_error **error);
/* `keyway preview`: gives what it prints, and the same as JSON. Either pointer may be NULL. */
bool keyway_preview(const keyway_options *options, char **text, char **json, keyway_error **error);

typedef struct keyway_change {
    uint64_t added, removed, kept; /* rows */
    uint64_t version;              /* of the table afterwards */
} keyway_change;

/* `keyway table load`, into the stored table `name`. The records are the message. `change` may be NULL. */
bool keyway_table_load(const keyway_options *options, const char *name, keyway_change *change,
                       keyway_error **error);

/* ---- Lookups: a table that is loaded once, and never changes ---- */

/*
 * Loads the table. The options' callbacks are not used after the call. Values are kept as JSON and Arrow want
 * them, unless the option "to" names the format that the lookup is to write.
 */
keyway_lookup *keyway_lookup_open(const keyway_options *options, keyway_error **error);
void keyway_lookup_close(keyway_lookup *lookup);

/*
 * Writes the lookup to a file, which the same build of keyway can map on any machine, without its source.
 * The files of its table are refused, as they are for any output of a call that uses the lookup.
 */
bool keyway_lookup_save(const keyway_lookup *lookup, const char *path, keyway_error **error);
/* Refuses a damaged file, but cannot tell a forged one. Nobody may write into it while it is open. */
keyway_lookup *keyway_lookup_map(const char *path, keyway_error **error);

/* A key has a value for each condition, in the order in which they were set. These are the records' names. */
size_t keyway_lookup_key_count(const keyway_lookup *lookup);
const char *keyway_lookup_key_name(const keyway_lookup *lookup, size_t index);
/* The added columns. Here and above, an index beyond the count gives NULL. */
size_t keyway_lookup_column_count(const keyway_lookup *lookup);
const char *keyway_lookup_column_name(const keyway_lookup *lookup, size_t index);
/* The type of its values, as an ArrowSchema spells it: "u" is text, "l" a 64-bit integer, "+l" a list. */
const char *keyway_lookup_column_format(const keyway_lookup *lookup, size_t index);
/* The table's rows that the option "where" has left. */
uint64_t keyway_lookup_row_count(const keyway_lookup *lookup);
/* Whether getting a key may wait for a database, as it does where "cache" is "demand" or "none". */
bool keyway_lookup_may_wait(const keyway_lookup *lookup);

/* ---- Getting keys, through a cursor for each thread ---- */

/* What a value was at its source. Kinds other than text are spelt one way, whatever the options say. */
typedef enum keyway_kind {
    KEYWAY_TEXT,
    KEYWAY_NULL,
    KEYWAY_NUMBER,  /* in JSON's grammar */
    KEYWAY_BOOLEAN, /* true or false */
    KEYWAY_DATE,    /* ISO 8601 */
    KEYWAY_JSON     /* an array or an object */
} keyway_kind;

/* A view of text, with no NUL after it. In a key, NULL `data` is null as well. */
typedef struct keyway_value {
    const char *data;
    size_t length;
    keyway_kind kind;
} keyway_value;

/* A view of a C string, or null for NULL. */
static inline keyway_value keyway_text(const char *text)
{
    keyway_value value = {text, text ? strlen(text) : 0, text ? KEYWAY_TEXT : KEYWAY_NULL};
    return value;
}

/* Its values are the added columns, row after row. They live until the cursor is next used, or closed. */
typedef struct keyway_answer {
    size_t rows;                /* 0 on a miss; more than 1 only where "multiple" is "all" */
    const keyway_value *values; /* on a miss, one row of defaults or nulls */
} keyway_answer;

keyway_cursor *keyway_cursor_open(keyway_lookup *lookup, keyway_error **error);
void keyway_cursor_close(keyway_cursor *cursor);

/*
 * `key` points to a value for each condition. A miss is no failure. A value that cannot be read is one, and
 * so are matching rows that disagree; the cursor stays good.
 */
bool keyway_get(keyway_cursor *cursor, const keyway_value *key, keyway_answer *answer, keyway_error **error);
/* The same for `count` keys, one after another in `keys`, and several times as fast. A bad one fails all. */
bool keyway_get_batch(keyway_cursor *cursor, const keyway_value *keys, size_t count, keyway_answer *answers,
                      keyway_error **error);

/* ---- Enriching into an Arrow stream ---- */

typedef enum keyway_form {
    KEYWAY_WHOLE_RECORDS, /* the records' columns, and then the added ones */
    KEYWAY_CHANGES_ONLY,  /* only what you must attach to the records, if you have kept them */
    /* The same, but faster, for records that are all in memory: many chunks are fetched at a time. */
    KEYWAY_WHOLE_AT_ONCE,
    KEYWAY_CHANGES_AT_ONCE
} keyway_form;

/*
 * Loads the table, and fills `out` with a stream that enriches the options' stream of records as it is read.
 * Side files and a write-back are committed when its end is reached. The options' callbacks are used until it
 * is released; its schemas and arrays outlive it. On failure, `out` is marked as released.
 *
 * `text_format` is that of added text whose source gives it none: "u" (as NULL is), "U" or "vu".
 * The result and the stream count as one object, for one thread at a time; but each is freed by itself.
 */
keyway_enrichment *keyway_enrich_arrow(const keyway_options *options, keyway_form form,
                                       const char *text_format, struct ArrowArrayStream *out,
                                       keyway_error **error);
void keyway_enrichment_free(keyway_enrichment *enrichment);

enum {
    KEYWAY_NEW_COLUMN = -1,
    /*
     * The last of KEYWAY_CHANGES_ONLY, where rows may be dropped or repeated. For each row, it has the place
     * of its record among all, from 0, as a 64-bit integer.
     */
    KEYWAY_ORIGIN_COLUMN = -2
};

/* For a column of the stream: the place of the records' column that it is or replaces, or one of those. */
int64_t keyway_enrichment_target(const keyway_enrichment *enrichment, size_t column);
/* Whether `get_next` has met the stream's end, or has failed. */
bool keyway_enrichment_has_ended(const keyway_enrichment *enrichment);
/* Once it has: the figures, or the error that ended it. */
char *keyway_enrichment_figures(const keyway_enrichment *enrichment, keyway_error **error);

/* ---- Enriching into a format of your own, such as Parquet ---- */

/*
 * The calls come in this order, one at a time, from any thread. They must release or move the schema and each
 * array, and fail the run by returning false. `end` follows `begin` in any case, and `is_whole` tells whether
 * all records have come. Only then is the file worth finishing.
 */
typedef struct keyway_encoder {
    void *context;
    bool (*begin)(void *context, struct ArrowSchema *schema, keyway_output *output);
    bool (*add)(void *context, struct ArrowArray *records);
    bool (*end)(void *context, bool is_whole);
} keyway_encoder;

/*
 * As keyway_enrich, but `encoder` fills the output, at `path`, which is committed with the side files. The
 * columns of records from a file come as text.
 */
char *keyway_enrich_encoded(const keyway_options *options, const char *path, const keyway_encoder *encoder,
                            keyway_error **error);
/* Appends to that file: from one thread at a time, until `end` returns. If it fails, so does the run. */
bool keyway_output_write(keyway_output *output, const void *bytes, size_t length, keyway_error **error);

/* ---- For bindings to other languages, which so need know nothing of the options' syntax ---- */

typedef enum keyway_arity {
    KEYWAY_UNKNOWN, /* no option has that name */
    KEYWAY_SWITCH,  /* it takes no value */
    KEYWAY_SINGLE,  /* it is set once */
    KEYWAY_LIST     /* it may be set again and again */
} keyway_arity;

keyway_arity keyway_option_arity(const char *name);

/* Unless `value` is NULL, it is a pair: what "add", "on", "where" or "default" writes with `=`. */
typedef struct keyway_item {
    const char *text, *value;
} keyway_item;

/*
 * Sets an option that lists columns, or may be repeated. No character of a column's name or of a pair is
 * syntax. Any other item is read as it would be typed, such as "qty>0" for "where".
 */
bool keyway_options_set_items(keyway_options *options, const char *name, const keyway_item *items,
                              size_t count, keyway_error **error);

typedef enum keyway_side { KEYWAY_RECORDS, KEYWAY_TABLE } keyway_side;

/*
 * For each of a side's `count` column names, sets `is_read` to whether the options set so far may read that
 * column. The others need not be converted: in a stream, they may be of the null type.
 */
bool keyway_options_find_reads(const keyway_options *options, keyway_side side, const char *const *names,
                               size_t count, bool *is_read, keyway_error **error);

/* Says that a side's stream is read from this file, so that no side file, such as "stats", replaces it. */
bool keyway_options_note_file(keyway_options *options, keyway_side side, const char *path,
                              keyway_error **error);

#pragma GCC visibility pop

#ifdef __cplusplus
}
#endif

#endif
