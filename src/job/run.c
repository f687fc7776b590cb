#include "job/run.h"

#include "base/clock.h"
#include "job/report.h"
#include "options/amount.h"
#include "store/store.h"

/* The part of --memory that is left for the program itself, and for the chunk that each thread carries. */
enum { PROGRAM_MEMORY = 2 << 20, THREAD_MEMORY = 6 << 20 };

static bool set_budget(struct run *run, struct error *error)
{
    uint64_t memory, working = PROGRAM_MEMORY + (uint64_t)run->threads * THREAD_MEMORY;
    if (!options_memory(run->job.options, &memory, error))
        return false;
    run->budget.limit = memory - MIN(memory, working);
    return true;
}

static bool list_steps(struct run *run, struct error *error)
{
    const struct job *job = &run->job;
    size_t count = MAX(job->step_count, 1);
    run->only_step = (struct job_step){&lookup_kind, job->options, NULL, NULL};
    const struct job_step *steps = job->step_count ? job->steps : &run->only_step;
    if (!(run->steps = arena_array(&run->arena, count + job->lookup_count, sizeof *run->steps, error)))
        return false;
    run->step_count = count;
    run->lookup_count = job->lookup_count;
    for (size_t i = 0; i < count + job->lookup_count; i++) {
        run->steps[i].asked = i < count ? &steps[i] : &job->lookups[i - count];
        run->steps[i].run = run;
        run->steps[i].is_idle = i >= count;
    }
    return true;
}

static bool join_shared(struct run_step *step, struct shared_table *shared, struct error *error)
{
    const struct plan *plan = &step->plan;
    step->shared = shared;
    return buffer_append(&shared->plans, &plan, sizeof(struct plan *), error);
}

static bool share_sources(struct run *run, struct error *error)
{
    if (!(run->shared = arena_array(&run->arena, (run->step_count + run->lookup_count) / 2,
                                    sizeof *run->shared, error)))
        return false;
    for (struct run_step *step = run->steps; step < run_steps_end(run); step++) {
        for (struct run_step *first = run->steps; first < step && !step->shared; first++) {
            if (!run_step_has_table(step) || !run_step_has_table(first) ||
                !shared_suits(first->asked->options, step->asked->options))
                continue;
            if ((!first->shared && !join_shared(first, &run->shared[run->shared_count++], error)) ||
                !join_shared(step, first->shared, error))
                return false;
        }
    }
    return true;
}

/* These files may have no other copy, so they are spared even by a run that does not read them. */
static bool spare_files(const struct job *job, struct error *error)
{
    bool ok = store_note_files(job->options, job->outputs, error);
    for (const struct setting *at = NULL; ok && (at = options_next(job->options, OPTION_DD, at));) {
        const char *mark = strchr(at->text, '=');
        ok = !mark || outputs_note_spare(job->outputs, mark + 1, "--dd", error);
    }
    for (size_t i = 0; ok && i < job->binding_count; i++)
        ok = outputs_note_spare(job->outputs, job->bindings[i].path, "--dd", error);
    return ok;
}

/* Every plan is read before any table is touched, and every table is open before rules ask for it. */
bool run_init(struct run *run, const struct job *job, bool positional, struct error *error)
{
    *run = (struct run){.job = *job, .started = clock_seconds()};
    relay_init(&run->relay, job->observer);
    run->job.observer = &run->relay.observer;
    run->job.budget = job->budget ? job->budget : &run->budget;
    run->threads = job_threads(job);
    sink_init(&run->sink);
    if (!list_steps(run, error) || !run_name_routes(run, error) || (job->outputs && !spare_files(job, error)))
        return false;
    for (struct run_step *step = run->steps; step < run_steps_end(run); step++) {
        if (run_step_has_table(step) && !plan_read(&step->plan, step->asked->options, error))
            return run_blame(step);
        step->plan.positional = positional || step >= run->steps + run->step_count;
    }
    if (!set_budget(run, error) || !share_sources(run, error) ||
        (!positional && !run_check_standard_input(run, error)))
        return false;
    for (int pass = 0; pass < 2; pass++) {
        for (struct run_step *step = run->steps; step < run_steps_end(run); step++) {
            if (run_step_has_table(step) == !pass && !step->asked->kind->open(step, error))
                return run_blame(step);
        }
    }
    return true;
}

