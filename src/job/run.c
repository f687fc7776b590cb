#include "job/run.h"

#include "base/clock.h"
#include "base/thread.h"
#include "format/chain.h"
#include "io/path.h"
#include "job/report.h"

static const char *const standard_input[] = {"-"};

static const char *const *input_paths(const struct job *job, size_t *count)
{
    *count = MAX(job->argument_count, 1);
    return job->argument_count ? job->arguments : standard_input;
}

static bool check_standard_input(const struct job *job, struct error *error)
{
    const char *table = options_text(job->options, OPTION_TABLE);
    size_t count, readers = table && path_descriptor(table, 0) == 0;
    const char *const *paths = input_paths(job, &count);
    for (size_t i = 0; i < count; i++)
        readers += path_descriptor(paths[i], 0) == 0;
    if (readers < 2)
        return true;
    fail_usage(error, "standard input can be read only once");
    return error_hint(error, "name a file for the input or for --table");
}

bool run_init(struct run *run, const struct job *job, bool positional, struct error *error)
{
    const struct options *options = job->options;
    *run = (struct run){.job = job, .started = clock_seconds()};
    run->threads = (unsigned)options_number(options, OPTION_THREADS, 0);
    run->threads = run->threads ? run->threads : threads_allowed();
    sink_init(&run->sink);
    struct plan *plan = &run->plan;
    if (!plan_read(plan, options, error) || (!positional && !check_standard_input(job, error)))
        return false;
    plan->positional = positional;
    return reference_open(&run->reference, job, plan, run->threads, error);
}

bool run_open_files(struct run *run, bool every_column, struct error *error)
{
    const struct job *job = run->job;
    const struct lookup *lookup = run->reference.lookup;
    struct text *added = arena_array(&run->plan.arena, lookup->added_count, sizeof *added, error);
    if (!added)
        return false;
    for (size_t i = 0; i < lookup->added_count; i++)
        added[i] = lookup->added[i].column.name;
    run->input_request = (struct reader_request){
        .options = job->options,
        .side = SIDE_INPUT,
        .named = run->plan.named[SIDE_INPUT].items,
        .named_count = run->plan.named[SIDE_INPUT].count,
        .optional = added,
        .optional_count = run->plan.existing == EXISTING_RENAME ? 0 : lookup->added_count,
        .every_column = every_column,
        .shown = job->dry_run,
    };

    size_t count;
    const char *const *paths = input_paths(job, &count);
    for (size_t i = 0; job->outputs && i < count; i++) {
        if (!source_note_file(job->outputs, job->options, SIDE_INPUT, paths[i], error))
            return false;
    }
    struct reader *first = reader_open(paths[0], &run->input_request, error);
    if (!first)
        return false;
    run->first_input = first;
    struct stream *input =
        count == 1 ? &first->stream : chain_open(first, paths, count, &run->input_request, error);
    return input && run_take_input(run, input, error);
}

bool run_take_input(struct run *run, struct stream *input, struct error *error)
{
    if (!schema_copy(&run->schema, &input->schema, error) ||
        !lookup_step_init(&run->step, run->reference.lookup, input, &run->schema, error)) {
        stream_close(input);
        return false;
    }
    run->input =
        lookahead_open(input, run->schema.count, options_given(run->job->options, OPTION_BAD_ROWS), error);
    return run->input != NULL;
}

bool run_open_outputs(struct run *run, struct error *error)
{
    static const enum option option_of[FATES_WITH_OUTPUTS] = {
        [FATE_MAIN] = OPTION_OUTPUT,
        [FATE_UNMATCHED] = OPTION_UNMATCHED,
        [FATE_BAD] = OPTION_BAD_ROWS,
    };
    const struct options *options = run->job->options;
    const struct reader *source = run->first_input;
    for (enum fate fate = 0; fate < FATES_WITH_OUTPUTS; fate++) {
        const char *path = options_text(options, option_of[fate]);
        if (!path && fate != FATE_MAIN)
            continue;
        path = path ? path : "-";
        struct writer request = {
            .options = options,
            .source = source,
            .schema = fate == FATE_MAIN ? &run->schema : &run->input->stream.schema,
            .format = format_for_output(options, source ? source->format : FORMAT_CSV, fate, path),
            .fate = fate,
        };
        run->sink.writers[fate] =
            writer_open(&request, run->job->outputs, path, option_name(option_of[fate]).text, error);
        if (!run->sink.writers[fate])
            return false;
    }
    if (run->sink.writers[FATE_UNMATCHED])
        run->step.missed_fate = FATE_UNMATCHED;
    struct write_back *write_back = run->reference.write_back;
    if (write_back && !write_back_open(write_back, run->reference.stream, run->job->outputs, error))
        return false;
    struct output_request stats = {options_text(options, OPTION_STATS), .option = "--stats",
                                   .is_aside = true};
    return !stats.path || (run->stats = outputs_open(run->job->outputs, &stats, error));
}

