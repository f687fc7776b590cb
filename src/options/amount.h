/* Sizes and lengths of time, as options give them: a number and a unit. `name` is for the message. */
#pragma once

#include "options/options.h"

/* 512M, 2GiB, 1.5 GB, or bytes. Units go up by 1,024, however they are spelt. */
bool amount_read_size(const char *text, const char *name, uint64_t *bytes, struct error *error);
/* 500ms, 90s, 15m, 2h, 1d. */
bool amount_read_time(const char *text, const char *name, uint64_t *milliseconds, struct error *error);

/* --memory, or else half of what the machine, the cgroup and the process's limits allow. */
bool options_memory(const struct options *options, uint64_t *bytes, struct error *error);
