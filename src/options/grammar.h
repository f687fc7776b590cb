/* The items of the small languages. Private to this folder. */
#pragma once

#include "options/cursor.h"

/* Each reads one item into a zeroed structure of its own name; for a name, into a `struct text`. */
bool grammar_condition(struct cursor *cursor, void *item, struct error *error);
bool grammar_filter(struct cursor *cursor, void *item, struct error *error);
bool grammar_typed_name(struct cursor *cursor, void *item, struct error *error);
bool grammar_ordering(struct cursor *cursor, void *item, struct error *error);
bool grammar_addition(struct cursor *cursor, void *item, struct error *error);
bool grammar_name(struct cursor *cursor, void *item, struct error *error);

/* The relation of an option's conditions where they have no operator. False if it takes no conditions. */
bool grammar_relation_of(enum option option, enum relation *relation);
