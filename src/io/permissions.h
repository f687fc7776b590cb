/* Who may use a file. */
#pragma once

#include "base/error.h"

#include <sys/stat.h>

/*
 * Gives a file the owner, group, mode, ACL and attributes of the one at `path`, as far as this user may.
 * Where that is not far enough, it ends up less open, never more.
 */
bool permissions_copy(int descriptor, const char *path, const struct stat *status, struct error *error);
