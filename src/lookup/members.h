/* What a walk searches: a group's rows as a tree. */
#pragma once

#include "lookup/lineup.h"

/* Makes them in the table's region. `spare` has room for a row of each. */
const struct member *members_make(struct chooser *chooser, const struct lineup *lineup,
                                  const struct row **spare);
