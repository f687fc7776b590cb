/* From options to a finished run. The command line is a thin caller of this. */
#pragma once

#include "base/thread.h"
#include "pipeline/sink.h"
#include "rules/rules.h"
#include "source/supplier.h"

/* What one step did. */
struct figures {
    uint64_t records; /* that reached it */
    uint64_t matched;
    uint64_t missed;
    uint64_t table_rows; /* left by --where */
    uint64_t table_skipped;
    uint64_t table_padded;
    uint64_t queries;
    uint64_t inserted; /* these two count records by their `change` */
    uint64_t updated;
};

struct report {
    uint64_t records; /* read from the input, bad rows included */
    uint64_t written; /* to the main output */
    uint64_t bad_rows;
    uint64_t skipped; /* lines of the input */
    uint64_t padded;
    double seconds;
    struct figures total; /* the sum of the steps' */
    struct figures steps[MOST_STEPS];
    uint64_t routed[MOST_ROUTES];   /* in the order of --route */
    const struct job_step *culprit; /* after a failure: the step that could not be prepared, or NULL */
};

struct step_kind;

extern const struct step_kind lookup_kind, rules_kind;

struct job_step {
    const struct step_kind *kind;
    const struct options *options; /* its own, with those of the job that bear on it */
    const char *name;              /* a named lookup's; a step's is only for reports */
    const char *rules;             /* the path of its rule file, or NULL */
};

struct job {
    const struct options *options; /* of the input, the outputs and the run */
    const char *const *arguments;  /* the inputs' paths, or for `get` the keys */
    size_t argument_count;
    const struct observer *observer;
    struct outputs *outputs; /* the caller's, so that its signal handler can reach them; the job commits */
    bool dry_run;            /* nothing may change anywhere: a cache file may be read, but not made */
    bool is_blind;           /* in a check: the tables' files are found, but no table is opened */
    struct budget *budget;   /* that all its tables share; if NULL, the run makes one by --memory */

    /* Each may be NULL. The last two are for a job that lists no steps. */
    const struct supplier *input; /* stands in for the inputs, or for a message that is loaded */
    const struct supplier *table; /* stands in for --table */
    struct resident *resident;    /* has the table's rows already */

    /* If set, the path of an input or a message is only its name: see `struct reader_request`. */
    const char *(*fetch)(void *context, const char *name, struct error *error);
    void *fetch_context;

    const struct job_step *steps; /* with none, `options` also describe the one lookup */
    size_t step_count;
    const struct job_step *lookups; /* for rules to CALL */
    size_t lookup_count;
    const struct rules_table *tables;
    size_t table_count;
    const struct rules_binding *bindings;
    size_t binding_count;
    const char *folder; /* that paths in rules are relative to; NULL for the working one */
};

static inline unsigned job_threads(const struct job *job)
{
    unsigned threads = (unsigned)options_number(job->options, OPTION_THREADS, 0);
    return threads ? threads : threads_allowed();
}

/* Takes the input through every step, in one pass. */
bool job_enrich(const struct job *job, struct report *report, struct error *error);
/* Writes the added columns for one record made of the arguments. `report->total.matched` tells a miss. */
bool job_get(const struct job *job, struct report *report, struct error *error);
