/*
 * A condition other than equality. Whatever its kind, each row covers an interval of points on the
 * constraint's scale, and each record is a point:
 *
 *   x>=low, --between   from the low value to the high one; a missing end is open
 *   --cidr              from the network's first address to its last
 *   --prefix            all the texts that start with the row's
 *   ~                   the same for the pattern's literal start, or its reversed end; see also crowd.h
 *   --as-of, !=         the row's one value
 */
#pragma once

#include "lookup/plan.h"
#include "table/inference.h"
#include "table/scale.h"

enum constraint_kind {
    CONSTRAINT_RANGE,
    CONSTRAINT_UNEQUAL,
    CONSTRAINT_PATTERN,
    CONSTRAINT_AS_OF,
    CONSTRAINT_NETWORK,
    CONSTRAINT_PREFIX,
};

/* A column of the table. `slot` is 0 if there is none at this end. */
struct end {
    struct comparand comparand;
    size_t slot;
    bool strict;
};

struct constraint {
    enum constraint_kind kind;
    size_t condition;        /* its place in the plan */
    size_t second_condition; /* of a range that is made of two; else 0 */
    struct end low, high;    /* all but ranges have only `low` */
    bool is_between;         /* an empty bound is open */
    bool inferred;
    size_t bounds_slot;
    struct scale scale;
};

/* Both included. A row that matches nothing has its low above its high. */
struct bounds {
    uint64_t low, high;
};

/* Whether every row's two bounds are the same. */
static inline bool constraint_has_points(const struct constraint *constraint)
{
    return constraint->kind == CONSTRAINT_AS_OF || constraint->kind == CONSTRAINT_UNEQUAL;
}

/* A row keeps a point as its low bound alone. */
static inline struct bounds constraint_bounds(const struct constraint *constraint, const struct row *row)
{
    const char *kept = row_span(row, constraint->bounds_slot, 1).data;
    uint64_t low = word_load(kept);
    return (struct bounds){low, !constraint_has_points(constraint) ? word_load(kept + sizeof low)
                                : low == UINT64_MAX                ? 0
                                                                   : low};
}

static inline const struct comparand *constraint_comparand(const struct constraint *constraint)
{
    return constraint->low.slot ? &constraint->low.comparand : &constraint->high.comparand;
}

/* The bytes that it needs in each row. */
size_t constraint_size(const struct constraint *constraint);
/* Once the ends are bound: gives them one type, or leaves it to be inferred. */
void constraint_settle_type(struct constraint *constraint, struct stated_type stated);
/* Infers the type if need be, and writes every row's bounds. */
bool constraint_load(struct constraint *constraint, const struct table_context *context, struct error *error);

/* What a batch's records hold for one constraint. */
struct probe {
    const struct value *values;
    const uint64_t *points;
    const uint64_t *reversed; /* for a pattern: the points that literal ends are sought with */
    const struct text *texts; /* for a pattern; no bytes if empty */
};

/* `comparand` is the records' column, with the constraint's type. A bad value refuses its record. */
bool constraint_read(const struct constraint *constraint, const struct table *table,
                     const struct comparand *comparand, struct batch *batch, struct probe *probe);

/* Of a row that can match, as it is compared. It is padded. */
struct text constraint_pattern(const struct constraint *constraint, const struct table *table,
                               const struct row *row);

/* Not for CONSTRAINT_AS_OF, which depends on the other rows. */
bool constraint_holds(const struct constraint *constraint, const struct table *table, const struct row *row,
                      const struct probe *probe, size_t record);
