/* A number format that makes a code of a whole number by padding it with zeros: 00000, 000-00-0000. */
#pragma once

#include "base/text.h"

enum { LONGEST_MASK = 63 };

/* Its literal text, with a control character in the place of each digit. Unused bytes are zero. */
struct mask {
    char pattern[LONGEST_MASK + 1];
};

/* False if the format is of another kind. The code has a NUL after it. */
bool mask_read(struct text code, struct mask *mask);

/* Writes at most LONGEST_MASK bytes more than the digits, and returns the end. */
char *mask_write(const struct mask *mask, struct text digits, char *at);
