/* Asks a lookup for one key at a time, through the same matcher as a whole batch. */
#pragma once

#include "lookup/match.h"
#include "rules/program.h"

/* Zeroed, it is never called. It does not change once it is open. */
struct callee {
    uint32_t *variables;    /* %%{name.column} for each added column */
    struct lookahead *keys; /* a stream with no records, and a column for each condition */
    struct binding binding;
};

/* One thread's, reused from call to call. Zeroed, it is ready. */
struct inquirer {
    struct batch batch;
    struct matcher matcher;
};

/* The lookup is loaded, and its plan is positional. */
bool callee_open(struct callee *callee, const struct lookup *lookup, struct arena *arena,
                 struct error *error);
void callee_release(struct callee *callee);

/* Gives the row for one padded key for each condition, or NULL. It lives until the next question. */
bool callee_ask(const struct callee *callee, struct inquirer *inquirer, const struct cell *keys,
                const struct row **row, struct error *error);
void inquirer_release(struct inquirer *inquirer);
