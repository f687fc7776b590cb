#include "io/folder.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

bool folder_user_path(enum user_folder folder, const char *name, char path[PATH_MAX])
{
    static const struct {
        const char *variable, *usual;
    } places[] = {
        [USER_DATA] = {"XDG_DATA_HOME", ".local/share"},
        [USER_CACHE] = {"XDG_CACHE_HOME", ".cache"},
        [USER_CONFIG] = {"XDG_CONFIG_HOME", ".config"},
    };
    const char *base = getenv(places[folder].variable), *home = getenv("HOME");
    /* The XDG specification has a relative path ignored. */
    if (base && *base == '/')
        return snprintf(path, PATH_MAX, "%s/%s", base, name) < PATH_MAX;
    return home && *home && snprintf(path, PATH_MAX, "%s/%s/%s", home, places[folder].usual, name) < PATH_MAX;
}

bool folder_make_parents(char *path)
{
    for (char *slash = path; (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        if (mkdir(path, S_IRWXU) != 0 && errno != EEXIST)
            return false;
        *slash = '/';
    }
    return true;
}

int folder_lock_file(int folder, const char *name, int flags, int lock)
{
    for (;;) {
        /* For writing, as an exclusive lock over NFS needs. */
        int file = openat(folder, name, O_RDWR | O_CLOEXEC | flags, S_IRUSR | S_IWUSR);
        if (file < 0)
            return -1;
        struct stat held, named;
        bool locked = TEMP_FAILURE_RETRY(flock(file, lock)) == 0 && fstat(file, &held) == 0;
        if (locked && fstatat(folder, name, &named, 0) == 0 && held.st_dev == named.st_dev &&
            held.st_ino == named.st_ino)
            return file;
        int cause = errno;
        close(file);
        errno = cause;
        if (!locked)
            return -1;
    }
}
