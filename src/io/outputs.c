/*
 * A run's outputs together: which files they may be, and their commit.
 *
 * - A commit finishes every output before it renames any, and undoes its renames if one fails.
 * - An output joins the list before it makes a file, and stays there, so a signal handler may walk the list
 *   at any time.
 */

#include "base/arena.h"
#include "io/output_state.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

struct source {
    const char *path;   /* absolute and without links; NULL for a descriptor */
    struct stat status; /* zeroed if there is no such file */
    bool is_input;
    const char *loss;
    const char *spared_for; /* the option that names it, if it does not count as read */
};

struct outputs {
    struct output *_Atomic first;
    struct buffer sources;
    struct arena paths;
    struct outlet outlet;
    atomic_bool committed;
    bool rehearses;
};

struct outputs *outputs_create(struct error *error)
{
    return memory_allocate(1, sizeof(struct outputs), error);
}

void outputs_rehearse(struct outputs *outputs)
{
    outputs->rehearses = true;
}

static void output_destroy(struct output *output)
{
    target_close(&output->target);
    packer_close(output->packer);
    parcel_release(&output->small);
    memory_free(output);
}

void outputs_destroy(struct outputs *outputs)
{
    if (!outputs)
        return;
    for (struct output *output; (output = outputs->first);) {
        stage_remove(&output->target.stage);
        outputs->first = output->next;
        output_destroy(output);
    }
    buffer_release(&outputs->sources);
    arena_release(&outputs->paths);
    memory_free(outputs);
}

void outputs_divert(struct outputs *outputs, struct outlet outlet)
{
    outputs->outlet = outlet;
}

void outputs_abandon(struct outputs *outputs)
{
    for (struct output *output = outputs->first; output; output = output->next)
        stage_remove(&output->target.stage);
}

static bool add_source(struct outputs *outputs, struct source source, struct error *error)
{
    if (source.path && stat(source.path, &source.status) != 0)
        source.status = (struct stat){0};
    return (!source.path || (source.path = arena_copy(&outputs->paths, text_of(source.path), error))) &&
           buffer_append(&outputs->sources, &source, sizeof source, error);
}

static bool note_file(struct outputs *outputs, const char *path, struct source source, struct error *error)
{
    char real[PATH_MAX];
    int inherited = path_descriptor(path, STDIN_FILENO);
    /* Whoever opens a missing source says so. */
    if ((inherited >= 0 ? fstat(inherited, &source.status) : stat(path, &source.status)) != 0)
        return true;
    source.path = inherited < 0 ? realpath(path, real) : NULL;
    return add_source(outputs, source, error);
}

bool outputs_note_source(struct outputs *outputs, const char *path, bool is_input, const char *loss,
                         struct error *error)
{
    return note_file(outputs, path, (struct source){.is_input = is_input, .loss = loss}, error);
}

bool outputs_note_spare(struct outputs *outputs, const char *path, const char *option, struct error *error)
{
    return note_file(outputs, path, (struct source){.spared_for = option}, error);
}

bool outputs_note_database(struct outputs *outputs, const char *path, const char *loss, struct error *error)
{
    static const char *const endings[] = {"", "-wal", "-shm", "-journal"};
    char real[PATH_MAX + sizeof "-journal"];
    if (!realpath(path, real))
        return true;
    bool ok = true;
    for (size_t i = 0, length = strlen(real); ok && i < COUNT_OF(endings); i++) {
        stpcpy(real + length, endings[i]);
        ok = add_source(outputs, (struct source){real, .loss = loss}, error);
    }
    return ok;
}

bool outputs_note_same(struct outputs *outputs, const struct outputs *other, struct error *error)
{
    const struct source *sources = BUFFER_ITEMS(&other->sources, struct source);
    bool ok = true;
    for (size_t i = 0; ok && i < BUFFER_COUNT(&other->sources, struct source); i++)
        ok = !sources[i].path || add_source(outputs, sources[i], error);
    return ok;
}

static bool refuse_second_reader(const struct output *output, bool is_input, struct error *error)
{
    const char *label = output->target.label.text;
    if (is_input) {
        fail_usage(error, "%s is both the input and the table that %s replaces", label, output->option);
        return error_hint(error, "read the records from a copy");
    }
    fail_usage(error,
               "%s changes %s, but another step or lookup uses that file too, and would not see the changes",
               output->option, label);
    return error_hint(error, "use the file in one step and under one name, or run two jobs in turn");
}

