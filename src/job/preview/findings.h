/* What the sample shows under the options as they were given. */
#pragma once

#include "job/preview/trial.h"
#include "job/run.h"

/* The first `count` records that would be written. */
bool findings_list_rows(struct study *study, const struct run *run, size_t count);
/* The outcomes, the commonest missed keys, the conflicts and the first bad value. */
bool findings_count(struct study *study);
