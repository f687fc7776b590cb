#include "base/region.h"

#include <sys/mman.h>
#include <sys/sysinfo.h>

enum {
    HUGE_PAGE = 2 << 20,
    CACHE_LINE = 64,
    CURSOR_BLOCK = 32 << 10,
};

static size_t round_up(size_t size, size_t unit)
{
    return (size + unit - 1) & ~(unit - 1);
}

bool region_init(struct region *region, struct error *error)
{
    struct sysinfo machine;
    if (sysinfo(&machine))
        return fail_system(error, "cannot tell the size of memory");
    size_t size =
        MIN((machine.totalram + machine.totalswap) * machine.mem_unit, (size_t)1 << REGION_OFFSET_BITS);

    /* Under a limit on address space, take a quarter of what there is: a run has several regions. */
    for (size_t share = 1; size >= share * HUGE_PAGE; size /= 2, share = 4) {
        size = round_up(size, HUGE_PAGE);
        char *base = mmap(NULL, size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
        if (base == MAP_FAILED)
            continue;
        *region =
            (struct region){base, size / share / HUGE_PAGE * HUGE_PAGE, .lock = PTHREAD_MUTEX_INITIALIZER};
        if (region->reserved < size)
            munmap(base + region->reserved, size - region->reserved);
        return true;
    }
    return fail(error, "out of memory");
}

static bool grow(struct region *region, size_t needed, struct error *error)
{
    size_t usable =
        MIN(round_up(MAX(needed, region->usable + region->usable / 8), HUGE_PAGE), region->reserved);
    if (needed > usable ||
        mprotect(region->base + region->usable, usable - region->usable, PROT_READ | PROT_WRITE)) {
        fail(error, "out of memory");
        return error_hint(error, "the table must fit in memory: keep less of it with --add and --where");
    }
    /* A small table is cheaper in small pages, since a huge one is zeroed whole. */
    if (usable > HUGE_PAGE && region->usable <= HUGE_PAGE)
        madvise(region->base + HUGE_PAGE, region->reserved - HUGE_PAGE, MADV_HUGEPAGE);
    region->usable = usable;
    return true;
}

void *region_claim(struct region *region, size_t size, struct error *error)
{
    char *piece = NULL;
    pthread_mutex_lock(&region->lock);
    size_t used = round_up(region->used + size + PADDING, CACHE_LINE);
    if (used <= region->usable || grow(region, used, error)) {
        piece = region->base + region->used;
        region->used = used;
    }
    pthread_mutex_unlock(&region->lock);
    return piece;
}

void region_release(struct region *region)
{
    if (!region->base)
        return;
    munmap(region->base, region->reserved);
    pthread_mutex_destroy(&region->lock);
    *region = (struct region){0};
}

void *region_take(struct region_cursor *cursor, size_t size, struct error *error)
{
    size = round_up(size, 8);
    if (size > CURSOR_BLOCK / 8)
        return region_claim(cursor->region, size, error);
    if (size >= cursor->room) {
        char *block = region_claim(cursor->region, CURSOR_BLOCK, error);
        if (!block)
            return NULL;
        cursor->next = block;
        cursor->room = CURSOR_BLOCK;
    }
    char *piece = cursor->next;
    cursor->next += size;
    cursor->room -= size;
    return piece;
}
