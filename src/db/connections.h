/* The user's connections.yaml, which maps names to addresses. */
#pragma once

#include "base/arena.h"

/* The address that --db stands for: a name's, with `${env:NAME}` filled in; anything else is one itself. */
const char *connections_resolve(const char *db, struct arena *arena, struct error *error);
