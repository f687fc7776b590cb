/* From options to a finished run. The command line is a thin caller of this. */
#pragma once

#include "io/output.h"
#include "options/options.h"
#include "pipeline/observer.h"

struct report {
    uint64_t records; /* read from the input, bad rows included */
    uint64_t matched;
    uint64_t missed;
    uint64_t written; /* to the main output */
    uint64_t bad_rows;
    uint64_t skipped; /* lines of the input */
    uint64_t padded;
    uint64_t table_rows; /* left by --where */
    uint64_t table_skipped;
    uint64_t table_padded;
    uint64_t queries;
    uint64_t inserted; /* these two count records by their `change` */
    uint64_t updated;
    double seconds;
};

struct job {
    const struct options *options;
    const char *const *arguments; /* the inputs' paths, or for `get` the keys */
    size_t argument_count;
    const struct observer *observer;
    struct outputs *outputs; /* the caller's, so that its signal handler can reach them; the job commits */
    bool dry_run;            /* nothing may change anywhere: a cache file may be read, but not made */
};

bool job_enrich(const struct job *job, struct report *report, struct error *error);
/* Writes the added columns for one record made of the arguments. `report->matched` tells a miss. */
bool job_get(const struct job *job, struct report *report, struct error *error);
