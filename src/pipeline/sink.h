/* The last step: renders each record for the outputs that it is bound for, and writes the chunks in order. */
#pragma once

#include "format/format.h"
#include "pipeline/pipeline.h"

/* Route n's place among a sink's writers is FIRST_ROUTE + n. Its writer is like the main one: FATE_MAIN. */
enum { FIRST_ROUTE = FATE_COUNT, MOST_OUTPUTS = FIRST_ROUTE + MOST_ROUTES };

struct sink {
    struct step step;
    struct writer
        *writers[MOST_OUTPUTS]; /* the sink's own, by fate and then by route; NULL if there is none */
    uint64_t written[MOST_OUTPUTS];
};

void sink_init(struct sink *sink);
/* What goes before and after the records, in every output. */
bool sink_begin(struct sink *sink, struct error *error);
bool sink_end(struct sink *sink, struct error *error);
void sink_release(struct sink *sink);
