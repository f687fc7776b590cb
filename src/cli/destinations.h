/* Where a job says that it writes. */
#pragma once

#include "job/job.h"

/* Zeroed, the run writes nowhere. */
struct destinations {
    bool have_paths;       /* some place is named by a path, and so waits for the commit */
    bool have_redirection; /* some is a file that the shell opened, which cannot be staged */
    bool share_terminal;   /* some is the terminal that standard error is */
};

void destinations_survey(struct destinations *destinations, const struct job *job);
