/* The stages that every kind of job goes through, in the order in which they are declared. */
#pragma once

#include "job/reference.h"
#include "job/relay.h"
#include "lookup/step.h"

/* A step of the job, or one of its named lookups. Each kind uses its own members. */
struct run_step {
    const struct job_step *asked;
    struct run *run;
    struct step *step;    /* once it has started */
    struct names needed;  /* the columns that it reads */
    struct names hoped;   /* those that it reads if they are there */
    struct names guessed; /* those that may as well be no columns at all */
    struct names added;   /* as it would name them if no name were taken */
    size_t first_column;  /* that it adds to the schema */

    struct plan plan;
    struct shared_table *shared; /* NULL unless another lookup has the same source */
    struct reference reference;
    struct lookup_step lookup;
    bool is_idle; /* a named lookup that nothing calls, and so is not loaded */

    struct rules *rules;
};

struct step_kind {
    /* Learns the names, and reads no row. */
    bool (*open)(struct run_step *self, struct error *error);
    /* Adds its columns to the run's schema. */
    bool (*bind)(struct run_step *self, const struct stream *input, struct error *error);
    /* Once the outputs are open and the run's tables loaded. */
    bool (*start)(struct run_step *self, struct error *error);
    /* After the last record, and before the commit. */
    bool (*finish)(struct run_step *self, struct error *error);
    struct figures (*figures)(const struct run_step *self);
    void (*release)(struct run_step *self);
};

/* Once initialised, it must not move. */
struct run {
    struct job job;
    unsigned threads;
    double started;
    struct budget budget;
    struct relay relay;
    struct arena arena;

    struct job_step only_step; /* of a job that lists none */
    struct run_step *steps;    /* the named lookups follow them */
    size_t step_count, lookup_count;
    struct shared_table *shared;
    size_t shared_count;
    const struct job_step *culprit; /* of a failure, if one is */
    struct text *routes;            /* their names */
    size_t route_count;

    bool converts; /* the caller may set this, to have every column of the input read */
    struct reader_request input_request;
    const struct reader *first_input; /* NULL if the records come from no file */
    enum format_name input_format;    /* its format, or else CSV */
    struct lookahead *input;
    struct schema schema; /* the input's columns and the added ones */

    struct lookup_wishes wishes; /* the caller may set these for a run that has no main output */
    bool may_narrow;             /* and this, if that output depends on no rows but those that match */
    struct sink sink;
    struct output *stats;
    struct tally tally;
};

/* Reads the options, the tables' columns and the rules. The run must be released even on failure. */
bool run_init(struct run *run, const struct job *job, bool positional, struct error *error);

/* The records are those of the files that the job's arguments name, or its supplier's... */
bool run_open_files(struct run *run, struct error *error);
/* ...or those of any stream, which the run takes even on failure. */
bool run_take_input(struct run *run, struct stream *input, struct error *error);

/* For a check that cannot open the files: only tells the outputs of them. */
bool run_note_files(struct run *run, struct error *error);

/* Stages the outputs. Nothing is written yet. With no input, there are files but no writers. */
bool run_open_outputs(struct run *run, struct error *error);
/* The same without the main output. */
bool run_open_side_outputs(struct run *run, struct error *error);

/* Loads the tables side by side, in the form that suits the main output if there is one. */
bool run_load(struct run *run, struct error *error);

/* Takes every record through the job's steps, and then through `steps`. */
bool run_records(struct run *run, struct step *const *steps, size_t step_count, struct error *error);
/* The same in rounds, for an input that ends and then has more: the first for each, and the second once. */
bool run_round(struct run *run, struct step *const *steps, size_t step_count, struct error *error);
bool run_finish(struct run *run, struct error *error);

/* Writes --stats, and commits: the write-back, then the files, then --post-sql. */
bool run_commit(struct run *run, struct report *report, struct error *error);

void run_release(struct run *run);

/* Notes whose fault a failure is. Returns false, as `fail` does. */
static inline bool run_blame(const struct run_step *step)
{
    step->run->culprit = step->asked;
    return false;
}

static inline bool run_step_has_table(const struct run_step *step)
{
    return step->asked->kind == &lookup_kind;
}

/* After the job's steps and its named lookups. */
static inline struct run_step *run_steps_end(const struct run *run)
{
    return run->steps + run->step_count + run->lookup_count;
}

bool run_name_routes(struct run *run, struct error *error);
/* A writer whose added columns need widths, or NULL. */
const struct writer *run_measuring_writer(const struct run *run);
/* Fails if more than one input or table would read it. */
bool run_check_standard_input(const struct run *run, struct error *error);
