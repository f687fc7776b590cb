#include "cli/terminal.h"

#include "io/descriptor.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <unistd.h>

bool terminal_reserve_streams(struct error *error)
{
    /* Opened the wrong way round, so that using one still fails. */
    for (int descriptor = STDIN_FILENO; descriptor <= STDERR_FILENO; descriptor++) {
        if (fcntl(descriptor, F_GETFD) < 0 && open("/dev/null", descriptor ? O_RDONLY : O_WRONLY) < 0)
            return fail_system(error, "cannot open /dev/null");
    }
    return true;
}

unsigned terminal_columns(int descriptor)
{
    const char *stated = getenv("COLUMNS");
    unsigned long columns = stated ? strtoul(stated, NULL, 10) : 0;
    if (columns && columns <= UINT16_MAX)
        return (unsigned)columns;
    struct winsize size;
    return ioctl(descriptor, TIOCGWINSZ, &size) == 0 ? size.ws_col : 0;
}

bool terminal_print(struct text text, struct error *error)
{
    if (descriptor_write(STDOUT_FILENO, text))
        return true;
    bool closed = errno == EPIPE;
    fail_system(error, "cannot write to standard output");
    if (closed)
        error->kind = ERROR_CLOSED;
    return false;
}

void terminal_tell(struct text text)
{
    descriptor_write(STDERR_FILENO, text);
}
