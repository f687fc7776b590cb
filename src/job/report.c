#include "job/report.h"

#include "base/clock.h"

#include <inttypes.h>

static bool say(const struct run *run, struct buffer *line)
{
    run->job->observer->trace(run->job->observer->context, line->data);
    line->length = 0;
    return true;
}

static bool describe_conditions(const struct run *run, struct buffer *line, struct error *error)
{
    const struct lookup *lookup = run->reference.lookup;
    const struct binding *binding = &run->step.binding;
    for (size_t i = 0; i < binding->count; i++) {
        const struct constraint *constraint =
            i < lookup->keying.count ? NULL : &lookup->constraints[i - lookup->keying.count];
        const struct comparand *own = &binding->comparands[i];
        const char *way = !constraint                     ? "a key of the hash index"
                          : constraint == lookup->indexed ? "by the ordered index"
                                                          : "checked on each candidate";
        const struct comparand *table = constraint ? constraint_comparand(constraint) : &lookup->keys[i];
        if (!buffer_print(line, error, "match: %s with the table's %s, as %s, %s", quoted(own->name).text,
                          quoted(table->name).text, type_name(own->type), way))
            return false;
        say(run, line);
    }
    for (size_t i = 0; i < lookup->plan->filter_count + lookup->sort_key_count; i++) {
        bool is_filter = i < lookup->plan->filter_count;
        const struct comparand *column = is_filter
                                             ? &lookup->sieves[i].comparand
                                             : &lookup->sort_keys[i - lookup->plan->filter_count].comparand;
        if (!buffer_print(line, error, "%s: %s, as %s", is_filter ? "where" : "order",
                          quoted(column->name).text, type_name(column->type)))
            return false;
        say(run, line);
    }
    return true;
}

static bool describe_added(const struct run *run, struct buffer *line, struct error *error)
{
    size_t first = run->step.columns.first;
    bool ok = buffer_print(line, error, "add:%s", first == run->schema.count ? " nothing" : "");
    for (size_t i = first; ok && i < run->schema.count; i++)
        ok = buffer_print(line, error, "%s %s", i > first ? "," : "",
                          quoted(run->schema.columns[i].name).text);
    return ok && say(run, line);
}

bool report_plan(const struct run *run, struct error *error)
{
    const struct lookup *lookup = run->reference.lookup;
    struct buffer line = {0};
    enum instruction_set set;
    bool ok =
        cpu_choose(&set, error) &&
        (run->reference.demand
             ? buffer_print(&line, error, "table: asked for the keys of each batch")
             : buffer_print(&line, error, "table: %s rows read, %s kept, %.1f MB in memory, after %.3f s",
                            counted(lookup->read.records).text, counted(lookup->rows_kept).text,
                            (double)lookup->table.region.used / 1e6, clock_seconds() - run->started)) &&
        say(run, &line) && describe_conditions(run, &line, error) && describe_added(run, &line, error) &&
        buffer_print(&line, error, "threads: %u, with %s instructions", run->threads,
                     instruction_set_name(set)) &&
        say(run, &line);
    buffer_release(&line);
    return ok;
}

bool report_write_stats(const struct report *report, struct output *output, struct error *error)
{
    const struct {
        const char *name;
        uint64_t count;
    } figures[] = {
        {"records", report->records},
        {"matched", report->matched},
        {"missed", report->missed},
        {"written", report->written},
        {"bad_rows", report->bad_rows},
        {"skipped", report->skipped},
        {"padded", report->padded},
        {"table_rows", report->table_rows},
        {"table_skipped", report->table_skipped},
        {"table_padded", report->table_padded},
        {"queries", report->queries},
        {"inserted", report->inserted},
        {"updated", report->updated},
    };
    struct buffer json = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < COUNT_OF(figures); i++)
        ok = buffer_print(&json, error, "%s\"%s\": %" PRIu64, i ? ", " : "{", figures[i].name,
                          figures[i].count);
    ok = ok && buffer_print(&json, error, ", \"seconds\": %.6f}\n", report->seconds) &&
         output_write(output, buffer_text(&json), error);
    buffer_release(&json);
    return ok;
}
