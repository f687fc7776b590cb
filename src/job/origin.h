/* A value that an earlier step added is read as its own table spells it, not as the input would. */
#pragma once

#include "job/run.h"

/* Once the step is settled: corrects the spelling of each added column that it compares or stores. */
bool origins_settle(struct run_step *step, struct error *error);
