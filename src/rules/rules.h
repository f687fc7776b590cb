/*
 * A rule file as a step. The calls come in the order in which they are declared.
 *
 * The step leaves a record's fate FATE_MAIN, unless it is discarded, so later steps see it. Where it goes is
 * in the batch's `routes`, and what follows it in `followers`: the sink sees to both.
 */
#pragma once

#include "lookup/columns.h"
#include "source/source.h"

struct rules;

/* What DD:NAME stands for. All but the name and the path may be NULL. */
struct rules_binding {
    const char *name;
    const char *path;          /* ready to be opened */
    const char *record_length; /* "80", "rdw" or "lines" */
    const char *encoding;
    const char *key; /* its positions, for LOOKUPV: "1-10" */
};

/* What TABLE:name stands for. */
struct rules_table {
    const char *name;
    struct text text; /* with its header */
};

/* What CALL(name, ...) asks. Its plan is `positional`. It has been created, and is loaded by rules_start. */
struct rules_lookup {
    const char *name;
    const struct lookup *lookup; /* NULL if its columns are unknown, and then the rules cannot be bound */
};

/* Loads the files that LOOKUP names, through the disk cache where the plan says. See job/rules_loader.h. */
struct rules_loader {
    /* Takes the source. The handle, if it is set, must be unloaded even on failure. */
    const struct lookup *(*load)(const void *context, struct source *source, const struct plan *plan,
                                 void **handle, struct error *error);
    void (*unload)(void *handle);
    const void *context;
};

/* It is copied, and all that it points to outlives the rules. */
struct rules_host {
    /* The step's: --add, --existing, --lenient, --dd, --decimal, --store, --memory, --threads, --trace. */
    const struct options *options;
    const char *folder; /* that paths in the rules are relative to; NULL for the working one */

    const struct text *routes; /* their names, by their numbers in the sink */
    size_t route_count;
    const struct rules_binding *bindings; /* asked after --dd, and before the variable DD_NAME */
    size_t binding_count;
    const struct rules_table *tables;
    size_t table_count;
    const struct rules_lookup *lookups;
    size_t lookup_count;

    struct rules_loader loader;
    const struct observer *observer; /* its `trace` is told each MESSAGE */
    struct outputs *outputs;         /* takes the files that UPDATE rewrites; NULL if nothing may change */
};

/* Reads the file and resolves its names. A mistake is reported with its line, column and the line itself. */
struct rules *rules_compile(const char *path, const struct rules_host *host, struct error *error);

/* The names that may be columns of the input, for a reader's `guessed`. */
struct names rules_inputs(const struct rules *rules);
/* Whether they CALL the host's lookup with this number. */
bool rules_call(const struct rules *rules, size_t lookup);

/*
 * Ties variables to the columns of `schema`, which starts with those of `input`, and adds those of --add.
 * `reader` is the first input's, or NULL.
 */
bool rules_bind(struct rules *rules, const struct stream *input, const struct reader *reader,
                struct schema *schema, struct error *error);

/* Stages the files that UPDATE may rewrite. The outputs know by now of every file that the run reads. */
bool rules_open_outputs(struct rules *rules, struct error *error);

/*
 * Once the outputs are open and the named lookups loaded: loads the rules' own files, and runs START.
 * `writers` are those of the main output, which comes first, and of the routes.
 */
bool rules_start(struct rules *rules, struct writer *const *writers, size_t writer_count,
                 struct error *error);

struct step *rules_step(struct rules *rules);

/* After the last record, and before the commit: runs FINISH, and stages the files that UPDATE changed. */
bool rules_finish(struct rules *rules, struct error *error);

struct rules_figures {
    uint64_t records;
    uint64_t matched, missed; /* calls of LOOKUP, LOOKUPV and CALL */
    uint64_t updated;
    uint64_t table_rows;
};

struct rules_figures rules_figures(const struct rules *rules);

/* Takes NULL too. Comes before the host's lookups are destroyed. */
void rules_destroy(struct rules *rules);
