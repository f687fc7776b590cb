/* A table that a database unloads into a folder, which is read and then removed. */
#include "source/database/database.h"
#include "source/remote.h"
#include "source/sql_fill.h"
#include "source/stage/parts.h"
#include "source/stage/sweeper.h"

struct staged_source {
    struct source source;
    struct source *database; /* connects, and runs --pre-sql and --post-sql */
    struct stage_folder folder;
    struct stage_parts parts;
    struct chore removal;
    bool made, exported;
};

static struct source *database_of(struct staged_source *self)
{
    self->database->dry_run = self->source.dry_run;
    return self->database;
}

static bool remove_on_signal(struct chore *chore)
{
    struct staged_source *self = (void *)((char *)chore - offsetof(struct staged_source, removal));
    struct error unheard;
    return stage_folder_remove(&self->folder, &unheard);
}

static bool export_table(struct staged_source *self, struct error *error)
{
    struct source *source = &self->source;
    struct db *db = database_connection(database_of(self), error);
    struct arena arena = {0};
    self->removal.run = remove_on_signal;
    const char *sql =
        db ? sql_fill(db, source->options, OPTION_EXPORT_SQL, self->folder.path.data, &arena, error) : NULL;
    bool ok = sql && sweeper_add(source->caller->sweeper, &self->removal, error) &&
              (self->made = stage_folder_make(&self->folder, error)) &&
              (db_run_script(db, sql, error) || error_place(error, "--export-sql"));
    arena_release(&arena);
    source->queries += ok;
    return ok && stage_parts_find(&self->parts, &self->folder, error);
}

static struct stream *staged_open(struct source *source, const struct reader_request *request,
                                  struct error *error)
{
    struct staged_source *self = (struct staged_source *)source;
    if (source->dry_run) {
        fail_usage(error, "--export-sql is not run here, as nothing may change");
        error_hint(error, "read the same rows with --table or --query instead");
        return NULL;
    }
    self->exported = self->exported || export_table(self, error);
    return self->exported ? stage_parts_open(&self->parts, &self->folder, request, error) : NULL;
}

static bool staged_identify(struct source *source, struct buffer *identity, struct error *error)
{
    struct source *database = database_of((struct staged_source *)source);
    return database->operations->identify(database, identity, error) &&
           identity_add_hidden(identity, options_text(source->options, OPTION_EXPORT_SQL), error);
}

static bool staged_note_files(struct source *source, struct outputs *outputs, struct error *error)
{
    return source_note_files(database_of((struct staged_source *)source), outputs, error);
}

static bool remove_folder(struct staged_source *self, struct error *error)
{
    /* NFS keeps a file that is open, and so its folder. */
    download_release(&self->folder.held);
    self->made = self->made && !stage_folder_remove(&self->folder, error);
    return !self->made;
}

/* --post-sql comes first, as it is due whether or not the folder can be removed. */
static bool staged_finish(struct source *source, struct error *error)
{
    struct staged_source *self = (struct staged_source *)source;
    return source_finish(database_of(self), error) &&
           (remove_folder(self, error) ||
            error_hint(error, "all else is done, and the output is written; remove %s yourself",
                       self->folder.path.data));
}

static void staged_close(struct source *source)
{
    struct staged_source *self = (struct staged_source *)source;
    const struct observer *caller = source->caller;
    struct error error;
    source_close(self->database);
    if (!remove_folder(self, &error) && caller->trace) {
        error_place(&error, "keyway: the staging folder is left");
        caller->trace(caller->context, error.message);
    }
    sweeper_drop(caller->sweeper, &self->removal);
    stage_parts_release(&self->parts);
    stage_folder_release(&self->folder);
    memory_free(self);
}

static bool check_options(const struct source *source, struct error *error)
{
    const struct options *options = source->options;
    const char *script = options_text(options, OPTION_EXPORT_SQL);
    if (!script || !options_given(options, OPTION_STAGE))
        return fail_usage(error, script ? "--export-sql needs --stage" : "--stage needs --export-sql");
    if (source->name || options_given(options, OPTION_QUERY) || options_given(options, OPTION_SCHEMA))
        return fail_usage(error, "--export-sql takes the place of --table, --schema and --query");
    if (options_number(options, OPTION_CACHE, CACHE_PRELOAD) >= CACHE_DEMAND)
        return fail_usage(error, "--export-sql unloads the whole table, so --cache must be preload or disk");
    if (options_given(options, OPTION_WRITE_BACK))
        return fail_usage(error, "--write-back needs the database's --table, and not an --export-sql");
    if (strstr(script, STAGE_PLACEHOLDER))
        return true;
    fail_usage(error,
               "--export-sql does not mention " STAGE_PLACEHOLDER ", the folder that it must write in");
    return error_hint(error,
                      "between double quotes a shell replaces it, unless it is written \\" STAGE_PLACEHOLDER);
}

struct source *staged_source_create(const struct source *model, struct error *error)
{
    static const struct source_operations operations = {.identify = staged_identify,
                                                        .open = staged_open,
                                                        .note_files = staged_note_files,
                                                        .finish = staged_finish,
                                                        .close = staged_close};
    struct staged_source *self = check_options(model, error) ? memory_allocate(1, sizeof *self, error) : NULL;
    if (!self)
        return NULL;
    self->source = *model;
    self->source.operations = &operations;
    self->source.name = STAGED_NAME;
    if ((self->database = database_source_create(model, error)) &&
        stage_folder_name(&self->folder, options_text(model->options, OPTION_STAGE), error))
        return &self->source;
    staged_close(&self->source);
    return NULL;
}
