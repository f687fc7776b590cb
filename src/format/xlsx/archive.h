/* The zip archive around a workbook, and the bytes of its parts. One thread at a time. */
#pragma once

#include "base/error.h"

struct archive;
struct part;

/* `name` is for messages, and must outlive the archive. A file that is no zip is told what it is. */
struct archive *archive_open(const char *path, const char *name, struct error *error);
/* Takes NULL too. Close its parts first. */
void archive_close(struct archive *archive);
bool archive_has(const struct archive *archive, const char *path);

/* Refuses a part that would inflate out of all proportion to the file. `path` must outlive the part. */
struct part *part_open(struct archive *archive, const char *path, struct error *error);
/* Takes NULL too. */
void part_close(struct part *part);
bool part_rewind(struct part *part, struct error *error);

/* Gives fewer bytes than `room` only at the part's end, and then its checksum has been found right. */
bool part_read(struct part *part, char *into, size_t room, size_t *got, struct error *error);
uint64_t part_size(const struct part *part);
uint64_t part_position(const struct part *part);

/* Puts the file's and the part's names before the message. Returns false. */
bool part_place(const struct part *part, struct error *error);
/* Fails with "the workbook is damaged", and the cause. */
bool fail_damaged(struct error *error, const char *format, ...) PRINTF_LIKE(2);
