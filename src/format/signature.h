/* Tells a file that is plainly not text by its first bytes, so that the message can say what it is. */
#pragma once

#include "batch/stream.h"

bool signature_has_utf16_mark(struct text start);
bool signature_is_utf16(struct text start);
bool signature_check_text(const struct stream *stream, struct text start, struct error *error);
