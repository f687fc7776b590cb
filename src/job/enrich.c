#include "job/run.h"

bool job_enrich(const struct job *job, struct report *report, struct error *error)
{
    struct run run;
    struct step *steps[] = {&run.sink.step};
    bool ok = run_init(&run, job, false, error) && run_open_files(&run, error) &&
              run_open_outputs(&run, error) && run_load(&run, error) && sink_begin(&run.sink, error) &&
              run_records(&run, steps, COUNT_OF(steps), error) && sink_end(&run.sink, error) &&
              run_commit(&run, report, error);
    report->culprit = job->step_count ? run.culprit : NULL;
    run_release(&run);
    return ok;
}
