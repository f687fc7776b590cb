/* Cuts a file's bytes into chunks of whole records, for any format that can say where a record ends. */
#pragma once

#include "batch/stream.h"
#include "format/kernels.h"
#include "io/input.h"

enum { RECORD_LIMIT = 64 << 20 };

/* What CRLF becomes when it is written in text mode on Windows. */
#define DOUBLED_END "\r\r\n"

/* Ctrl-Z. DOS ends a text file with it, and `copy` still does. */
#define END_MARK '\x1A'

struct chunker {
    struct input *input;
    const struct kernels *kernels;
    struct buffer pending; /* read, but not yet handed out from `taken` on */
    size_t taken;
    bool is_text; /* so an END_MARK at the very end is left out */
    bool ended;   /* the input has nothing beyond `pending` */
    bool started; /* a chunk has been handed out */
    uint64_t line;
    size_t size;     /* of the next chunk, roughly */
    bool fixed_size; /* by the variable KEYWAY_CHUNK */
    bool is_doubled; /* a line of the head has ended in DOUBLED_END, which from then on is one line end */
    struct kernels doubled_kernels; /* that count lines so */
    struct error fault;             /* met in reading; reported after the records before it */
};

/* Takes the input, even on failure. */
bool chunker_init(struct chunker *chunker, struct input *input, bool is_text, struct error *error);
/* May be called twice. */
void chunker_release(struct chunker *chunker);

/* For reading a file's head: the bytes not yet handed out, padded. They are all that is left if `ended`. */
struct text chunker_peek(const struct chunker *chunker);

/* Bytes to read from. Unless they are `whole`, more may follow, and a search up to `end` gives NULL. */
struct window {
    const char *end;
    bool whole;
};

static inline struct window chunker_window(const struct chunker *chunker)
{
    struct text bytes = chunker_peek(chunker);
    return (struct window){bytes.data + bytes.length, chunker->ended};
}

/* Makes the peeked bytes more, or sets `ended`. Refuses to go past RECORD_LIMIT. */
bool chunker_peek_further(struct chunker *chunker, const struct stream *stream, struct error *error);
/* Waits until `count` bytes can be peeked at, or the file ends, and gives all that can. */
bool chunker_peek_least(struct chunker *chunker, const struct stream *stream, size_t count,
                        struct text *bytes, struct error *error);
/* Says that the record after the peeked bytes `before` is too long. */
bool chunker_refuse_record(const struct chunker *chunker, const struct stream *stream, struct text before,
                           struct error *error);
void chunker_skip(struct chunker *chunker, size_t count);
/* Whether DOUBLED_END starts at `end`, among the peeked bytes. */
bool chunker_note_doubled(struct chunker *chunker, const char *end);
/* What follows the line end at `end`, which is noted; NULL if that is NULL, or more must be peeked. */
const char *chunker_pass_line_end(struct chunker *chunker, const char *end);

/* The length of the line end at `end`, in a chunk. */
static inline uint32_t chunker_end_length(const struct chunker *chunker, const char *end)
{
    if (UNLIKELY(chunker->is_doubled) && !memcmp(end, DOUBLED_END, strlen(DOUBLED_END)))
        return strlen(DOUBLED_END);
    return 1 + ((end[0] == '\r') & (end[1] == '\n'));
}

/* The length of `bytes` without the carriage returns at their end that may be part of a line end. */
static inline size_t chunker_settled_length(const struct chunker *chunker, struct text bytes)
{
    size_t length = bytes.length - (bytes.length && bytes.data[bytes.length - 1] == '\r');
    return length -
           (chunker->is_doubled && length && length < bytes.length && bytes.data[length - 1] == '\r');
}

static inline struct text chunker_before_end_mark(struct text bytes)
{
    while (bytes.length && bytes.data[bytes.length - 1] == END_MARK)
        bytes.length--;
    return bytes;
}

/* The length of some whole records at the start of `bytes`, as many as is cheap; 0 if none is whole. */
typedef size_t chunker_split(const struct stream *stream, struct text bytes);
/* As 0, but there are whole lines, which wait to learn what follows them. They may come to 1 GiB. */
#define SPLIT_HELD_BACK SIZE_MAX

/*
 * A stream's `read`. The last chunk is whatever is left, whole or not, and every file gives at least one.
 * A NUL follows the chunk.
 */
enum supply chunker_read(struct chunker *chunker, struct stream *stream, chunker_split *split,
                         struct batch *batch);

/* Fails, with the line, unless the `bytes`, which start on `first_line`, are UTF-8. `valid` is where. */
bool chunker_check_utf8(const struct kernels *kernels, const struct stream *stream, struct text bytes,
                        uint64_t first_line, size_t *valid, struct error *error);

/*
 * After parsing: cuts the batch short at the first line that is not UTF-8, and numbers its records' lines.
 * `parsed` counts the bytes before a faulty record, or all of them.
 */
bool chunker_finish_batch(const struct kernels *kernels, struct batch *batch, size_t parsed);

/* Sets the batch's `lines`, which chunker_finish_batch does only where records and lines differ in number. */
bool chunker_number_lines(const struct kernels *kernels, struct batch *batch);
