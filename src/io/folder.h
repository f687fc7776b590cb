/* Where a user's own files are kept, and locks on files that may be replaced. */
#pragma once

#include "base/text.h"

#include <limits.h>

enum user_folder { USER_DATA, USER_CACHE, USER_CONFIG };

/* Writes the path of `name` in the folder that the XDG variables or HOME give. False if they give none. */
bool folder_user_path(enum user_folder folder, const char *name, char path[PATH_MAX]);

/* Makes each folder before a slash, for its owner only. On failure `path` ends at the one that errno is
 * about. */
bool folder_make_parents(char *path);

/*
 * Opens a file for writing, with further `flags`, and takes flock's `lock` on it. Whoever held the lock may
 * have replaced the file: the descriptor is of the one that has the name now. Else -1, with the cause in
 * errno.
 */
int folder_lock_file(int folder, const char *name, int flags, int lock);
