/* Which keys each kind of mapping in a job file takes. The reader and the JSON Schema both go by this. */
#pragma once

#include "options/option_table.h"

enum scope {
    SCOPE_JOB,
    SCOPE_INPUT,
    SCOPE_OUTPUT,
    SCOPE_STEP,
    SCOPE_RULES,
    SCOPE_LOOKUP,
    SCOPE_DD,
    SCOPE_COUNT
};

/* Starts a key of the top level that is passed over: a place for anchors. */
#define OWN_KEY_PREFIX "x-"

/* A key that is no option. */
struct scope_key {
    const char *name;
    const char *shape; /* of its value, as members of a JSON Schema */
    const char *help;
};

struct scope_definition {
    const char *name;             /* in the JSON Schema */
    const char *title;            /* in messages */
    const struct scope_key *keys; /* up to one without a name */
};

const struct scope_definition *scope_definition(enum scope scope);
bool scope_takes(enum scope scope, enum option option);
bool scope_has_key(enum scope scope, const char *name);

/* Goes over the options that a scope takes, twins too. Start at `*number` = 0. */
bool scope_next_option(enum scope scope, unsigned *number, enum option *option);

/* Fails over a key that the scope does not take, and says where it belongs or what it is most like. */
bool scope_refuse(enum scope scope, const char *name, struct error *error);
