/* Loads the files of a rule file as any other reference is: within --memory, and through the disk cache. */
#pragma once

#include "job/job.h"
#include "rules/rules.h"

/* The job outlives the loader. */
struct rules_loader rules_loader_of(const struct job *job);
