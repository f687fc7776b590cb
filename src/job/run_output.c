/* Opens a run's outputs, and commits them. */
#include "job/report.h"
#include "job/run.h"

bool run_name_routes(struct run *run, struct error *error)
{
    if (!(run->routes = arena_array(&run->arena, MOST_ROUTES, sizeof *run->routes, error)))
        return false;
    for (const struct setting *at = NULL; (at = options_next(run->job.options, OPTION_ROUTE, at));) {
        const char *mark = strchr(at->text, '=');
        if (!mark || mark == at->text || !mark[1])
            return fail_usage(error, "--route takes NAME=PATH, not %s", quoted(text_of(at->text)).text);
        if (run->route_count == MOST_ROUTES)
            return fail_usage(error, "there are more routes than the limit of %d", MOST_ROUTES);
        struct text name = text_between(at->text, mark);
        for (size_t i = 0; i < run->route_count; i++) {
            if (text_equal(run->routes[i], name))
                return fail_usage(error, "the route %s is given twice", quoted(name).text);
        }
        run->routes[run->route_count++] = name;
    }
    return true;
}

static bool open_writer(struct run *run, size_t place, enum fate fate, enum option option, const char *path,
                        struct error *error)
{
    const struct options *options = run->job.options;
    if (!path)
        return true;
    struct writer request = {
        .options = options,
        .source = run->first_input,
        .format = format_for_output(options, run->input_format, fate, path),
        .fate = fate,
    };
    if (!run->input)
        return writer_open_output(&request, run->job.outputs, path, option_name(option).text, error) != NULL;
    request.schema = fate == FATE_MAIN ? &run->schema : &run->input->stream.schema;
    run->sink.writers[place] = writer_open(&request, run->job.outputs, path, option_name(option).text, error);
    return run->sink.writers[place] != NULL;
}

static bool open_own_outputs(struct run_step *step, size_t number, struct error *error)
{
    const char *unmatched = options_text(step->asked->options, OPTION_UNMATCHED);
    struct write_back *write_back = step->reference.write_back;
    if (unmatched)
        step->lookup.missed_fate = FATE_UNMATCHED + number;
    return open_writer(step->run, FATE_UNMATCHED + number, FATE_UNMATCHED + number, OPTION_UNMATCHED,
                       unmatched, error) &&
           (!step->rules || rules_open_outputs(step->rules, error)) &&
           (!write_back ||
            write_back_open(write_back, step->reference.stream, step->run->job.outputs, error));
}

bool run_open_outputs(struct run *run, struct error *error)
{
    const struct options *options = run->job.options;
    const char *output = options_text(options, OPTION_OUTPUT);
    return open_writer(run, FATE_MAIN, FATE_MAIN, OPTION_OUTPUT, output ? output : "-", error) &&
           run_open_side_outputs(run, error);
}

bool run_open_side_outputs(struct run *run, struct error *error)
{
    const struct options *options = run->job.options;
    for (size_t i = 0; i < run->step_count; i++) {
        if (!open_own_outputs(&run->steps[i], i, error))
            return run_blame(&run->steps[i]);
    }
    for (size_t i = 0; i < run->route_count; i++) {
        const char *path = run->routes[i].data + run->routes[i].length + strlen("=");
        if (!open_writer(run, FIRST_ROUTE + i, FATE_MAIN, OPTION_ROUTE, path, error))
            return false;
    }
    struct output_request stats = {options_text(options, OPTION_STATS), .option = "--stats",
                                   .is_aside = true};
    return open_writer(run, FATE_BAD, FATE_BAD, OPTION_BAD_ROWS, options_text(options, OPTION_BAD_ROWS),
                       error) &&
           (!stats.path || (run->stats = outputs_open(run->job.outputs, &stats, error)));
}

const struct writer *run_measuring_writer(const struct run *run)
{
    for (size_t i = 0; i < MOST_OUTPUTS; i++) {
        const struct writer *writer = run->sink.writers[i];
        if (writer && writer->fate == FATE_MAIN && writer->operations->measure)
            return writer;
    }
    return NULL;
}

static bool check_changes(void *dynamic, struct stream *afresh, struct changes *changes, struct error *error)
{
    return dynamic_check_changes(dynamic, afresh, changes, error);
}

static bool prepare_write_back(struct run_step *step, struct pledge *pledge, struct error *error)
{
    struct write_back *write_back = step->reference.write_back;
    struct dynamic *dynamic = &step->lookup.dynamic;
    return !write_back ||
           (dynamic_list_changes(dynamic, &write_back->changes, error) &&
            write_back_prepare(write_back, (struct recheck){check_changes, dynamic}, pledge, error));
}

bool run_commit(struct run *run, struct report *report, struct error *error)
{
    struct pledge pledge = {0}; /* one step at most writes back */
    for (struct run_step *step = run->steps; step < run_steps_end(run); step++) {
        if (!prepare_write_back(step, &pledge, error))
            return false;
    }
    report_gather(run, report);
    bool ok = (!run->stats || report_write_stats(run, report, error)) &&
              observer_confirm(run->job.observer, error) && outputs_commit(run->job.outputs, pledge, error);
    for (struct run_step *step = run->steps; ok && step < run_steps_end(run); step++)
        ok = !run_step_has_table(step) || reference_finish(&step->reference, error);
    return ok;
}
