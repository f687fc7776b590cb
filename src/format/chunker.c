#include "format/chunker.h"

#include <stdlib.h>
#include <time.h>

/* A chunk, its cells and its output together should stay in one core's L2 cache. */
enum {
    MOST_HELD_BACK = 1 << 30,
    SMALLEST_WISH = 1 << 10,
    SMALLEST_CHUNK = 32 << 10,
    LARGEST_CHUNK = 256 << 10,
    CHUNK_LINES = 4096,
    WAIT_NANOSECONDS = 100 * 1000,
    SCANNED_IN_A_WAIT = 64 << 10,
    FIRST_PEEK = 16 << 10,
    MOST_BYTES = RECORD_LIMIT + 2, /* with its line end */
};

bool chunker_init(struct chunker *chunker, struct input *input, bool is_text, struct error *error)
{
    const char *setting = getenv("KEYWAY_CHUNK");
    size_t size = setting ? strtoul(setting, NULL, 10) : 0;
    chunker->input = input;
    chunker->is_text = is_text;
    chunker->line = 1;
    chunker->fixed_size = size > 0;
    chunker->size = size ? MIN(size, RECORD_LIMIT) : SMALLEST_CHUNK;
    chunker->kernels = kernels_choose(error);
    return chunker->kernels && buffer_reserve(&chunker->pending, 0, error);
}

void chunker_release(struct chunker *chunker)
{
    if (chunker->input)
        input_close(chunker->input);
    chunker->input = NULL;
    buffer_release(&chunker->pending);
}

/* The caller scans what it `had` again after every pause, so a pause must last about as long as that. */
static bool is_pausing(struct chunker *chunker, size_t had)
{
    for (size_t waits = had / SCANNED_IN_A_WAIT; input_is_idle(chunker->input); waits--) {
        if (!waits)
            return true;
        nanosleep(&(struct timespec){.tv_nsec = WAIT_NANOSECONDS}, NULL);
    }
    return false;
}

/* Reads until `bytes` is `wanted` long, but does not wait for more once it has grown past `had`. */
static bool fill(struct chunker *chunker, struct buffer *bytes, size_t had, size_t wanted,
                 struct error *error)
{
    if (!buffer_reserve(bytes, wanted - bytes->length, error))
        return false;
    while (bytes->length < wanted && !chunker->ended && !chunker->fault.kind) {
        if (bytes->length > had && is_pausing(chunker, had))
            break;
        size_t got;
        if (input_read(chunker->input, bytes->data + bytes->length, wanted - bytes->length, &got,
                       &chunker->fault)) {
            bytes->length += got;
            chunker->ended = !got;
            if (chunker->ended && chunker->is_text)
                bytes->length = chunker_before_end_mark(buffer_text(bytes)).length;
        }
    }
    memset(bytes->data + bytes->length, 0, PADDING);
    return true;
}

bool chunker_refuse_record(const struct chunker *chunker, const struct stream *stream, struct text before,
                           struct error *error)
{
    fail(error, "a record is longer than the limit of %d MiB", RECORD_LIMIT >> 20);
    error->cause = CAUSE_LONG_RECORD;
    error_hint(error, "look there for a quote that is never closed, and check the file's format");
    return stream_place(stream, chunker->line + chunker->kernels->count_lines(before), NULL, error);
}

/* For when `bytes` will not do, and no more can be had. */
static bool check_more(const struct chunker *chunker, const struct stream *stream, struct text bytes,
                       struct error *error)
{
    if (chunker->fault.kind) {
        *error = chunker->fault;
        return stream_place(stream, chunker->line + chunker->kernels->count_lines(bytes), NULL, error);
    }
    return bytes.length < MOST_BYTES ||
           chunker_refuse_record(chunker, stream, (struct text){bytes.data, 0}, error);
}

struct text chunker_peek(const struct chunker *chunker)
{
    return text_after(buffer_text(&chunker->pending), chunker->taken);
}

