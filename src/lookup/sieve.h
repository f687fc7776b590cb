/* One --where, bound to its column. */
#pragma once

#include "options/syntax.h"
#include "table/inference.h"

struct sieve {
    struct comparand comparand;
    enum relation relation;
    struct text literal;
    bool inferred; /* its type comes from the column's values */
    bool settled;  /* the literal has been read, into one of these two, so rows can be sifted */
    struct text key;
    struct value bound;
};

/* Settles the sieve, unless it must first see the whole column. */
bool sieve_init(struct sieve *sieve, const struct filter *filter, const struct comparand *comparand,
                struct arena *arena, struct error *error);

/* Settles it by a table that has its column in `slot`. */
bool sieve_settle(struct sieve *sieve, const struct table_context *context, size_t slot, struct arena *arena,
                  struct error *error);

/* Sets `passed`, which counts unless the cell cannot be read. */
enum reading sieve_test(const struct sieve *sieve, struct cell cell, struct batch *batch, bool *passed);

/* Drops the records that do not pass. */
bool sieve_apply(const struct sieve *sieve, struct batch *batch);
