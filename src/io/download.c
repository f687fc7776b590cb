#include "io/download.h"

#include "base/budget.h"
#include "io/descriptor.h"

#include <stdio.h>
#include <unistd.h>

static bool fail_to_keep(struct error *error)
{
    fail_system(error, "cannot keep the download in a temporary file");
    return error_hint(error, "set TMPDIR to a folder that has room");
}

void download_hold(struct download *download, int descriptor)
{
    download_release(download);
    download->descriptor = descriptor;
    /* Not /proc/self/fd, which readers take for an inherited stream that can be read only once. */
    snprintf(download->path, sizeof download->path, "/proc/thread-self/fd/%d", descriptor);
}

bool download_restart(struct download *download, struct error *error)
{
    int descriptor = spill_open(error);
    if (descriptor < 0)
        return fail_to_keep(error);
    download_hold(download, descriptor);
    return true;
}

bool download_append(struct download *download, struct text bytes, struct error *error)
{
    return descriptor_write(download->descriptor, bytes) || fail_to_keep(error);
}

void download_release(struct download *download)
{
    if (*download->path)
        close(download->descriptor);
    *download = (struct download){0};
}
