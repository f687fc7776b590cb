#include "base/region.h"

#include "base/thread.h"

#include <linux/mman.h>
#include <sys/mman.h>
#include <sys/sysinfo.h>
#include <unistd.h>

enum {
    SMALL_PAGED = 256 << 20,
    LEAST_COLLAPSED = 16 << 20, /* smaller regions miss the TLB too seldom */
    VACATED_AT_ONCE = 8 << 20,
    LEAST_PREFAULT = 16 << 10,
    CACHE_LINE = 64,
    CURSOR_BLOCK = 32 << 10,
    TIMES_MEMORY = 8, /* how far a table may outgrow the machine */
};

#define LEAST_RESERVED ((size_t)128 << 30)

static size_t round_up(size_t size, size_t unit)
{
    return (size + unit - 1) & ~(unit - 1);
}

bool region_init(struct region *region, struct budget *budget, struct error *error)
{
    struct sysinfo machine;
    if (sysinfo(&machine))
        return fail_system(error, "cannot tell the size of memory");
    size_t size = MIN(MAX(TIMES_MEMORY * machine.totalram * machine.mem_unit, LEAST_RESERVED),
                      (size_t)1 << REGION_OFFSET_BITS);

    /* Under a limit on address space, take a quarter of what there is: a run has several regions. */
    for (size_t share = 1; size >= share * HUGE_PAGE; size /= 2, share = 4) {
        size = round_up(size, HUGE_PAGE);
        char *base = mmap(NULL, size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
        if (base == MAP_FAILED)
            continue;
        *region = (struct region){base, size / share / HUGE_PAGE * HUGE_PAGE, .budget = budget, .spill = -1,
                                  .lock = PTHREAD_MUTEX_INITIALIZER};
        if (region->reserved < size)
            munmap(base + region->reserved, size - region->reserved);
        return true;
    }
    return fail_for_memory(error);
}

bool region_adopt(struct region *region, int file, size_t size, struct error *error)
{
    if (size > region->reserved)
        return fail(error, "out of address space");
    /* Zeros fill the gap after the file, so that all that is `used` can be read. */
    if (mprotect(region->base, round_up(size, HUGE_PAGE), PROT_READ) ||
        mmap(region->base, size, PROT_READ, MAP_SHARED | MAP_FIXED, file, 0) == MAP_FAILED)
        return fail_system(error, "cannot map an index");
    /* What has to be read back from the disk then comes in pages that take few faults ever after. */
    madvise(region->base, size, MADV_HUGEPAGE);
    region->adopted = region->used = region->usable = round_up(size, HUGE_PAGE);
    return true;
}

void region_favour_huge_pages(struct region *region)
{
    if (region->reserved > HUGE_PAGE)
        madvise(region->base + HUGE_PAGE, region->reserved - HUGE_PAGE, MADV_HUGEPAGE);
}

static bool grow_in_memory(struct region *region, size_t more, struct error *error)
{
    region->charged += more;
    if (mprotect(region->base + region->usable, more, PROT_READ | PROT_WRITE)) {
        fail_for_memory(error);
        return error_hint(error, "give a smaller --memory, so that the table goes to disk sooner");
    }
    /*
     * Huge pages are a tenth faster at this size, but a virtual machine that gives free ones back to its host
     * takes half as long again to get them. Beyond it, misses in the TLB cost more than that.
     */
    size_t small = region->adopted + SMALL_PAGED;
    if (region->usable + more > small && region->usable <= small)
        madvise(region->base + small, region->reserved - small, MADV_HUGEPAGE);
    return true;
}

static bool grow_on_disk(struct region *region, size_t more, struct error *error)
{
    if (region->spill < 0 && (region->spill = spill_open(error)) < 0)
        return false;
    return spill_map(region->budget, region->spill, region->base + region->usable, region->usable, more,
                     error);
}

static bool grow(struct region *region, size_t needed, struct error *error)
{
    size_t ample = region->usable + (region->usable - region->adopted) / 8;
    size_t usable = MIN(round_up(MAX(needed, ample), HUGE_PAGE), region->reserved);
    if (needed > usable) {
        fail(error, "the table is bigger than the %s bytes that can be addressed",
             counted(region->reserved).text);
        return error_hint(error, "keep less of it with --add and --where");
    }
    size_t more = usable - region->usable;
    bool fits = region->spill < 0 && budget_take(region->budget, more);
    if (!(fits ? grow_in_memory : grow_on_disk)(region, more, error))
        return false;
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

void *region_claim_scattered(struct region *region, size_t size, struct error *error)
{
    if (size >= HUGE_PAGE / 2)
        madvise(region->base, region->reserved, MADV_HUGEPAGE);
    return region_claim(region, size, error);
}

void region_prefault(void *piece, size_t size)
{
    if (size < LEAST_PREFAULT)
        return;
    size_t into_page = (uintptr_t)piece % (size_t)getpagesize();
    madvise((char *)piece - into_page, size + into_page, MADV_POPULATE_WRITE);
}

void region_settle(struct region *region)
{
    if (!region->usable)
        return;
    if (munmap(region->base + region->usable, region->reserved - region->usable) == 0)
        region->reserved = region->usable;
    if (!region->adopted && region->spill < 0 && region->used >= LEAST_COLLAPSED)
        madvise(region->base, region->usable, MADV_COLLAPSE);
}

static bool vacate_piece(void *context, unsigned worker, size_t index, struct error *error)
{
    (void)worker, (void)error;
    const struct region *region = context;
    madvise(region->base + region->adopted + index * VACATED_AT_ONCE, VACATED_AT_ONCE, MADV_DONTNEED);
    return true;
}

void region_vacate(struct region *region, unsigned threads)
{
    struct error never;
    if (threads > 1)
        parallel_for(threads, region->charged / VACATED_AT_ONCE, vacate_piece, region, &never);
}

void region_release(struct region *region)
{
    if (!region->base)
        return;
    munmap(region->base, region->reserved);
    budget_return(region->budget, region->charged);
    if (region->spill >= 0)
        close(region->spill);
    pthread_mutex_destroy(&region->lock);
    *region = (struct region){0};
}

void *region_take(struct region_cursor *cursor, size_t size, struct error *error)
{
    size = round_up(size, 16);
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
