/*
 * Address space that fills from one end and never moves, so an offset into it is as good as a pointer.
 *
 * It has up to three parts, in this order: a file that was adopted, private memory while the budget lasts,
 * and a spill file.
 */
#pragma once

#include "base/budget.h"

#include <pthread.h>

enum { REGION_OFFSET_BITS = 40, HUGE_PAGE = 2 << 20 };

#define REGION_OFFSET_MASK (((uint64_t)1 << REGION_OFFSET_BITS) - 1)

struct region {
    char *base;
    size_t reserved;
    size_t usable;
    size_t used;
    size_t adopted;
    size_t charged; /* to the budget */
    struct budget *budget;
    int spill; /* a descriptor, or -1 */
    pthread_mutex_t lock;
};

/* Pages cost nothing until they are claimed. The budget outlives the region. */
bool region_init(struct region *region, struct budget *budget, struct error *error);
/* Makes a file's first `size` bytes the read-only start of a region in which nothing has been claimed. */
bool region_adopt(struct region *region, int file, size_t size, struct error *error);
/* For one that will be very big, or in a process that lives on and gets back what it frees. Before claims. */
void region_favour_huge_pages(struct region *region);
/* Zeroed bytes, aligned to 64, followed by PADDING that nobody else writes. Any thread may claim. */
void *region_claim(struct region *region, size_t size, struct error *error);
/* The first claim, of a piece that will be read and written at random: a big one gets huge pages. */
void *region_claim_scattered(struct region *region, size_t size, struct error *error);
/* Gets the pages of a piece that is about to be filled in one call, rather than a fault each. */
void region_prefault(void *piece, size_t size);
/*
 * For a region that is complete, and will be searched for long: gives back the address space beyond it, and
 * asks for huge pages.
 */
void region_settle(struct region *region);
/* Just before it is released: gives back its memory on several threads, as unmapping would on one. */
void region_vacate(struct region *region, unsigned threads);
/* Does nothing to a zeroed region. */
void region_release(struct region *region);

/* One thread's supply of small pieces of a region. Set `region` and zero the rest. */
struct region_cursor {
    struct region *region;
    char *next;
    size_t room;
};

/* Aligned to 16. Until the next piece is taken, PADDING after this one may be written too. */
void *region_take(struct region_cursor *cursor, size_t size, struct error *error);