bool chunker_peek_further(struct chunker *chunker, const struct stream *stream, struct error *error)
{
    struct buffer *pending = &chunker->pending;
    struct text seen = chunker_peek(chunker);
    if (!check_more(chunker, stream, seen, error))
        return false;
    memmove(pending->data, seen.data, seen.length);
    pending->length = seen.length;
    chunker->taken = 0;
    return fill(chunker, pending, seen.length, MIN(MAX(2 * seen.length, FIRST_PEEK), MOST_BYTES), error);
}

bool chunker_peek_least(struct chunker *chunker, const struct stream *stream, size_t count,
                        struct text *bytes, struct error *error)
{
    while ((*bytes = chunker_peek(chunker)).length < count && !chunker->ended) {
        if (!chunker_peek_further(chunker, stream, error))
            return false;
    }
    return true;
}

void chunker_skip(struct chunker *chunker, size_t count)
{
    chunker->line += chunker->kernels->count_lines((struct text){chunker_peek(chunker).data, count});
    chunker->taken += count;
}

/* As an editor counts them: of DOUBLED_END, only the last byte ends a line. */
static size_t count_doubled_lines(struct text text)
{
    size_t count = 0;
    for (const char *at = text.data, *end = at + text.length; at < end; at++) {
        if (*at == '\r')
            count += !text_starts_with(text_between(at, end), TEXT("\r\n")) &&
                     !text_starts_with(text_between(at, end), TEXT(DOUBLED_END));
        else
            count += *at == '\n';
    }
    return count;
}

static struct text peek_from(const struct chunker *chunker, const char *start)
{
    return text_between(start, chunker->pending.data + chunker->pending.length);
}

bool chunker_note_doubled(struct chunker *chunker, const char *end)
{
    if (!text_starts_with(peek_from(chunker, end), TEXT(DOUBLED_END)))
        return false;
    chunker->doubled_kernels = *chunker->kernels;
    chunker->doubled_kernels.count_lines = count_doubled_lines;
    chunker->kernels = &chunker->doubled_kernels;
    return chunker->is_doubled = true;
}

const char *chunker_pass_line_end(struct chunker *chunker, const char *end)
{
    struct text rest = end ? peek_from(chunker, end) : TEXT("");
    if (!rest.length)
        return end;
    if (chunker_note_doubled(chunker, end))
        return end + strlen(DOUBLED_END);
    if (!chunker->ended && text_starts_with(TEXT(DOUBLED_END), rest))
        return NULL;
    return end + (text_starts_with(rest, TEXT("\r\n")) ? 2 : 1);
}

static bool top_up(struct chunker *chunker, struct buffer *bytes, size_t wanted, struct error *error)
{
    size_t had = bytes->length;
    struct text pending = chunker_peek(chunker);
    pending.length = MIN(pending.length, wanted - had);
    chunker->taken += pending.length;
    return buffer_append_text(bytes, pending, error) && fill(chunker, bytes, had, wanted, error);
}

static bool put_back(struct chunker *chunker, struct text rest, struct error *error)
{
    if (chunker_peek(chunker).length) { /* then the whole chunk came from there */
        chunker->taken -= rest.length;
        return true;
    }
    chunker->taken = chunker->pending.length = 0;
    return buffer_append_text(&chunker->pending, rest, error);
}

static bool claim(struct chunker *chunker, const struct stream *stream, chunker_split *split,
                  struct batch *batch)
{
    struct buffer *bytes = &batch->bytes;
    size_t size = batch->next_size ? MIN(chunker->size, MAX(batch->next_size, SMALLEST_WISH)) : chunker->size;
    batch->next_size = 0;
    size_t most = MOST_BYTES;
    for (size_t wanted = size;; wanted = MIN(MAX(wanted, 2 * bytes->length), most)) {
        if (!top_up(chunker, bytes, wanted, batch->error))
            return false;
        bool drained = !chunker_peek(chunker).length;
        batch->last = drained && chunker->ended;
        batch->stalled = bytes->length < wanted && !chunker->ended;
        if (batch->last)
            return true;
        size_t whole = split(stream, buffer_text(bytes));
        if (whole == SPLIT_HELD_BACK) {
            most = MIN(bytes->length + MOST_BYTES, MOST_HELD_BACK);
        } else if (whole) {
            struct text rest = text_after(buffer_text(bytes), whole);
            bytes->length = whole;
            return put_back(chunker, rest, batch->error);
        }
        if (((drained && chunker->fault.kind) || bytes->length == most) &&
            !check_more(chunker, stream, buffer_text(bytes), batch->error))
            return false;
    }
}

