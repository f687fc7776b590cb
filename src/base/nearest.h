/* Finds the names most like a mistyped one. */
#pragma once

#include "base/error.h"

enum { NEAREST_KEPT = 3 };

/* Set `wanted`, zero the rest, and offer every name. The names must outlive it. */
struct nearest {
    struct text wanted;
    size_t count;
    struct text names[NEAREST_KEPT];
    size_t distances[NEAREST_KEPT];
};

void nearest_offer(struct nearest *nearest, struct text name);
/* Hints "did you mean ...?" if any name came close, else lists the nearest. Returns false, as `fail` does. */
bool nearest_hint(const struct nearest *nearest, struct error *error);
