/* The grammar of what follows a date: the time of day, its fraction and its offset. */
#pragma once

#include "value/moment.h"

/* Reads all of `rest`, which is not empty. After yyyymmdd, the time may follow with nothing between. */
bool clock_read(struct text rest, bool after_basic_date, struct moment *moment);