static size_t measure_for_writer(const void *writer, struct text text)
{
    return ((const struct writer *)writer)->operations->measure(writer, text);
}

bool run_load(struct run *run, struct error *error)
{
    const struct writer *writer = run->sink.writers[FATE_MAIN];
    const struct observer *observer = run->job->observer;
    bool measures = writer && writer->operations->measure;
    struct callers callers = {&run->step.binding, run->input};
    struct lookup_wishes wishes = {0};
    if (writer)
        wishes = (struct lookup_wishes){writer->separator, writer->keeps_kinds, writer->keeps_arrays};
    run->step.demand = run->reference.demand;
    if (measures && run->step.demand &&
        !demand_check_widths(run->reference.lookup, &run->schema, run->step.columns.first, error))
        return false;
    if (!reference_load(&run->reference, wishes, writer && !measures ? &callers : NULL, error) ||
        !lookup_step_settle(&run->step, run->input, error) ||
        (measures && !lookup_columns_measure(&run->step.columns, &run->schema,
                                             (struct ruler){measure_for_writer, writer}, error)))
        return false;

    enum trace trace = (enum trace)options_number(run->job->options, OPTION_TRACE, TRACE_NORMAL);
    run->step.tracer = trace == TRACE_DATA && observer->trace ? observer : NULL;
    return trace < TRACE_VERBOSE || !observer->trace || report_plan(run, error);
}

bool run_records(struct run *run, struct step *const *steps, size_t step_count, struct error *error)
{
    struct step **all = arena_array(&run->plan.arena, 1 + step_count, sizeof(struct step *), error);
    if (!all)
        return false;
    all[0] = &run->step.step;
    memcpy(all + 1, steps, step_count * sizeof(struct step *));
    struct pipeline pipeline = {
        .stream = &run->input->stream,
        .steps = all,
        .step_count = 1 + step_count,
        .width = run->schema.count,
        .takes_bad_rows = run->input->takes_bad_rows,
        .threads = run->threads,
        .observer = run->job->observer,
    };
    return pipeline_run(&pipeline, &run->tally, error);
}

static bool check_changes(void *dynamic, struct stream *afresh, struct changes *changes, struct error *error)
{
    return dynamic_check_changes(dynamic, afresh, changes, error);
}

static bool prepare_write_back(struct run *run, struct pledge *pledge, struct error *error)
{
    struct write_back *write_back = run->reference.write_back;
    struct dynamic *dynamic = &run->step.dynamic;
    return !write_back ||
           (dynamic_list_changes(dynamic, &write_back->changes, error) &&
            write_back_prepare(write_back, (struct recheck){check_changes, dynamic}, pledge, error));
}

bool run_commit(struct run *run, struct report *report, struct error *error)
{
    struct pledge pledge = {0};
    if (!prepare_write_back(run, &pledge, error))
        return false;
    const struct lookup *lookup = run->reference.lookup;
    if (run->reference.demand)
        demand_trace(run->reference.demand);
    *report = (struct report){
        .records = run->tally.records,
        .matched = run->step.records - run->step.missed,
        .missed = run->step.missed,
        .written = run->sink.written[FATE_MAIN],
        .bad_rows = run->sink.written[FATE_BAD],
        .skipped = run->tally.skipped,
        .padded = run->tally.padded,
        .table_rows = lookup->rows_kept,
        .table_skipped = lookup->read.skipped,
        .table_padded = lookup->read.padded,
        .queries = run->reference.source->queries,
        .inserted = run->step.dynamic.inserted,
        .updated = run->step.dynamic.updated,
        .seconds = clock_seconds() - run->started,
    };
    return (!run->stats || report_write_stats(report, run->stats, error)) &&
           outputs_commit(run->job->outputs, pledge, error) && source_finish(run->reference.source, error);
}

void run_release(struct run *run)
{
    sink_release(&run->sink);
    lookup_step_release(&run->step);
    schema_release(&run->schema);
    if (run->input)
        stream_close(&run->input->stream);
    reference_release(&run->reference);
    plan_release(&run->plan);
}
