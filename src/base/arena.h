/* Memory with one lifetime: taken piece by piece, never moved, given back all at once. */
#pragma once

#include "base/memory.h"

/* Zeroed, it is empty. One thread at a time. */
struct arena {
    struct arena_page *pages;
    char *next;
    size_t room;
    struct region *region; /* if set, the pages come from it, and live as long as it does */
};

bool arena_grow(struct arena *arena, size_t size, struct error *error);

/* Uninitialised, aligned to 16, and followed by PADDING that may be written until the next is taken. */
static inline void *arena_take(struct arena *arena, size_t size, struct error *error)
{
    size = (size + 15) & ~(size_t)15;
    if (UNLIKELY(size >= arena->room) && !arena_grow(arena, size, error))
        return NULL;
    char *piece = arena->next;
    arena->next += size;
    arena->room -= size;
    return piece;
}

/* A zeroed array. */
void *arena_array(struct arena *arena, size_t count, size_t size, struct error *error);
/* A NUL-terminated copy. */
char *arena_copy(struct arena *arena, struct text text, struct error *error);
char *arena_print(struct arena *arena, struct error *error, const char *format, ...) PRINTF_LIKE(3);
/* Ends every piece's life, but keeps memory for the next round. */
void arena_reset(struct arena *arena);
void arena_release(struct arena *arena);
