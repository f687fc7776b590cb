/* A lookup as a step: matches each record, deals with misses, and adds the columns. */
#pragma once

#include "lookup/columns.h"
#include "lookup/demand/demand.h"
#include "lookup/dynamic/dynamic.h"
#include "lookup/hunch.h"
#include "lookup/recall.h"
#include "lookup/walker.h"

#include <stdatomic.h>

struct lookup_step {
    struct step step;
    struct binding binding;
    struct lookup_columns columns;
    struct dynamic dynamic; /* zeroed unless the plan is */
    struct recall recall;
    struct hunch hunch;
    struct arena arena;

    /* The caller may set these before the run. */
    enum fate missed_fate;
    struct demand *demand;         /* has the rows, in place of the lookup */
    const struct observer *tracer; /* told each record's key and outcome */

    _Atomic uint64_t records; /* that were looked up */
    _Atomic uint64_t missed;
    struct candidate_tally candidates;
};

/* Adds the lookup's columns to `schema`, which starts with those of `input`. Release it even on failure. */
bool lookup_step_init(struct lookup_step *step, struct lookup *lookup, const struct stream *input,
                      struct schema *schema, struct error *error);
/* Once the lookup is loaded. */
bool lookup_step_settle(struct lookup_step *step, struct lookahead *records, struct error *error);
/*
 * While no batch is in the step, for a run that has no other, and reads of a record only its row's number. A
 * batch that needs no judging may then come with `numbers` in place of the added columns.
 */
void lookup_step_offer_roll(struct lookup_step *step, const struct roll *roll);
/* After the last record: checks what can only be known then. */
bool lookup_step_finish(const struct lookup_step *step, struct error *error);
void lookup_step_release(struct lookup_step *step);
