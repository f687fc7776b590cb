/* Between ISO 8601 and a spreadsheet's serial dates, which are counted here in milliseconds. */
#pragma once

#include "format/xlsx/styles.h"

enum { DAY_MILLISECONDS = 86400000 };

/* Writes 32 bytes at most, and returns their end; or NULL if the number is no day in any calendar. */
char *serial_write(char *at, int64_t milliseconds, enum style style, bool counts_from_1904);

/* Reads padded text, counting from 1900. STYLE_NUMBER if a sheet could not hold it exactly. */
enum style serial_read(struct text text, int64_t *milliseconds);
