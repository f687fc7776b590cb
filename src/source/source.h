/* From what --table names to a stream of its rows. */
#pragma once

#include "format/format.h"

/* Also tells `outputs`, unless that is NULL, which file the run reads. */
struct stream *source_open(const struct reader_request *request, struct outputs *outputs,
                           struct error *error);

/* Tells `outputs` that the run reads this file. */
bool source_note(struct outputs *outputs, const struct options *options, enum side side, const char *path,
                 struct error *error);
