#include "format/xlsx/spool.h"

#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

const char *spool_folder(void)
{
    const char *folder = getenv("TMPDIR");
    return folder && *folder ? folder : "/tmp";
}

int spool_create(struct error *error)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/keyway-XXXXXX", spool_folder());
    int descriptor = mkostemp(path, O_CLOEXEC);
    if (descriptor < 0)
        spool_fail(error);
    else
        unlink(path);
    return descriptor;
}

bool spool_fail(struct error *error)
{
    fail_system(error, "cannot keep a workbook's temporary file in %s", quoted(text_of(spool_folder())).text);
    return error_hint(error, "set TMPDIR to a folder that has room");
}
