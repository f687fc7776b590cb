/* The folder that a database unloads into: on a disk that both can reach, or a prefix in S3. */
#pragma once

#include "base/arena.h"
#include "source/remote_s3.h"

/* Zeroed, it can be released. */
struct stage_folder {
    struct buffer path; /* absolute, or an s3:// URL; no slash at its end */
    const char *prefix; /* in S3, with a slash at its end; else NULL */
    struct s3 s3;
    struct download held;
    struct arena arena;
};

struct stage_file {
    const char *path; /* starts with the folder's */
    uint64_t size;
};

/* Picks a name under `parent` that nobody could foresee. */
bool stage_folder_name(struct stage_folder *folder, const char *parent, struct error *error);
bool stage_folder_make(struct stage_folder *folder, struct error *error);
/* Appends a `struct stage_file` for every file, those in subfolders too. They live as long as the folder. */
bool stage_folder_list(struct stage_folder *folder, struct buffer *files, struct error *error);
/* A reader's `fetch`, for the paths of a listing. The context is the folder. */
const char *stage_folder_fetch(void *context, const char *path, struct error *error);
/* Changes nothing in `folder`, so any thread may call it at any time. */
bool stage_folder_remove(const struct stage_folder *folder, struct error *error);
void stage_folder_release(struct stage_folder *folder);
