/*
 * A byte for each key of an index, which turns away nine in ten of the keys that the index lacks. It is a
 * sixteenth of the slots' size, and so stays in a cache that they outgrow.
 */
#pragma once

#include "table/index.h"

/* For memory_free. */
struct screen *screen_create(const struct index *index, const struct table *table, struct error *error);
/* Moves the keys that the index may have to the front, lists where each was, and returns their count. */
size_t screen_keys(const struct screen *screen, struct key *keys, size_t count, uint32_t *places);
