/* The last step: renders each record for the output of its fate, and writes the chunks in order. */
#pragma once

#include "format/format.h"
#include "pipeline/pipeline.h"

struct sink {
    struct step step;
    struct writer *writers[FATES_WITH_OUTPUTS]; /* the sink's own; NULL where a fate has no output */
    uint64_t written[FATES_WITH_OUTPUTS];
};

void sink_init(struct sink *sink);
/* What goes before and after the records, in every output. */
bool sink_begin(struct sink *sink, struct error *error);
bool sink_end(struct sink *sink, struct error *error);
void sink_release(struct sink *sink);
