/* What a run says of itself. */
#pragma once

#include "job/run.h"

/* For --trace verbose, once the table is loaded. */
bool report_plan(const struct run *run, struct error *error);
bool report_write_stats(const struct report *report, struct output *output, struct error *error);
