/*
 * Dates as instants. A head is twice the microseconds since DATE_ORIGIN, and odd if there is more to say:
 * `rest.low` then counts the DATE_FINE_STEPS of that microsecond. A leap second follows the last
 * microsecond before it, with one more than its own microseconds in `rest.high`.
 */
#pragma once

#include "value/value.h"

#define DATE_ORIGIN (-(INT64_C(1) << 58))
#define DATE_FINE_STEPS UINT64_C(1000000000000000000)

enum reading date_read(struct text text, const struct notation *notation, struct value *value);

/* As date_read, but a date (or week, or month) alone gives the midnight after it, and sets `whole_day`. */
enum reading date_read_upper(struct text text, const struct notation *notation, struct value *value,
                             bool *whole_day);

bool date_explain(enum reading reading, struct text text, const struct notation *notation,
                  struct error *error);
