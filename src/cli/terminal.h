/* The standard streams. */
#pragma once

#include "base/error.h"

/* Fills any of the three that is closed, or the next file opened would be taken for it. */
bool terminal_reserve_streams(struct error *error);

/* COLUMNS if set, else the width of the terminal at `descriptor`, else 0. */
unsigned terminal_columns(int descriptor);

/* Writes to standard output. A closed pipe is ERROR_CLOSED. */
bool terminal_print(struct text text, struct error *error);
/* Writes to standard error, whose failure could be told to no one. Safe in a signal handler. */
void terminal_tell(struct text text);
