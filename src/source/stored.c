#include "source/source.h"

struct source *stored_source_create(const struct source *model, struct error *error)
{
    (void)model;
    fail(error, "not built");
    return NULL;
}