static bool load_table(void *context, unsigned worker, size_t index, struct error *error)
{
    (void)worker;
    struct run *run = context;
    struct run_step *step = &run->steps[index];
    if (!run_step_has_table(step) || step->is_idle)
        return true;
    const struct writer *writer = index < run->step_count ? run->sink.writers[FATE_MAIN] : NULL;
    struct lookup_wishes wishes = index < run->step_count ? run->wishes : (struct lookup_wishes){0};
    const bool measures = writer && run_measuring_writer(run);
    if (writer) {
        const struct format *format = format_of(writer->format);
        wishes =
            (struct lookup_wishes){writer->separator, format->keeps_kinds, format->keeps_arrays, measures};
    }
    if (measures && step->reference.demand &&
        !demand_check_widths(step->reference.lookup, &run->schema, step->first_column, error))
        return false;
    /* Widths, and what a later step learns of a column, come from all the rows. */
    struct callers callers = {&step->lookup.binding, run->input};
    bool narrows = (writer ? !measures : run->may_narrow) && run->step_count == 1;
    return reference_load(&step->reference, wishes, narrows ? &callers : NULL, error);
}

static bool read_shared(void *context, unsigned worker, size_t index, struct error *error)
{
    (void)worker;
    struct run *run = context;
    bool is_wanted = false;
    for (const struct run_step *step = run->steps; step < run_steps_end(run); step++)
        is_wanted |= step->shared == &run->shared[index] && !step->is_idle;
    return !is_wanted || shared_read(&run->shared[index], &run->job, run->threads, error);
}

bool run_load(struct run *run, struct error *error)
{
    if (!parallel_for(run->threads, run->shared_count, read_shared, run, error) ||
        !parallel_for(run->threads, run->step_count + run->lookup_count, load_table, run, error))
        return false;
    for (size_t i = 0; i < run->shared_count; i++)
        shared_drop_copy(&run->shared[i]);
    for (struct run_step *step = run->steps; step < run->steps + run->step_count; step++) {
        if (!step->asked->kind->start(step, error))
            return run_blame(step);
    }
    return options_number(run->job.options, OPTION_TRACE, TRACE_NORMAL) < TRACE_VERBOSE ||
           !run->job.observer->trace || report_plan(run, error);
}

bool run_round(struct run *run, struct step *const *steps, size_t step_count, struct error *error)
{
    struct step **all = memory_allocate(run->step_count + step_count, sizeof(struct step *), error);
    if (!all)
        return false;
    for (size_t i = 0; i < run->step_count; i++)
        all[i] = run->steps[i].step;
    memcpy(all + run->step_count, steps, step_count * sizeof(struct step *));
    const struct writer *writer = run->sink.writers[FATE_MAIN];
    struct pipeline pipeline = {
        .stream = &run->input->stream,
        .steps = all,
        .step_count = run->step_count + step_count,
        .width = run->schema.count,
        .takes_bad_rows = run->input->takes_bad_rows,
        .threads = run->threads,
        .observer = run->job.observer,
        .shares_cpus = (!run->input->stream.size && !run->input->stream.is_held) ||
                       (writer && output_is_pipe(writer->output)),
    };
    struct tally tally = {0};
    bool ok = pipeline_run(&pipeline, &tally, error);
    run->tally.records += tally.records;
    run->tally.skipped += tally.skipped;
    run->tally.padded += tally.padded;
    memory_free(all);
    return ok;
}

bool run_finish(struct run *run, struct error *error)
{
    bool ok = true;
    for (struct run_step *step = run->steps; ok && step < run->steps + run->step_count; step++)
        ok = step->asked->kind->finish(step, error);
    return ok;
}

bool run_records(struct run *run, struct step *const *steps, size_t step_count, struct error *error)
{
    return run_round(run, steps, step_count, error) && run_finish(run, error);
}

void run_release(struct run *run)
{
    sink_release(&run->sink);
    for (size_t i = 0; i < run->step_count + run->lookup_count; i++)
        run->steps[i].asked->kind->release(&run->steps[i]);
    for (size_t i = 0; i < run->shared_count; i++)
        shared_release(&run->shared[i]);
    schema_release(&run->schema);
    if (run->input)
        stream_close(&run->input->stream);
    arena_release(&run->arena);
}
