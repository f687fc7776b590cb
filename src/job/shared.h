/* A source that several lookups name. It is read once, into a copy, from which each of them is loaded. */
#pragma once

#include "job/copy.h"
#include "job/job.h"

/* Zeroed, it is empty. Once opened, it must not move. */
struct shared_table {
    struct buffer plans;   /* pointers to those of its lookups */
    struct buffer lookups; /* pointers to those that have been created */
    struct options options;
    struct reader_request request;
    struct source *source;
    struct stream *stream;
    struct copy copy;
    struct arena arena;
};

/* Whether both would read all of the same rows in the same way. */
bool shared_suits(const struct options *first, const struct options *second);

/* Opens the source for the columns of all its plans, unless that has been done. */
bool shared_open(struct shared_table *shared, const struct job *job, struct error *error);
/* Once every lookup is created. */
bool shared_read(struct shared_table *shared, const struct job *job, unsigned threads, struct error *error);
/* Once every lookup is loaded. */
void shared_drop_copy(struct shared_table *shared);
void shared_release(struct shared_table *shared);
