/* A job's parameters, and how each kind of text takes them in: always as a value. */
#pragma once

#include "base/text_set.h"
#include "options/options.h"

struct parameter {
    const char *value;
    const char *fallback; /* as the job writes it, if the value is its default; else NULL */
    bool is_known;        /* the job has a default for it, or uses it */
};

/* Set the arena, which gets all texts, and zero the rest. */
struct parameters {
    struct arena *arena;
    struct text_set names;
    struct buffer values; /* one for each name */
    size_t given_count;   /* the first, which come from --param */
};

/* Reads --param, and then --params. `job` is the job file's path, which names its section. */
bool parameters_read(struct parameters *parameters, const struct options *given, const char *job,
                     struct error *error);
/* The default may use `${env:NAME}`, which is read only if nothing has set the parameter. */
bool parameters_declare(struct parameters *parameters, const char *name, const char *fallback,
                        struct error *error);
/* Once the job is read: fails over a --param that it has no use for, or a misspelt name in --params. */
bool parameters_check_given(const struct parameters *parameters, struct error *error);
void parameters_release(struct parameters *parameters);

/* NULL if it is not set. */
struct parameter *parameters_find(const struct parameters *parameters, struct text name);
/* The value of NAME or env:NAME. */
const char *parameters_get(struct parameters *parameters, struct text name, struct error *error);
/* How much of `text` could be a parameter's name. */
size_t parameter_name_length(const char *text);

enum filling {
    FILL_PLAIN,
    FILL_DEFAULT,    /* of a parameter, where only the environment may be used */
    FILL_ADDRESS,    /* of a database */
    FILL_NAMES,      /* of columns, in a condition or a list */
    FILL_FILTER,     /* --where */
    FILL_MISS_VALUE, /* --default */
};

/* The text with each `${name}` replaced, in the arena. `$${` stands for `${`. */
const char *parameters_fill(struct parameters *parameters, const char *text, enum filling filling,
                            struct error *error);
/* SQL stays as it is, and its parameters become settings of OPTION_PARAM. */
bool parameters_bind(struct parameters *parameters, const char *sql, struct options *options,
                     struct error *error);
