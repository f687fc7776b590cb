/* Opens and binds a run's input, and tells the reader which columns the steps will look for. */
#include "format/chain.h"
#include "io/path.h"
#include "job/run.h"

static const char *const standard_input[] = {"-"};

static const char *const *input_paths(const struct job *job, size_t *count)
{
    *count = MAX(job->argument_count, 1);
    return job->argument_count ? job->arguments : standard_input;
}

bool run_check_standard_input(const struct run *run, struct error *error)
{
    size_t count, readers = 0;
    const char *const *paths = input_paths(&run->job, &count);
    for (size_t i = 0; !run->job.input && i < count; i++)
        readers += path_descriptor(paths[i], 0) == 0;
    for (size_t i = 0; i < run->step_count + run->lookup_count; i++) {
        const char *table = options_text(run->steps[i].asked->options, OPTION_TABLE);
        const struct shared_table *shared = run->steps[i].shared;
        bool is_first = !shared || BUFFER_ITEMS(&shared->plans, struct plan *)[0] == &run->steps[i].plan;
        readers += is_first && table && path_descriptor(table, 0) == 0;
    }
    if (readers < 2)
        return true;
    fail_usage(error, "standard input can be read only once");
    return error_hint(error, "name a file for the input or for --table");
}

static bool converts(const struct run *run, const char *input)
{
    const struct options *options = run->job.options;
    const char *output = options_text(options, OPTION_OUTPUT);
    bool stated;
    enum format_name from = format_for_input(options, SIDE_INPUT, input, &stated);
    bool stays = format_stays(from, format_for_output(options, from, FATE_MAIN, output ? output : "-"));
    for (const struct setting *route = NULL; (route = options_next(options, OPTION_ROUTE, route));)
        stays &= format_stays(from, format_for_output(options, from, FATE_MAIN, route->text));
    return !stays && !run->job.dry_run;
}

/* Without the `_2` that an added name gets where it is taken. */
static struct text stem_of(struct text name)
{
    size_t length = name.length;
    while (length && is_digit(name.data[length - 1]))
        length--;
    bool has_suffix = length && length < name.length && name.data[length - 1] == '_';
    return has_suffix ? (struct text){name.data, length - 1} : name;
}

/* Appends those of the names that could mean none of the columns `added`. */
static bool keep_foreign(struct names names, const struct schema *added, struct names *kept,
                         struct error *error)
{
    for (size_t i = 0, found[2], count; i < names.count; i++) {
        if (!schema_search(added, names.items[i], found, &count, error) ||
            (!count && !schema_search(added, stem_of(names.items[i]), found, &count, error)))
            return false;
        if (!count)
            kept->items[kept->count++] = names.items[i];
    }
    return true;
}

static bool note_added(struct names names, struct schema *added, struct error *error)
{
    bool ok = true;
    for (size_t i = 0; ok && i < names.count; i++)
        ok = schema_add(added, (struct column){.name = names.items[i]}, error);
    return ok;
}

static bool list_names(struct run *run, struct names *named, struct names *optional, struct names *guessed,
                       struct error *error)
{
    const struct run_step *end = run->steps + run->step_count;
    size_t most = 0;
    for (const struct run_step *step = run->steps; step < end; step++)
        most += step->needed.count + step->hoped.count + step->guessed.count;
    struct schema added = {0};
    bool ok = (named->items = arena_array(&run->arena, most, sizeof(struct text), error)) &&
              (guessed->items = arena_array(&run->arena, most, sizeof(struct text), error)) &&
              (optional->items = arena_array(&run->arena, most, sizeof(struct text), error));
    for (const struct run_step *step = run->steps; ok && step < end; step++)
        ok = keep_foreign(step->needed, &added, named, error) &&
             keep_foreign(step->guessed, &added, guessed, error) &&
             keep_foreign(step->hoped, &added, optional, error) && note_added(step->added, &added, error);
    schema_release(&added);
    return ok;
}

bool run_take_input(struct run *run, struct stream *input, struct error *error)
{
    bool ok = schema_copy(&run->schema, &input->schema, error);
    for (struct run_step *step = run->steps; ok && step < run->steps + run->step_count; step++) {
        step->first_column = run->schema.count;
        ok = step->asked->kind->bind(step, input, error) || run_blame(step);
    }
    if (!ok) {
        stream_close(input);
        return false;
    }
    run->input =
        lookahead_open(input, run->schema.count, options_given(run->job.options, OPTION_BAD_ROWS), error);
    return run->input != NULL;
}

bool run_note_files(struct run *run, struct error *error)
{
    const struct job *job = &run->job;
    size_t count;
    const char *const *paths = input_paths(job, &count);
    bool stated, ok = source_note_copybook(job->outputs, job->options, SIDE_INPUT, error);
    for (size_t i = 0; ok && !job->input && i < count; i++)
        ok = source_note_file(job->outputs, job->options, SIDE_INPUT, paths[i], error);
    if (!job->input)
        run->input_format = format_for_input(job->options, SIDE_INPUT, paths[0], &stated);
    return ok;
}

bool run_open_files(struct run *run, struct error *error)
{
    const struct job *job = &run->job;
    size_t count;
    const char *const *paths = input_paths(job, &count);
    struct names named = {0}, optional = {0}, guessed = {0};
    if (!list_names(run, &named, &optional, &guessed, error) || (job->outputs && !run_note_files(run, error)))
        return false;
    run->input_request = (struct reader_request){
        .options = job->options,
        .side = SIDE_INPUT,
        .named = named.items,
        .named_count = named.count,
        .optional = optional.items,
        .optional_count = optional.count,
        .guessed = guessed.items,
        .guessed_count = guessed.count,
        .every_column = run->converts || converts(run, paths[0]),
        .shown = job->dry_run,
        .fetch = job->fetch,
        .fetch_context = job->fetch_context,
    };
    if (job->input) {
        run->input_request.every_column = job->outputs != NULL;
        struct stream *supplied = job->input->open(job->input, &run->input_request, error);
        return supplied && run_take_input(run, supplied, error);
    }
    struct reader *first = reader_open(paths[0], &run->input_request, error);
    if (!first)
        return false;
    run->first_input = first;
    run->input_format = first->format;
    struct stream *input =
        count == 1 ? &first->stream : chain_open(first, paths, count, &run->input_request, error);
    return input && run_take_input(run, input, error);
}
