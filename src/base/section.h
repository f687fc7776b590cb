/* Runs of bytes, one after another, each aligned and knowing its length. */
#pragma once

#include "base/memory.h"

/* A section is a length and that many bytes, then zeros up to a multiple of 8; at least one. */
bool section_put(struct buffer *out, const void *bytes, size_t size, struct error *error);
/* Takes the next off `rest`. It is empty if there is none. */
struct text section_take(struct text *rest);
