/*
 * The folder of index files: $XDG_CACHE_HOME/keyway, or ~/.cache/keyway.
 *
 * An index is written under its name plus ".part", which is also the lock that its builders queue at, and is
 * then renamed. So a file under its own name is whole and never changes, and may be deleted while in use. Its
 * time of modification is that of its last use.
 */
#pragma once

#include "source/source.h"

#include <time.h>

/* Starts with a hash of the source's identity. */
struct cache_name {
    char text[64];
};

/* Deletes every index of the source. Having no cache folder is no failure. */
bool cache_forget(struct source *source, struct error *error);

/* A descriptor of the folder, or -1. Unless `create`, a folder that is not there leaves no kind of error. */
int cache_folder_open(bool create, struct error *error);

/* What the names of all the source's indexes start with. */
bool cache_name_start(struct source *source, struct cache_name *name, struct error *error);

/* KEYWAY_CACHE_SIZE, or its default. */
bool cache_budget(uint64_t *bytes, struct error *error);

struct cache_file {
    struct cache_name name;
    uint64_t size;
    struct timespec used;
    bool partial;
};

/* Fills `files` with a `struct cache_file` for each, the most recently used first. */
bool cache_folder_list(int folder, struct buffer *files, struct error *error);

/* Deletes the indexes whose names start so, and counts them and their bytes. */
bool cache_folder_clear(int folder, const char *start, uint64_t *count, uint64_t *bytes, struct error *error);
/* Deletes the least recently used until the rest fit in `room`. */
bool cache_folder_trim(int folder, uint64_t room, struct error *error);

/* Waits for the turn to build an index, and gives an empty file to write it in, or -1. */
int cache_part_claim(int folder, const struct cache_name *name, struct error *error);
/* Each ends the turn and closes the file: the first gives it its name, the second deletes it. */
bool cache_part_publish(int folder, const struct cache_name *name, int part, struct error *error);
void cache_part_abandon(int folder, const struct cache_name *name, int part);
