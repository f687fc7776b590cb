#include "io/path.h"
#include "job/file/file.h"
#include "job/run.h"

static const struct job_step *step_at(const struct job *job, size_t index)
{
    return index < job->step_count ? &job->steps[index] : &job->lookups[index - job->step_count];
}

/* Why a table's columns cannot be known without running; NULL if they can. */
static const char *find_obstacle(const struct options *options)
{
    const char *table = options_text(options, OPTION_TABLE);
    if (options_given(options, OPTION_PRE_SQL) || options_given(options, OPTION_EXPORT_SQL))
        return "a table depends on SQL that may change the database";
    return table && path_descriptor(table, 0) >= 0 ? "a table comes through a pipe" : NULL;
}

bool job_check(const struct job *job, struct report *report, const char **unchecked, struct error *error)
{
    *unchecked = NULL;
    for (size_t i = 0; i < job->step_count + job->lookup_count; i++) {
        struct plan plan = {0};
        report->culprit = step_at(job, i);
        bool ok = report->culprit->rules || plan_read(&plan, report->culprit->options, error);
        plan_release(&plan);
        if (!ok)
            return false;
        *unchecked = *unchecked ? *unchecked : find_obstacle(report->culprit->options);
    }
    if (*unchecked)
        return true;
    if (!job->argument_count || path_descriptor(job->arguments[0], 0) >= 0)
        *unchecked = "the input comes through a pipe";

    struct job dry = *job;
    dry.outputs = NULL;
    dry.dry_run = true;
    struct run run;
    bool ok = run_init(&run, &dry, false, error) && (*unchecked || run_open_files(&run, error));
    report->culprit = run.culprit;
    run_release(&run);
    return ok;
}