static bool check_sources(const struct outputs *outputs, struct output *output, bool is_aside,
                          struct error *error)
{
    const char *label = output->target.label.text, *spared_for = NULL;
    size_t readers = 0;
    bool is_input = false;
    for (size_t i = 0; i < BUFFER_COUNT(&outputs->sources, struct source); i++) {
        const struct source *source = &BUFFER_ITEMS(&outputs->sources, struct source)[i];
        if (!target_is_file(&output->target, &source->status) &&
            !(source->path && target_has_path(&output->target, source->path)))
            continue;
        if (source->spared_for) {
            spared_for = source->spared_for;
            continue;
        }
        is_input |= source->is_input;
        if (readers++ && output->is_table)
            return refuse_second_reader(output, is_input, error);
        if (source->loss) {
            fail_usage(error, "%s is %s would be lost", label, source->loss);
            return error_hint(error, "give %s another file", output->option);
        }
        if (is_aside) {
            fail_usage(error, "%s would replace %s, which this run reads", output->option, label);
            return error_hint(error, "give %s another file", output->option);
        }
        if (!output->target.staged) {
            fail_usage(error, "%s goes to a file that this run reads", label);
            return error_hint(error, "to replace a file, name it with %s", output->option);
        }
        output->is_source |= source->is_input && !output->is_table;
    }
    if (!readers && spared_for && output->target.staged) {
        fail_usage(error, "%s would replace %s, which %s names for reading", output->option, label,
                   spared_for);
        return error_hint(error, "give %s another file", output->option);
    }
    if (!readers || output->is_source || output->is_table)
        return true;
    fail_usage(error, "%s would replace %s, which is the table and not the input", output->option, label);
    return error_hint(error, "give %s another file; to change a table, see --dynamic", output->option);
}

static bool check_unshared(const struct outputs *outputs, const struct output *output, struct error *error)
{
    for (const struct output *other = outputs->first; other; other = other->next) {
        if (target_clashes(&other->target, &output->target)) {
            fail_usage(error, "%s (%s) and %s (%s) are the same file", other->option,
                       other->target.label.text, output->option, output->target.label.text);
            return error_hint(error, "give each output a file of its own");
        }
    }
    return true;
}

static bool find_target(const struct outputs *outputs, struct output *output,
                        const struct output_request *request, struct error *error)
{
    if (outputs->outlet.write && strcmp(request->path, "-") == 0) {
        output->outlet = outputs->outlet;
        output->target = (struct target){{"the output"}, .descriptor = -1, .stage.folder = -1};
        return true;
    }
    return target_find(&output->target, request->path, error) &&
           check_sources(outputs, output, request->is_aside, error) && check_unshared(outputs, output, error);
}

/* The list is in the order of renaming: as opened, but with a table first and sources last. */
static void enlist(struct outputs *outputs, struct output *output)
{
    struct output *_Atomic *place = &outputs->first;
    while (*place && !output->is_table && (output->is_source || !(*place)->is_source))
        place = &(*place)->next;
    output->next = *place;
    *place = output;
}

struct output *outputs_open(struct outputs *outputs, const struct output_request *request,
                            struct error *error)
{
    struct output *output = memory_allocate(1, sizeof *output, error);
    if (!output)
        return NULL;
    snprintf(output->option, sizeof output->option, "%s", request->option);
    output->is_table = request->is_table;
    output->codec = codec_of_path(request->path);
    if (request->encoding)
        output->encoding = *request->encoding;

    bool plain = !output->codec && encoding_is_utf8(&output->encoding);
    if (!find_target(outputs, output, request, error) ||
        !(plain || (output->packer = packer_open(&output->encoding, output->codec, error)))) {
        output_destroy(output);
        return NULL;
    }
    enlist(outputs, output);
    if (outputs->rehearses)
        return target_check(&output->target, error) ? output : NULL;
    return output->outlet.write || target_open(&output->target, error) ? output : NULL;
}

static bool is_wanted(const struct output *output)
{
    return !output->is_table || output->begun;
}

static bool finish_all(struct outputs *outputs, struct error *error)
{
    for (struct output *output = outputs->first; output; output = output->next)
        if (is_wanted(output) && !output_finish(output, error))
            return false;
    return true;
}

/* Adds to the error each file that stays changed, and returns whether there is any. */
static bool undo_all(struct outputs *outputs, struct error *error)
{
    bool any = false;
    for (struct output *output = outputs->first; output; output = output->next) {
        struct stage *stage = &output->target.stage;
        if (stage_undo(stage))
            continue;
        any = true;
        if (stage->state == STAGE_STRANDED)
            error_place(error, "%s was written, and its old content is beside it as '%s'",
                        output->target.label.text, stage->hidden_name);
        else
            error_place(error, "%s was written", output->target.label.text);
    }
    return any;
}

static bool publish_all(struct outputs *outputs, struct error *error)
{
    bool published = true, any = false;
    for (struct output *output = outputs->first; output && published; output = output->next)
        if (output->target.staged && is_wanted(output))
            any = published = target_publish(&output->target, output->next != NULL, error);
    if (!published)
        any = undo_all(outputs, error);
    if (!published && outputs->committed)
        error_place(error, "the table was written back, but %s output file", any ? "not every" : "no");
    if (any)
        outputs->committed = true;
    return published;
}

bool outputs_commit(struct outputs *outputs, struct pledge pledge, struct error *error)
{
    bool finished = finish_all(outputs, error);

    sigset_t held, before;
    sigemptyset(&held);
    sigaddset(&held, SIGINT);
    sigaddset(&held, SIGTERM);
    sigaddset(&held, SIGHUP);
    pthread_sigmask(SIG_BLOCK, &held, &before);
    bool kept = finished && (!pledge.keep || pledge.keep(pledge.context, error));
    outputs->committed = kept && pledge.is_final;
    bool committed = kept && publish_all(outputs, error);
    outputs_abandon(outputs);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return committed;
}

bool outputs_committed(const struct outputs *outputs)
{
    return outputs->committed;
}
