/* What rules.c and bind.c, which set the rules up, share with step.c, which takes records through them. */
#pragma once

#include "rules/machine.h"

/* A variable that each record sets from one of its columns. */
struct inflow {
    uint32_t holder;
    size_t column;
    bool is_copied;   /* FINISH reads it, when the batch is gone */
    bool may_linger;  /* the rules assign it, and it keeps their value until a record has such a member */
    uint8_t marks[2]; /* the form of its cells, and of those that are `kept` */
    bool was_given;   /* by any record so far */
};

struct rules {
    struct step step;
    struct turnstile order;
    struct program program;
    struct machine machine; /* runs START and FINISH, and every record if they must go in order */

    struct names inputs;
    struct inflow *inflows;
    size_t inflow_count;
    const struct reader *reader; /* if the rules read %%RECORD */
    unsigned record_page;

    /* The variables of --add are packed into rows, and added as the columns of a lookup with no table. */
    struct plan plan;
    struct lookup answers;
    struct lookup_columns columns;
    struct schema *schema;
    const struct kernels *kernels;
    bool writes_commas;

    struct rules_figures figures; /* without those of `machine` */
    _Atomic uint64_t records;
};

extern const struct step_operations rules_step_operations;
