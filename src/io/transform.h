/* A transformation of a stream of bytes, which does no reading or writing of its own. */
#pragma once

#include "base/error.h"

/* Enough for whatever one character converts to. */
enum { FLOW_LEAST_ROOM = 64 };

/* A step takes from the front of `source`, and advances `into` over what it makes. */
struct transfer {
    struct text source;
    bool last; /* nothing follows `source` */
    char *into;
    size_t room; /* at least FLOW_LEAST_ROOM */
};

static inline void transfer_advance(struct transfer *transfer, size_t taken, size_t made)
{
    transfer->source = text_after(transfer->source, taken);
    transfer->into += made;
    transfer->room -= made;
}

struct transform {
    /*
     * A step that neither takes nor makes a byte asks for more source or, after the last, marks a clean end.
     * What a failing step has made is good.
     */
    bool (*step)(struct transform *transform, struct transfer *transfer, struct error *error);
    void (*close)(struct transform *transform);
};
