#include "io/download.h"

#include "base/temporary.h"
#include "io/descriptor.h"

#include <stdio.h>
#include <unistd.h>

void download_hold(struct download *download, int descriptor)
{
    download_release(download);
    download->descriptor = descriptor;
    /* Not /proc/self/fd, which readers take for an inherited stream that can be read only once. */
    snprintf(download->path, sizeof download->path, "/proc/thread-self/fd/%d", descriptor);
}

bool download_restart(struct download *download, struct error *error)
{
    int descriptor = temporary_open(error);
    if (descriptor < 0)
        return false;
    download_hold(download, descriptor);
    return true;
}

bool download_append(struct download *download, struct text bytes, struct error *error)
{
    return descriptor_write(download->descriptor, bytes) || temporary_fail(error);
}

void download_release(struct download *download)
{
    if (*download->path)
        close(download->descriptor);
    *download = (struct download){0};
}
