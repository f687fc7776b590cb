#include "io/path.h"
#include "job/file/file.h"
#include "job/run.h"

#include <sys/stat.h>

/* Reading it would take from it what the run needs, or wait for a writer. */
static bool is_pipe(const char *path)
{
    struct stat status;
    return path_descriptor(path, 0) >= 0 || (stat(path, &status) == 0 && S_ISFIFO(status.st_mode));
}

/* Why the tables' columns cannot be known without running; NULL if they can. SQL may make any of them. */
static const char *find_obstacle(const struct job *job)
{
    for (size_t i = 0; i < job->step_count + job->lookup_count; i++) {
        const struct options *options =
            i < job->step_count ? job->steps[i].options : job->lookups[i - job->step_count].options;
        const char *table = options_text(options, OPTION_TABLE);
        if (options_given(options, OPTION_PRE_SQL) || options_given(options, OPTION_EXPORT_SQL))
            return "a table depends on SQL that may change the database";
        if (table && !options_given(options, OPTION_DB) && is_pipe(table))
            return "a table comes through a pipe";
    }
    return NULL;
}

bool job_check(const struct job *job, struct report *report, const char **unchecked, struct error *error)
{
    struct job dry = *job;
    dry.dry_run = true;
    dry.is_blind = (*unchecked = find_obstacle(job)) != NULL;
    if (!*unchecked && (!job->argument_count || is_pipe(job->arguments[0])))
        *unchecked = "the input comes through a pipe";
    outputs_rehearse(job->outputs);

    struct run run;
    bool ok = run_init(&run, &dry, false, error) &&
              (*unchecked ? run_note_files : run_open_files)(&run, error) && run_open_outputs(&run, error);
    report->culprit = run.culprit;
    run_release(&run);
    return ok;
}
