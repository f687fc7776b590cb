/* Gets a workbook's file ready to be read in any order, and tells it from what is only named so. */
#pragma once

#include "base/error.h"

/* A descriptor of a regular file that starts as a zip archive does, or -1. */
int container_open(const char *path, const char *name, uint64_t *size, struct error *error);
