/* The bytes of a file or pipe, decompressed and decoded to UTF-8. */
#pragma once

#include "io/encoding.h"

struct input;

struct input_request {
    const char *path;            /* "-" is standard input; `.gz` and `.zst` are decompressed */
    const char *name;            /* if set, it stands for the path in messages, and its extension counts */
    const char *encoding;        /* an iconv name, or NULL to leave the bytes as they are */
    const char *encoding_option; /* named in hints: "--table-encoding" */
};

struct input *input_open(const struct input_request *request, struct error *error);
void input_close(struct input *input);

/* The path, or "standard input", for messages. Lives as long as the input. */
const char *input_name(const struct input *input);

/*
 * The encoding as found, for an output to write the same bytes. It is settled once the first line has been
 * read. Where text is converted, a byte order mark is noted here and not delivered, and EBCDIC's line end is
 * delivered as LF.
 */
const struct encoding *input_encoding(const struct input *input);

/*
 * Waits for at least one byte, and reads up to `room`, which is at least 1. `*got` is 0 only at the end.
 * The bytes before a fault are delivered first, and the message leaves out the place: the caller knows the
 * line.
 */
bool input_read(struct input *input, char *into, size_t room, size_t *got, struct error *error);

/* Whether a read would have to wait for a slow pipe or a terminal. Not during another thread's read. */
bool input_is_idle(struct input *input);

/* From any thread: makes a waiting read, and every later one, fail. */
void input_cancel(struct input *input);

/* From any thread: bytes of the file as stored, those read so far and all of them (0 if unknown). */
uint64_t input_position(const struct input *input);
uint64_t input_size(const struct input *input);
