/* The changes that mend misses, from which the best are told. */
#pragma once

#include "job/preview/trial.h"

/* Set `study`, and zero the rest. */
struct mends {
    struct study *study;
    struct buffer offers;
};

/* Runs the change, and keeps it if it does more good than harm. */
bool mends_try(struct mends *mends, const struct change *change, struct trial *trial);
/* Tries other types and other columns in the conditions. */
bool mends_seek(struct mends *mends);
/* Puts the best in the preview. */
bool mends_choose(struct mends *mends);
void mends_release(struct mends *mends);
