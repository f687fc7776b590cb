/* The types text, nocase, digits and bytes, as value_read and value_read_key define them. */
#pragma once

#include "value/value.h"

enum reading textual_read(enum type type, struct text text, struct value *value, struct arena *arena,
                          struct error *error);
enum reading textual_read_key(enum type type, struct text text, struct text *key, struct arena *arena,
                              struct error *error);
