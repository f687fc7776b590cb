/*
 * Finds the answer for each record of a batch: candidates, then the leftover conditions, then the choice.
 * For most records loading has done all three, and the answer is only fetched.
 */
#pragma once

#include "lookup/binding.h"
#include "lookup/crowd.h"

/* One thread's. Zeroed, it is ready. */
struct matcher {
    const struct binding *binding;
    const struct key *keys; /* NULL if the lookup has none */
    /* NULL for a miss. One of ROLE_GROUP is not yet known, and needs matcher_walk. */
    const struct row **answers;
    unsigned roles;    /* a bit for each that one of them may have */
    uint64_t examined; /* candidates, by all walks so far */

    struct probe *probes;
    const struct pair **rungs[2]; /* for the probe's points, and its reversed ones */
    struct slab candidates;
    struct crowd_search search;
    struct chooser chooser;
};

/* Sets `answers`, in the batch's arena, and `roles`. A bad value refuses its record, whose answer then means
 * nothing. */
bool matcher_begin(struct matcher *matcher, const struct binding *binding, struct batch *batch);
/* Replaces a record's ROLE_GROUP answer by its real one, which may lie in `arena`. */
bool matcher_walk(struct matcher *matcher, size_t record, struct arena *arena);
/* Starts to fetch what the walks of later records will read. The batch has `count`. */
void matcher_fetch_ahead(const struct matcher *matcher, size_t record, size_t count);
void matcher_release(struct matcher *matcher);

static inline const struct probe *matcher_indexed_probe(const struct matcher *matcher)
{
    const struct lookup *lookup = matcher->binding->lookup;
    return &matcher->probes[lookup->indexed - lookup->constraints];
}

enum pick { PICK_NEITHER, PICK_BEFORE, PICK_AFTER };

/* For --as-of: decides between the closest points on either side of a value; POINT_NONE if none. */
enum pick matcher_pick_side(const struct binding *binding, const struct value *value, uint64_t before,
                            uint64_t after);

/* Sets the message for a record whose answer is ROLE_CONFLICT. The caller adds the record's place. */
bool conflict_explain(const struct binding *binding, struct batch *batch, size_t record,
                      const struct row *conflict);
