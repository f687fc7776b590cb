/* Numbers as COBOL stores them: zoned, packed, BCD and big-endian binary. */
#pragma once

#include "format/fixed/layout.h"
#include "value/number.h"

/* How the bytes of a zoned field are spelt. */
enum zones {
    ZONES_ASCII,
    ZONES_DECODED, /* EBCDIC that has been converted: a sign is always one of {A-I and }J-R */
    ZONES_EBCDIC,
};

/* How many digits the field's bytes can hold. */
size_t numeric_digits(const struct field *field);
/* The length of the longest number that numeric_print can make of the field. */
size_t numeric_width(const struct field *field);

/*
 * Prints the field at `bytes` like -12.50. Returns the end of the text, or NULL if the bytes are no such
 * number. Both places must be padded.
 */
char *numeric_print(const struct field *field, enum zones zones, const char *bytes, char *into);

/*
 * Overwrites the field at `bytes`, in the sign convention that they show. False if the number does not fit
 * exactly.
 */
bool numeric_store(const struct field *field, enum zones zones, struct decimal number, char *bytes);
