/* Time zones, read from the system's TZif files. A zone never changes, so threads may share it. */
#pragma once

#include "base/arena.h"

struct zone;

/* `UTC`, an offset such as `+02:00`, or an IANA name. The zone lives in `arena`. */
const struct zone *zone_open(const char *name, struct arena *arena, struct error *error);
const char *zone_name(const struct zone *zone);

enum local_time { LOCAL_UNIQUE, LOCAL_SKIPPED, LOCAL_REPEATED };

/* Finds the first instant at which the zone's clocks show `local` or later. Both are seconds since 1970. */
enum local_time zone_resolve(const struct zone *zone, int64_t local, int64_t *instant);
