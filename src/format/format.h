/* What every file format provides: a reader, and a writer. */
#pragma once

#include "format/chunker.h"
#include "io/output.h"
#include "options/options.h"

struct reader_request {
    const struct options *options;
    enum side side;
    const struct text *named; /* the columns that options name; they help to find a header */
    size_t named_count;
    /* Where each record has columns of its own, the schema has the named ones, and these too. */
    const struct text *optional;
    size_t optional_count;
    const struct text *guessed; /* like those, but one that the first records lack is hidden */
    size_t guessed_count;
    bool every_column;          /* all columns will be asked for, and not only those */
    bool shown;                 /* those that the first records have will be, to be looked at */
    bool is_message;            /* a table that is being stored, though it has the input's options */
    const struct reader *first; /* for a later input, whose columns must come out as this one's */
    /* If set, a path is only a name: this brings the file, and says where to open it, or returns NULL. */
    const char *(*fetch)(void *context, const char *name, struct error *error);
    void *fetch_context;
};

/* The first member of each format's stream. Closing the stream closes the reader. */
struct reader {
    struct stream stream;
    enum format_name format;
    bool format_stated;       /* by an option or an extension */
    struct chunker chunker;   /* zeroed in a format that is not cut into chunks */
    struct encoding encoding; /* as found */
};

struct writer;

struct writer_operations {
    /* Writes what goes before the first record. Only now are the tables loaded, and the columns' widths
     * known. */
    bool (*begin)(struct writer *writer, struct error *error);
    /*
     * Appends the records of the writer's fate, and for FATE_MAIN the comments. Many threads at once. A
     * record that cannot be written is batch_fail; false means that the batch is of no use.
     */
    bool (*render)(struct writer *writer, struct batch *batch, struct buffer *out);
    /* In input order, delivers what `render` made, which is packed. NULL if output_deliver will do. */
    bool (*deliver)(struct writer *writer, struct parcel *parcel, struct error *error);
    /* Writes what goes after the last record. May be NULL. */
    bool (*end)(struct writer *writer, struct error *error);
    void (*close)(struct writer *writer);
    /*
     * The width that a value takes, in a format whose columns have one; else NULL. Added columns without a
     * width get their widest value's before `begin`. Many threads at once.
     */
    size_t (*measure)(const struct writer *writer, struct text text);
};

/* The first member of each format's writer. All that it points to outlives it. */
struct writer {
    const struct writer_operations *operations;
    const struct options *options;
    const struct reader *source; /* the first input; NULL if the records come from no file */
    const struct schema *schema; /* the source's columns, then the added ones */
    struct output *output;
    enum format_name format;
    enum fate fate; /* any but FATE_MAIN is a side file, which takes records as they were read */

    /* Set by `prepare`. */
    char separator;     /* rows with this between their cells are the quickest to write; 0 if none is */
    bool renders_items; /* for its `deliver`, and not the output's bytes, so they are not packed */
};

struct format {
    /* `reader` is zeroed but for its first member, and the caller closes it on failure. Sets the schema. */
    bool (*open)(struct reader *reader, const char *path, const struct reader_request *request,
                 struct error *error);
    size_t reader_size;
    const struct stream_operations *stream_operations;
    /* Whether the records of two files with the same columns can go into one output. NULL means always. */
    bool (*same_dialect)(const struct reader *first, const struct reader *other);

    /* `writer` is zeroed but for its first member, and is closed by the caller on failure. */
    bool (*prepare)(struct writer *writer, struct error *error);
    size_t writer_size;
    const struct writer_operations *writer_operations;
    bool keeps_kinds;  /* numbers are written as numbers, so `--add price:number` makes CELL_NUMBER */
    bool keeps_arrays; /* so `--multiple list` makes CELL_JSON */
};

extern const struct format format_delimited, format_json, format_fixed, format_xlsx, format_lines;

const struct format *format_of(enum format_name name);

/* By --layout or --copybook. */
bool format_has_layout(const struct options *options, enum side side);
/* Under --to fixed, a layout is the output's if the input has another format. */
bool format_lays_out_output(const struct options *options, enum side side);
/* The format that the options or a file's name say; `stated` is false if neither does. */
enum format_name format_for_input(const struct options *options, enum side side, const char *path,
                                  bool *stated);
/* Whether records keep their bytes from one of these to the other. */
bool format_stays(enum format_name from, enum format_name to);

/* Opens a file in the format that the options or its name say. */
struct reader *reader_open(const char *path, const struct reader_request *request, struct error *error);

/* For a format's `open`: starts the chunker, with the side's --encoding if `decode`, and refuses an empty
 * file. */
bool reader_start(struct reader *reader, const char *path, const struct reader_request *request, bool decode,
                  struct error *error);
/* For a format's `cancel` and `close`. */
void reader_cancel(struct stream *stream);
void reader_close(struct stream *stream);

/* Fails unless `other` could be a continuation of `first`. */
bool reader_check_alike(const struct reader *first, const struct reader *other, struct error *error);

/* The format of the output for `fate` at `path`, when the input's is `source`. */
enum format_name format_for_output(const struct options *options, enum format_name source, enum fate fate,
                                   const char *path);

/* Makes a writer like `request`, whose `operations` and `output` are filled in here. */
struct writer *writer_open(const struct writer *request, struct outputs *outputs, const char *path,
                           const char *option, struct error *error);
/* Its first half, which needs no schema. */
struct output *writer_open_output(const struct writer *request, struct outputs *outputs, const char *path,
                                  const char *option, struct error *error);
/* Takes NULL too. */
void writer_close(struct writer *writer);
