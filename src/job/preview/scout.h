/* Cheap looks at the values, which decide what is worth a trial. */
#pragma once

#include "job/preview/trial.h"

/* A condition's column on each side, as the lookup reads it. The table's is numbered as in the copy. */
struct sides {
    struct comparand of[2];
};

bool sides_find(const struct study *study, const struct condition *condition, struct sides *sides);

/* Whether the type reads most of the records' values, and could mend a miss without joining what differs. */
bool scout_type(struct study *study, const struct sides *sides, enum type type, bool *promising);

enum { MOST_NULLS = 3 };

/* What keeps a column from being read as a type. */
struct obstacles {
    struct text nulls[MOST_NULLS]; /* the values that are nothing like one; none if there are more */
    size_t null_count;
    bool needs_notation; /* --dates or --decimal */
};

bool scout_obstacles(struct study *study, const struct sides *sides, enum side side, enum type type,
                     struct obstacles *obstacles);

/* The column on `side` that shares the most values with the other side's, or NO_COLUMN if none does well. */
bool scout_column(struct study *study, const struct sides *sides, enum side side, size_t *best);
