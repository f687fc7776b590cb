/* Several input files read in turn, as one stream. Each is opened when the one before it ends. */
#pragma once

#include "format/format.h"

/* Takes `first`, the reader of paths[0], even on failure. The paths and the request outlive the stream. */
struct stream *chain_open(struct reader *first, const char *const *paths, size_t count,
                          const struct reader_request *request, struct error *error);
