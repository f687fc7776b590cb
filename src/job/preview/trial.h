/*
 * A lookup with changed options, really run on the sample. The options are written out and read back as a
 * user's would be, so what is suggested is what was tried.
 */
#pragma once

#include "job/copy.h"
#include "job/preview/sample.h"

/* What all trials share. */
struct study {
    struct preview *preview;
    const struct binding *binding; /* of the lookup as it was asked for */
    const struct plan *plan;
    const struct options *asked; /* the plan's, before those that write were taken out */
    const struct sample *sample;
    const struct verdict *verdicts;
    const struct copy *copy;
    unsigned threads;
    struct arena arena;
    struct error *error;
};

enum { MOST_ADDED_SETTINGS = 12 };

struct change {
    const struct condition *conditions; /* in place of all the plan's; or NULL */
    size_t condition_count;
    bool dropped[OPTION_COUNT];
    const struct setting *dropped_setting; /* one use of a repeatable option */
    struct setting added[MOST_ADDED_SETTINGS];
    size_t added_count;
};

static inline void change_add(struct change *change, enum option option, const char *text)
{
    change->added[change->added_count++] = (struct setting){.option = option, .text = text};
}

/* Sets `to`, which is zeroed, to the changed options. */
bool change_apply(const struct change *change, const struct options *from, struct options *to,
                  struct error *error);

/* Leaves only some of the conditions, and nothing that is added or chosen. */
struct change change_to_only(const struct condition *conditions, size_t count);

struct trial {
    const struct verdict *verdicts; /* only their outcomes and digests; NULL if the run would stop */
    struct preview_mend mend;       /* its counts */
    uint64_t bad_values;            /* that are none now */
    size_t first_gained;            /* a record, and the row that it would match */
    const struct row *first_row;
};

/* False only if the study cannot go on. */
bool trial_run(struct study *study, const struct change *change, struct trial *trial);

/* The options that the change gives, or else those it takes away, as they are typed in a shell. */
bool change_describe(const struct study *study, const struct change *change, struct preview_mend *mend);

/* Fills the preview's causes and mends. */
bool study_misses(struct study *study);
