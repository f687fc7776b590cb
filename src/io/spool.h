/* Reads a pipe to its end before anyone looks at it. */
#pragma once

#include "io/download.h"

/* Gives a path where the same bytes lie complete: `path` itself if it is no stream. NULL on failure. */
const char *spool_stream(struct download *copy, const char *path, struct error *error);
