/* Between cells and the text of JSON values. */
#pragma once

#include "base/memory.h"
#include "batch/cell.h"

/* Appends a cell by its kind: text and dates are escaped strings. */
bool json_write_value(struct buffer *out, struct cell cell, struct error *error);
