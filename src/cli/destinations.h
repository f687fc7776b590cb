/* Where a run's options say that it writes. */
#pragma once

#include "batch/batch.h"
#include "options/options.h"

#include <sys/stat.h>

struct destination {
    const char *path;   /* NULL for standard output, and the like */
    struct stat before; /* zeroed if there is nothing yet */
};

/* Zeroed, the run writes nowhere. */
struct destinations {
    struct destination places[5 + MOST_ROUTES];
    size_t count;
};

void destinations_survey(struct destinations *destinations, const struct options *options);

/* Whether any is named by a path, and so waits for the commit. */
bool destinations_have_paths(const struct destinations *destinations);
/* Whether any is a file that the shell opened, which cannot be staged. */
bool destinations_have_redirection(const struct destinations *destinations);
/* Whether any is the terminal that standard error is. */
bool destinations_share_terminal(const struct destinations *destinations);
