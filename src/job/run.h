/* The stages that every kind of job goes through, in the order in which they are declared. */
#pragma once

#include "job/reference.h"
#include "lookup/step.h"
#include "pipeline/sink.h"

struct run {
    const struct job *job;
    unsigned threads;
    double started;
    struct plan plan;
    struct reference reference;

    struct reader_request input_request;
    const struct reader *first_input; /* NULL if the records come from no file */
    struct lookahead *input;
    struct schema schema; /* the input's columns and the added ones */
    struct lookup_step step;

    struct sink sink;
    struct output *stats;
    struct tally tally;
};

/* Reads the options, and the table's columns. The run must be released even on failure. */
bool run_init(struct run *run, const struct job *job, bool positional, struct error *error);

/* The records are those of the files that the job's arguments name... */
bool run_open_files(struct run *run, bool every_column, struct error *error);
/* ...or those of any stream, which the run takes even on failure. */
bool run_take_input(struct run *run, struct stream *input, struct error *error);

/* Stages the outputs. Nothing is written yet. */
bool run_open_outputs(struct run *run, struct error *error);

/* Loads the table, in the form that suits the main output if there is one. */
bool run_load(struct run *run, struct error *error);

/* Takes every record through the lookup, and then through `steps`. */
bool run_records(struct run *run, struct step *const *steps, size_t step_count, struct error *error);

/* Writes --stats, and commits: the write-back, then the files, then --post-sql. */
bool run_commit(struct run *run, struct report *report, struct error *error);

void run_release(struct run *run);
