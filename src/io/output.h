/* The files that a run writes. They are staged, and appear together when it commits, or not at all. */
#pragma once

#include "io/encoding.h"

struct outputs;
struct output;

struct outputs *outputs_create(struct error *error);
/* From now on an output is only checked: it is not opened, and cannot be written to or committed. */
void outputs_rehearse(struct outputs *outputs);
/* Discards whatever has not been committed. */
void outputs_destroy(struct outputs *outputs);

/* Takes the place of standard output. It is called as a file is written: by one thread at a time. */
struct outlet {
    bool (*write)(void *context, struct text bytes, struct error *error);
    void *context;
};

void outputs_divert(struct outputs *outputs, struct outlet outlet);

/*
 * Names a file that the run reads ("-" is standard input), before any output is opened. An ordinary output
 * may replace only an input. If none at all may, `loss` is a constant that completes "FILE is ... would be
 * lost".
 */
bool outputs_note_source(struct outputs *outputs, const char *path, bool is_input, const char *loss,
                         struct error *error);
/* A file that `option`, a constant, names for reading, though nothing may come to read it. */
bool outputs_note_spare(struct outputs *outputs, const char *path, const char *option, struct error *error);
/* As outputs_note_source, for an SQLite file and the logs beside it, whether or not there are any now. */
bool outputs_note_database(struct outputs *outputs, const char *path, const char *loss, struct error *error);
/* Names the files that `other` was told of, as they are now, whatever the working folder has become. */
bool outputs_note_same(struct outputs *outputs, const struct outputs *other, struct error *error);

struct output_request {
    const char *path;                /* "-" is standard output; `.gz` and `.zst` are compressed */
    const char *option;              /* named in messages: "--unmatched" */
    const struct encoding *encoding; /* from input_encoding, and copied; NULL writes the bytes as they are */
    /* It is the table being written back: it is renamed first, and not at all if nothing is written to it. */
    bool is_table;
    bool is_aside; /* it is no version of any file that the run reads, so it may replace none */
};

/* The output belongs to `outputs`. Devices and pipes are written through. */
struct output *outputs_open(struct outputs *outputs, const struct output_request *request,
                            struct error *error);

bool output_is_terminal(const struct output *output);
bool output_is_pipe(const struct output *output);

/* The last word on a commit, when every output is ready and none is in place. Zeroed, there is none. */
struct pledge {
    bool (*keep)(void *context, struct error *error);
    void *context;
    bool is_final; /* keeping it saves a table, which cannot be undone */
};

/* Call it once no other thread is running, as it holds signals back only in its own. */
bool outputs_commit(struct outputs *outputs, struct pledge pledge, struct error *error);
/* Whether a commit has changed any file or table. Safe in a signal handler. */
bool outputs_committed(const struct outputs *outputs);

/* Removes staged files, and nothing else. Safe in a signal handler, for a process that is about to end. */
void outputs_abandon(struct outputs *outputs);

/* A worker's piece of one output, reused from piece to piece. Zeroed, it is empty. */
struct parcel {
    struct buffer bytes; /* the caller appends whole characters here */
    struct packer *packer;
};

/* Does the work that needs no order, such as compression. Any number of threads may do this at once. */
bool output_pack(struct output *output, struct parcel *parcel, struct error *error);
/*
 * Writes a packed parcel and empties it. One thread at a time. A closed pipe is ERROR_CLOSED. A character
 * that the encoding lacks is reported here, where its line is known.
 */
bool output_deliver(struct output *output, struct parcel *parcel, struct error *error);
void parcel_release(struct parcel *parcel);

/* Packs and delivers a small piece. */
bool output_write(struct output *output, struct text bytes, struct error *error);
