#include "io/spool.h"

#include "io/descriptor.h"
#include "io/path.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

static bool fail_to_read(const char *path, struct error *error)
{
    return fail_system(error, "cannot read %s",
                       strcmp(path, "-") ? quoted(text_of(path)).text : "standard input");
}

static bool copy_all(int stream, const char *path, struct download *copy, struct error *error)
{
    char piece[64 << 10];
    for (ssize_t length; (length = read(stream, piece, sizeof piece));) {
        if (length > 0 && !download_append(copy, (struct text){piece, (size_t)length}, error))
            return false;
        if (length < 0 && errno == EAGAIN)
            poll(&(struct pollfd){.fd = stream, .events = POLLIN}, 1, -1);
        else if (length < 0 && errno != EINTR)
            return fail_to_read(path, error);
    }
    return true;
}

const char *spool_stream(struct download *copy, const char *path, struct error *error)
{
    int inherited = path_descriptor(path, STDIN_FILENO);
    struct stat status;
    /* What cannot be read at all is left for its reader to explain. */
    if ((inherited >= 0 ? fstat(inherited, &status) : stat(path, &status)) != 0 || S_ISREG(status.st_mode) ||
        S_ISDIR(status.st_mode))
        return path;
    int stream =
        inherited >= 0 ? descriptor_borrow(inherited, O_RDONLY) : open(path, O_RDONLY | O_NOCTTY | O_CLOEXEC);
    if (stream < 0) {
        fail_to_read(path, error);
        return NULL;
    }
    descriptor_widen(stream, &status);
    bool ok = download_restart(copy, error) && copy_all(stream, path, copy, error);
    close(stream);
    return ok ? copy->path : NULL;
}
