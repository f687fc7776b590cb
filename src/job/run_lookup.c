/* A lookup as a step of a run. */
#include "job/origin.h"

static bool open_lookup(struct run_step *self, struct error *error)
{
    const struct plan *plan = &self->plan;
    const struct run *run = self->run;
    if (run->job.is_blind)
        return reference_open(&self->reference, &run->job, plan, run->threads, error);
    if (!(self->shared ? reference_share(&self->reference, &run->job, plan, self->shared, run->threads, error)
                       : reference_open(&self->reference, &run->job, plan, run->threads, error)))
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

/* A column that an earlier step added must have room for what this one puts in its place. */
static bool measure_columns(struct run_step *self, const struct writer *writer, struct error *error)
{
    const struct lookup_columns *columns = &self->lookup.columns;
    struct schema *schema = &self->run->schema;
    struct ruler ruler = {measure_for_writer, writer};
    for (const struct run_step *adder = self->run->steps; adder < self; adder++) {
        const struct lookup *earlier = adder->reference.lookup;
        for (size_t i = 0; earlier && i < earlier->added_count; i++) {
            struct column *column = &schema->columns[adder->first_column + i];
            size_t own = column->shadow - columns->first;
            if (column->shadow < columns->first || own >= columns->lookup->added_count ||
                earlier->added[i].width_stated)
                continue;
            size_t widest = lookup_widest(columns->lookup, FIRST_ADDED_SLOT + own, ruler);
            column->width = (uint32_t)MAX(column->width, widest);
        }
    }
    return lookup_columns_measure(columns, schema, ruler, error);
}

/* A cell of bytes need not be UTF-8, which every writer relies on. */
static bool check_no_bytes(const struct lookup *lookup, struct error *error)
{
    for (size_t slot = FIRST_ADDED_SLOT; slot < FIRST_ADDED_SLOT + lookup->added_count; slot++) {
        const struct column *column = &lookup->source->schema.columns[lookup->slots[slot].source.column];
        if (column->type != TYPE_BYTES)
            continue;
        fail_usage(error, "%s of %s holds bytes, and the output is text", quoted(column->name).text,
                   lookup->source->name);
        return error_hint(error, "cast the column to text, or name the others in --add");
    }
    return true;
}

static bool start_lookup(struct run_step *self, struct error *error)
{
    struct run *run = self->run;
    const struct observer *observer = run->job.observer;
    const struct writer *writer = run_measuring_writer(run);
    bool traces = options_number(run->job.options, OPTION_TRACE, TRACE_NORMAL) == TRACE_DATA;
    self->lookup.demand = self->reference.demand;
    self->lookup.tracer = traces && observer->trace ? observer : NULL;
    return (!run->sink.writers[FATE_MAIN] || check_no_bytes(self->reference.lookup, error)) &&
           lookup_step_settle(&self->lookup, run->input, error) && origins_settle(self, error) &&
           (!writer || measure_columns(self, writer, error));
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
    const struct source *source = reference_source(&self->reference);
    return (struct figures){
        .records = step->records,
        .matched = step->records - step->missed,
        .missed = step->missed,
        .table_rows = lookup->rows_kept,
        .table_skipped = lookup->read.skipped,
        .table_padded = lookup->read.padded,
        .queries = source ? source->queries : 0,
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
