/* What tables at URLs and staged tables share. */
#pragma once

#include "base/memory.h"

/* Appends a hash of a text that tells tables apart, but may hold a secret. NULL counts as empty. */
bool identity_add_hidden(struct buffer *identity, const char *text, struct error *error);
