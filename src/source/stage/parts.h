/* The files in a staging folder, read as one table. */
#pragma once

#include "format/format.h"
#include "source/stage/folder.h"

#define STAGED_NAME "the files of --export-sql"

/* Zeroed, it is empty. It outlives its stream, and so does the folder. */
struct stage_parts {
    struct buffer paths;
    struct reader_request request;
    struct schema keys; /* that any part has, where the parts are JSON */
    struct arena arena;
};

/* Finds the files that hold something, in natural order. Fails if there is none. */
bool stage_parts_find(struct stage_parts *parts, struct stage_folder *folder, struct error *error);
/* One stream at a time. The names in `request` outlive it. */
struct stream *stage_parts_open(struct stage_parts *parts, struct stage_folder *folder,
                                const struct reader_request *request, struct error *error);
void stage_parts_release(struct stage_parts *parts);
