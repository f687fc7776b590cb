/* A lookup as a step of a run. */
#include "job/run.h"

static bool open_lookup(struct run_step *self, struct error *error)
{
    const struct plan *plan = &self->plan;
    if (!reference_open(&self->reference, &self->run->job, plan, self->run->threads, error))
        return false;
    const struct lookup *lookup = self->reference.lookup;
    const char *flag = options_text(plan->options, OPTION_FLAG);
    struct text *added = arena_array(&self->run->arena, lookup->added_count + 2, sizeof *added, error);
    if (!added)
        return false;
    size_t count = 0;
    for (; count < lookup->added_count; count++)
        added[count] = lookup->added[count].column.name;
    self->needed = plan->named[SIDE_INPUT];
    self->hoped = (struct names){added, plan->existing == EXISTING_RENAME ? 0 : count};
    if (plan_is_dynamic(plan))
        added[count++] = TEXT("change");
    if (flag)
        added[count++] = text_of(flag);
    self->added = (struct names){added, count};
    return true;
}

static bool bind_lookup(struct run_step *self, const struct stream *input, struct error *error)
{
    self->step = &self->lookup.step;
    return lookup_step_init(&self->lookup, self->reference.lookup, input, &self->run->schema, error);
}

static size_t measure_for_writer(const void *writer, struct text text)
{
    return ((const struct writer *)writer)->operations->measure(writer, text);
}

static bool start_lookup(struct run_step *self, struct error *error)
{
    struct run *run = self->run;
    const struct observer *observer = run->job.observer;
    const struct writer *writer = run_measuring_writer(run);
    bool traces = options_number(run->job.options, OPTION_TRACE, TRACE_NORMAL) == TRACE_DATA;
    self->lookup.demand = self->reference.demand;
    self->lookup.tracer = traces && observer->trace ? observer : NULL;
    return lookup_step_settle(&self->lookup, run->input, error) &&
           (!writer || lookup_columns_measure(&self->lookup.columns, &run->schema,
                                              (struct ruler){measure_for_writer, writer}, error));
}

static bool finish_lookup(struct run_step *self, struct error *error)
{
    if (self->reference.demand)
        demand_trace(self->reference.demand);
    return lookup_step_finish(&self->lookup, error);
}

static struct figures lookup_figures(const struct run_step *self)
{
    const struct lookup_step *step = &self->lookup;
    const struct lookup *lookup = self->reference.lookup;
    return (struct figures){
        .records = step->records,
        .matched = step->records - step->missed,
        .missed = step->missed,
        .table_rows = lookup->rows_kept,
        .table_skipped = lookup->read.skipped,
        .table_padded = lookup->read.padded,
        .queries = self->reference.source->queries,
        .inserted = step->dynamic.inserted,
        .updated = step->dynamic.updated,
    };
}

static void release_lookup(struct run_step *self)
{
    lookup_step_release(&self->lookup);
    reference_release(&self->reference);
    plan_release(&self->plan);
}

const struct step_kind lookup_kind = {open_lookup,   bind_lookup,    start_lookup,
                                      finish_lookup, lookup_figures, release_lookup};