enum supply chunker_read(struct chunker *chunker, struct stream *stream, chunker_split *split,
                         struct batch *batch)
{
    if (chunker->started && chunker->ended && !chunker_peek(chunker).length)
        return SUPPLY_END;
    if (!claim(chunker, stream, split, batch))
        return SUPPLY_FAILED;

    struct buffer *bytes = &batch->bytes;
    bytes->data[bytes->length] = '\0';
    batch->stream = stream;
    batch->data = bytes->data;
    batch->first_line = chunker->line;
    batch->line_count = chunker->kernels->count_lines(buffer_text(bytes));
    batch->position = input_position(chunker->input);
    chunker->line += batch->line_count;
    chunker->started = true;
    if (!chunker->fixed_size) {
        size_t size = bytes->length / MAX(batch->line_count, 1) * CHUNK_LINES;
        chunker->size = MIN(MAX(size, SMALLEST_CHUNK), LARGEST_CHUNK);
    }
    return SUPPLY_BATCH;
}

bool chunker_check_utf8(const struct kernels *kernels, const struct stream *stream, struct text bytes,
                        uint64_t first_line, size_t *valid, struct error *error)
{
    enum { CONTEXT = 12 };
    size_t at = *valid = kernels->find_invalid_utf8(bytes);
    if (at == SIZE_MAX)
        return true;

    size_t start = at, end = at;
    while (start && at - start < CONTEXT && !strchr("\r\n", bytes.data[start - 1]))
        start--;
    while (end < bytes.length && end - at < CONTEXT && !strchr("\r\n", bytes.data[end]))
        end++;
    fail(error, "%s is not valid UTF-8", quoted(text_between(bytes.data + start, bytes.data + end)).text);
    error_hint(error, "name the file's encoding with %sencoding, such as CP1252",
               stream_option_prefix(stream));
    return stream_place(stream, first_line + kernels->count_lines((struct text){bytes.data, at}), NULL,
                        error);
}

bool chunker_number_lines(const struct kernels *kernels, struct batch *batch)
{
    uint32_t *lines = batch_array(batch, batch->count, sizeof *lines);
    if (!lines)
        return false;
    uint32_t line = 0, from = 0;
    for (size_t i = 0; i < batch->count; i++) {
        uint32_t start = batch->records[i].start;
        lines[i] = line += (uint32_t)kernels->count_lines((struct text){batch->data + from, start - from});
        from = start;
    }
    batch->lines = lines;
    return true;
}

bool chunker_finish_batch(const struct kernels *kernels, struct batch *batch, size_t parsed)
{
    struct text bytes = buffer_text(&batch->bytes);
    size_t lines = batch->line_count + (bytes.length && !memchr("\r\n", bytes.data[bytes.length - 1], 2));
    if (batch->count != lines && !batch->lines && !chunker_number_lines(kernels, batch))
        return false;

    bytes.length = parsed;
    size_t valid;
    if (chunker_check_utf8(kernels, batch->stream, bytes, batch->first_line, &valid, batch->error))
        return true;
    valid = MIN(valid, parsed - 1); /* a sequence that the end cuts is found there */
    const struct record *records = batch->records;
    while (batch->count && records[batch->count - 1].start + records[batch->count - 1].size > valid)
        batch->count--;
    batch->failed = true;
    return true;
}
