/* How much private memory tables may take, and the files that take what is beyond it. */
#pragma once

#include "base/memory.h"

#include <stdatomic.h>

/* Set the limit. Any number of tables and threads may share one. A NULL budget has no limit. */
struct budget {
    size_t limit;
    atomic_size_t used;
    atomic_size_t spilled; /* the bytes that have gone to files instead, ever */
};

/* The least of the machine's memory, the cgroups' limits and the process's own. */
size_t memory_allowed(void);

/* False, with nothing taken, if so much is not left. */
bool budget_take(struct budget *budget, size_t size);
void budget_return(struct budget *budget, size_t size);

/* A temporary file for what is beyond the budget. -1 on failure. */
int spill_open(struct error *error);
/*
 * Maps a part of that file at `place`, or anywhere if that is NULL. Its room on the disk is taken first, so a
 * full disk is an error here and no signal later.
 */
void *spill_map(struct budget *budget, int file, void *place, size_t offset, size_t size,
                struct error *error);

/* A scratch array that may be as long as a table, and so may have to spill. Zeroed, it is empty. */
struct slab {
    void *data;
    size_t capacity;
    struct budget *payer; /* or NULL */
    bool spilled;
};

void *slab_replace(struct slab *slab, struct budget *budget, size_t size, struct error *error);

/* Forgets the content, and returns `size` uninitialised bytes with PADDING after them. */
static inline void *slab_reuse(struct slab *slab, struct budget *budget, size_t size, struct error *error)
{
    return LIKELY(size + PADDING <= slab->capacity) ? slab->data : slab_replace(slab, budget, size, error);
}

void slab_release(struct slab *slab);
