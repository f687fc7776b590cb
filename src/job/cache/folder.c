#include "job/cache/folder.h"

#include "base/hash.h"
#include "io/folder.h"
#include "options/amount.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#define PART_SUFFIX ".part"

int cache_folder_open(bool create, struct error *error)
{
    char path[PATH_MAX];
    struct stat status;
    error->kind = ERROR_NONE;
    if (!folder_user_path(USER_CACHE, "keyway", path)) {
        if (create)
            fail(error, "there is no cache folder: neither XDG_CACHE_HOME nor HOME names one");
        return -1;
    }
    bool ready = !create || (folder_make_parents(path) && (mkdir(path, S_IRWXU) == 0 || errno == EEXIST));
    int folder = ready ? open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC) : -1;
    if (folder < 0 && !create && (errno == ENOENT || errno == ENOTDIR))
        return -1;
    if (folder < 0 || fstat(folder, &status))
        fail_system(error, "cannot use the cache folder %s", quoted(text_of(path)).text);
    else if (status.st_uid != geteuid())
        fail(error, "the cache folder %s belongs to another user", quoted(text_of(path)).text);
    else if (status.st_mode & (S_IRWXG | S_IRWXO) && fchmod(folder, status.st_mode & S_IRWXU))
        fail_system(error, "cannot make the cache folder %s private", quoted(text_of(path)).text);
    else
        return folder;
    error_hint(error, "set XDG_CACHE_HOME to a folder of your own");
    if (folder >= 0)
        close(folder);
    return -1;
}

bool cache_name_start(struct source *source, struct cache_name *name, struct error *error)
{
    struct buffer identity = {0};
    bool ok = source->operations->identify(source, &identity, error);
    snprintf(name->text, sizeof name->text, "%016" PRIx64 "-",
             text_hash(buffer_text(&identity), source->kind));
    buffer_release(&identity);
    return ok;
}

bool cache_budget(uint64_t *bytes, struct error *error)
{
    const char *text = getenv("KEYWAY_CACHE_SIZE");
    return amount_read_size(text && *text ? text : "10G", "KEYWAY_CACHE_SIZE", bytes, error);
}

static int compare_use(const void *a, const void *b)
{
    struct timespec first = ((const struct cache_file *)a)->used,
                    second = ((const struct cache_file *)b)->used;
    if (first.tv_sec != second.tv_sec)
        return first.tv_sec < second.tv_sec ? 1 : -1;
    return (first.tv_nsec < second.tv_nsec) - (first.tv_nsec > second.tv_nsec);
}

/* Whatever else someone has put in the folder is left alone. */
static bool read_entry(int folder, const char *name, struct cache_file *file)
{
    const char *suffix = name + strspn(name, "0123456789abcdef-");
    struct stat status;
    bool partial = strcmp(suffix, ".index" PART_SUFFIX) == 0;
    if ((!partial && strcmp(suffix, ".index") != 0) || strlen(name) >= sizeof file->name.text ||
        fstatat(folder, name, &status, AT_SYMLINK_NOFOLLOW) || !S_ISREG(status.st_mode))
        return false;
    *file = (struct cache_file){.size = (uint64_t)status.st_size, .used = status.st_mtim, .partial = partial};
    memcpy(file->name.text, name, strlen(name) + 1);
    return true;
}

bool cache_folder_list(int folder, struct buffer *files, struct error *error)
{
    int own = openat(folder, ".", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    DIR *entries = own < 0 ? NULL : fdopendir(own);
    if (!entries) {
        fail_system(error, "cannot read the cache folder");
        if (own >= 0)
            close(own);
        return false;
    }
    bool ok = true;
    for (const struct dirent *entry; ok && (entry = readdir(entries));) {
        struct cache_file file;
        ok = !read_entry(folder, entry->d_name, &file) || buffer_append(files, &file, sizeof file, error);
    }
    closedir(entries);
    if (files->length)
        qsort(files->data, BUFFER_COUNT(files, struct cache_file), sizeof(struct cache_file), compare_use);
    return ok;
}

/* A part goes only if its builder has died, which is when nobody holds its lock. */
static bool delete_file(int folder, const struct cache_file *file, struct error *error)
{
    const char *name = file->name.text;
    if (!file->partial)
        return unlinkat(folder, name, 0) == 0 || errno == ENOENT ||
               fail_system(error, "cannot delete %s from the cache folder", name);
    int part = folder_lock_file(folder, name, O_NOFOLLOW, LOCK_EX | LOCK_NB);
    if (part < 0)
        return true;
    unlinkat(folder, name, 0);
    close(part);
    return true;
}

bool cache_folder_clear(int folder, const char *start, uint64_t *count, uint64_t *bytes, struct error *error)
{
    struct buffer files = {0};
    bool ok = cache_folder_list(folder, &files, error);
    *count = *bytes = 0;
    for (size_t i = 0; ok && i < BUFFER_COUNT(&files, struct cache_file); i++) {
        const struct cache_file *file = BUFFER_ITEMS(&files, struct cache_file) + i;
        if (!text_starts_with(text_of(file->name.text), text_of(start)))
            continue;
        ok = delete_file(folder, file, error);
        *count += !file->partial;
        *bytes += file->partial ? 0 : file->size;
    }
    buffer_release(&files);
    return ok;
}

bool cache_folder_trim(int folder, uint64_t room, struct error *error)
{
    struct buffer files = {0};
    bool ok = cache_folder_list(folder, &files, error);
    uint64_t total = 0;
    for (size_t i = 0; ok && i < BUFFER_COUNT(&files, struct cache_file); i++) {
        const struct cache_file *file = BUFFER_ITEMS(&files, struct cache_file) + i;
        total += file->partial ? 0 : file->size;
        ok = (total <= room && !file->partial) || delete_file(folder, file, error);
    }
    buffer_release(&files);
    return ok;
}

bool cache_forget(struct source *source, struct error *error)
{
    /* A folder that cannot be used holds no index of this user's. */
    struct error ignored;
    int folder = cache_folder_open(false, &ignored);
    if (folder < 0)
        return true;
    struct cache_name start;
    uint64_t count, bytes;
    bool ok = cache_name_start(source, &start, error) &&
              cache_folder_clear(folder, start.text, &count, &bytes, error);
    close(folder);
    return ok;
}

static struct phrase part_name(const struct cache_name *name)
{
    struct phrase part;
    snprintf(part.text, sizeof part.text, "%s" PART_SUFFIX, name->text);
    return part;
}

int cache_part_claim(int folder, const struct cache_name *name, struct error *error)
{
    int file = folder_lock_file(folder, part_name(name).text, O_CREAT | O_NOFOLLOW, LOCK_EX);
    /* It has bytes only if its last builder died. */
    if (file >= 0 &&
        (lseek(file, 0, SEEK_END) == 0 || (ftruncate(file, 0) == 0 && lseek(file, 0, SEEK_SET) == 0)))
        return file;
    fail_system(error, "cannot write in the cache folder");
    if (file >= 0)
        close(file);
    error_hint(error, "set XDG_CACHE_HOME to a folder that you can write in");
    return -1;
}

/* There is no sync: what a crash leaves unwritten fails its checksums. */
bool cache_part_publish(int folder, const struct cache_name *name, int part, struct error *error)
{
    if (renameat(folder, part_name(name).text, folder, name->text) == 0) {
        close(part);
        return true;
    }
    fail_system(error, "cannot put an index in the cache folder");
    cache_part_abandon(folder, name, part);
    return false;
}

void cache_part_abandon(int folder, const struct cache_name *name, int part)
{
    unlinkat(folder, part_name(name).text, 0);
    close(part);
}
