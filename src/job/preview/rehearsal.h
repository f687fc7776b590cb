/* What --dynamic would do with the sample. */
#pragma once

#include "job/preview/trial.h"
#include "job/run.h"

/*
 * Gives the first `answered` verdicts their rows as the run would write them, and notes the changes. Outcomes
 * stay those of the table as it stands, so that keys which would be inserted by mistake are explained.
 * `rescued` counts the misses that would get a row.
 */
bool rehearse_changes(struct study *study, struct run *run, struct verdict *verdicts, size_t answered,
                      uint64_t *rescued);
