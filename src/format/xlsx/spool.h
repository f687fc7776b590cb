/* Temporary files that have no name, so that they vanish however the run ends. */
#pragma once

#include "base/error.h"

/* TMPDIR, or /tmp. */
const char *spool_folder(void);
/* A descriptor of an empty file that only its owner could open, or -1. */
int spool_create(struct error *error);
/* Says that a temporary file failed as errno tells. Returns false. */
bool spool_fail(struct error *error);
