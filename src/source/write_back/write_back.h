/*
 * Saves a run's changes to its table: all of them in one step, and only if nobody else has changed it.
 *
 * Whatever can be taken back is done in write_back_prepare. The step itself is the pledge, which the outputs
 * keep once they are all staged, and before any is renamed.
 */
#pragma once

#include "source/source.h"
#include "source/write_back/changes.h"

/* Fails unless the changes still fit the table, as read `afresh` under a lock. */
struct recheck {
    bool (*run)(void *context, struct stream *afresh, struct changes *changes, struct error *error);
    void *context;
};

/* The first member of each kind of write-back. */
struct write_back {
    const struct write_back_operations *operations;
    struct source *source;
    const struct stream *table; /* the source's, with every column */
    struct changes changes;
};

struct write_back_operations {
    size_t size;
    /* `watch` and `open` may be NULL. `prepare` and `commit` are called only if there are changes. */
    bool (*watch)(struct write_back *self, struct error *error);
    bool (*open)(struct write_back *self, struct outputs *outputs, struct error *error);
    bool (*prepare)(struct write_back *self, struct recheck recheck, struct error *error);
    bool (*commit)(void *self, struct error *error);
    void (*close)(struct write_back *self);
};

extern const struct write_back_operations write_back_file, write_back_stored, write_back_database;

/* Before the source is opened, so that what is read is what was there now. Refuses what cannot be saved. */
struct write_back *write_back_create(struct source *source, struct error *error);
/* Before any record is read. `table` outlives the write-back, and may be NULL in a rehearsal. */
bool write_back_open(struct write_back *self, const struct stream *table, struct outputs *outputs,
                     struct error *error);
/* After the last record, with `changes` set. Sets the pledge, unless there is nothing to save. */
bool write_back_prepare(struct write_back *self, struct recheck recheck, struct pledge *pledge,
                        struct error *error);
/* Gives up whatever was not committed. Takes NULL too. */
void write_back_close(struct write_back *self);

/* A usage error: "--write-back cannot save to WHAT". */
bool write_back_refuse(const char *what, struct error *error);
