/*
 * Bloom filters of each block's keys, so that a small keyed load reads only the blocks that it touches.
 *
 * They live in a file beside the store, which is no part of its format and may be deleted at any time. A
 * filter is found by its block's checksum, so it cannot be stale, and has one of its own, so damage only
 * makes work. Only the store's one writer changes the file, and never shortens it.
 */
#pragma once

#include "base/text_set.h"
#include "store/selection.h"
#include "store/version.h"

/* Picks the version's spans that may hold any of `keys`: all of them, where filters would not pay. */
bool blooms_narrow(const struct version *version, const struct keying *keying, const struct text_set *keys,
                   unsigned threads, struct spans *candidates, struct error *error);

bool blooms_delete(const struct stored_table *table, struct error *error);
