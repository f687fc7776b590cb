#include "io/permissions.h"

#include "base/memory.h"

#include <linux/limits.h>
#include <sys/xattr.h>
#include <unistd.h>

#define ACL_ATTRIBUTE "system.posix_acl_access"

struct attributes {
    char names[XATTR_LIST_MAX];
    char value[XATTR_SIZE_MAX];
};

/* Capabilities and signatures vouch for the old content, so they are not kept. */
static bool is_kept(struct text name)
{
    return text_starts_with(name, TEXT("user.")) || text_starts_with(name, TEXT("system.")) ||
           text_equal(name, TEXT("security.selinux"));
}

/* Returns false if an ACL was lost. */
static bool copy_attributes(int descriptor, const char *path, struct attributes *space)
{
    bool kept_acl = true;
    fremovexattr(descriptor, ACL_ATTRIBUTE); /* the folder's default */
    ssize_t length = listxattr(path, space->names, sizeof space->names);
    for (const char *name = space->names; name - space->names < length; name += strlen(name) + 1) {
        if (!is_kept(text_of(name)))
            continue;
        ssize_t size = getxattr(path, name, space->value, sizeof space->value);
        if (size < 0 || fsetxattr(descriptor, name, space->value, (size_t)size, 0) != 0)
            kept_acl &= strcmp(name, ACL_ATTRIBUTE) != 0;
    }
    return kept_acl;
}

bool permissions_copy(int descriptor, const char *path, const struct stat *status, struct error *error)
{
    struct attributes *space = memory_allocate(1, sizeof *space, error);
    if (!space)
        return false;
    bool kept_group = fchown(descriptor, (uid_t)-1, status->st_gid) == 0;
    bool kept_acl = copy_attributes(descriptor, path, space);
    memory_free(space);

    /* The group's rights were meant for other people: leave it only what everyone has. */
    mode_t mode = status->st_mode & ALLPERMS;
    if (!kept_group || !kept_acl)
        mode &= ~(mode_t)(S_ISGID | S_IRWXG) | (mode & S_IRWXO) << 3;
    if (fchown(descriptor, status->st_uid, (gid_t)-1) != 0)
        mode &= ~(mode_t)S_ISUID;
    /* This fails only where a file system has no modes of its own, or leaves the file private. */
    fchmod(descriptor, mode);
    return true;
}
