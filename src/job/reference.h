/* A lookup together with where its table comes from. */
#pragma once

#include "job/job.h"
#include "lookup/binding.h"
#include "source/source.h"

struct reference {
    const struct job *job;
    unsigned threads;
    struct source *source;
    struct stream *stream;
    struct lookup *lookup;
};

/* Reads the table's columns and binds the plan to them. The reference must be released even on failure. */
bool reference_open(struct reference *reference, const struct job *job, const struct plan *plan,
                    unsigned threads, struct error *error);

/* The records that will be looked up. If they are few, only the rows that they ask for need be at hand. */
struct callers {
    const struct binding *binding;
    struct lookahead *records;
};

/* `callers` is NULL if every row is needed. */
bool reference_load(struct reference *reference, struct lookup_wishes wishes, const struct callers *callers,
                    struct error *error);

void reference_release(struct reference *reference);
