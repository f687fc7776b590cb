/* The links from one part of a workbook to others, which the standard calls relationships. */
#pragma once

#include "base/arena.h"
#include "format/xlsx/markup.h"

/* Each sheet is looked for among the links, so both are bounded. */
enum { MOST_PARTS = 10000 };

struct link {
    const char *id;
    const char *type; /* the last word of its address, which strict and transitional workbooks share */
    const char *path; /* of the part that it leads to */
};

/* Set the first two, and zero the rest. The caller releases `list`; the strings are in the arena. */
struct links {
    struct arena *arena;
    const char *source; /* the part's path, or "" for the archive itself */
    struct buffer list; /* struct link */
};

bool links_load(struct links *links, struct archive *archive, const struct expat *expat, struct error *error);
/* The path of the first link of the type, and with the id unless that is NULL; or NULL. */
const char *links_find(const struct links *links, const char *type, const char *id);
