#include "base/budget.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/sysinfo.h>
#include <unistd.h>

/* A slab up to this size is not worth a file, and counts among a thread's working memory. */
enum { SMALL_SLAB = 256 << 10 };

/* Gives no text if the file cannot be read. */
static void read_small_file(const char *path, char *text, size_t size)
{
    int file = open(path, O_RDONLY | O_CLOEXEC);
    ssize_t length = file < 0 ? 0 : read(file, text, size - 1);
    text[MAX(length, 0)] = '\0';
    if (file >= 0)
        close(file);
}

/* The least limit of the group that follows `marker` in `groups`, and of its ancestors. */
static size_t cgroup_limit(const char *groups, const char *marker, const char *root, const char *name)
{
    const char *group = strstr(groups, marker);
    size_t least = SIZE_MAX;
    if (!group)
        return least;
    group += strlen(marker);
    for (size_t length = strcspn(group, "\n") + 1; length--;) {
        if (group[length] != '/' && group[length] != '\n')
            continue;
        char path[PATH_MAX], number[32];
        snprintf(path, sizeof path, "%s%.*s/%s", root, (int)length, group, name);
        read_small_file(path, number, sizeof number);
        size_t limit = strtoull(number, NULL, 10);
        least = limit ? MIN(least, limit) : least;
    }
    return least;
}

size_t memory_allowed(void)
{
    char groups[2048];
    read_small_file("/proc/self/cgroup", groups, sizeof groups);
    size_t unified = cgroup_limit(groups, "0::", "/sys/fs/cgroup", "memory.max");
    size_t legacy = cgroup_limit(groups, ":memory:", "/sys/fs/cgroup/memory", "memory.limit_in_bytes");
    size_t least = MIN(unified, legacy);
    struct sysinfo machine;
    if (sysinfo(&machine) == 0)
        least = MIN(least, machine.totalram * machine.mem_unit);
    struct rlimit data;
    return getrlimit(RLIMIT_DATA, &data) ? least : MIN(least, data.rlim_cur);
}

bool budget_take(struct budget *budget, size_t size)
{
    if (!budget || atomic_fetch_add(&budget->used, size) + size <= budget->limit)
        return true;
    budget_return(budget, size);
    return false;
}

void budget_return(struct budget *budget, size_t size)
{
    if (budget)
        atomic_fetch_sub(&budget->used, size);
}

/* Not /tmp, which is often memory itself. */
static const char *spill_folder(void)
{
    const char *folder = getenv("TMPDIR");
    return folder && *folder ? folder : "/var/tmp";
}

static void refuse_spill(struct error *error)
{
    int cause = errno;
    struct phrase folder = quoted(text_of(spill_folder()));
    errno = cause;
    fail_system(error, "the table has outgrown its memory, and cannot go on in %s", folder.text);
    error_hint(error,
               "set TMPDIR to a folder with room, raise --memory, or keep less with --add and --where");
}

int spill_open(struct error *error)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/keyway-XXXXXX", spill_folder());
    int file = mkostemp(path, O_CLOEXEC);
    if (file < 0)
        refuse_spill(error);
    else
        unlink(path);
    return file;
}

void *spill_map(struct budget *budget, int file, void *place, size_t offset, size_t size, struct error *error)
{
    void *mapped = MAP_FAILED;
    errno = posix_fallocate(file, (off_t)offset, (off_t)size);
    if (!errno)
        mapped = mmap(place, size, PROT_READ | PROT_WRITE, MAP_SHARED | (place ? MAP_FIXED : 0), file,
                      (off_t)offset);
    if (mapped == MAP_FAILED) {
        refuse_spill(error);
        return NULL;
    }
    madvise(mapped, size, MADV_HUGEPAGE);
    atomic_fetch_add(&budget->spilled, size);
    return mapped;
}

void *slab_replace(struct slab *slab, struct budget *budget, size_t size, struct error *error)
{
    size = MAX(size + PADDING, slab->capacity + slab->capacity / 2);
    slab_release(slab);
    struct budget *payer = size > SMALL_SLAB ? budget : NULL;
    if (budget_take(payer, size)) {
        void *data = memory_resize(NULL, size, error);
        if (data)
            *slab = (struct slab){data, size, payer, false};
        else
            budget_return(payer, size);
        return data;
    }
    int file = spill_open(error);
    if (file < 0)
        return NULL;
    void *data = spill_map(budget, file, NULL, 0, size, error);
    close(file);
    if (data)
        *slab = (struct slab){data, size, NULL, true};
    return data;
}

void slab_release(struct slab *slab)
{
    if (slab->spilled)
        munmap(slab->data, slab->capacity);
    else
        memory_free(slab->data);
    budget_return(slab->payer, slab->capacity);
    *slab = (struct slab){0};
}
