#include "job/run.h"

static bool converts(const struct job *job)
{
    const char *output = options_text(job->options, OPTION_OUTPUT);
    bool stated;
    enum format_name from =
        format_for_input(job->options, SIDE_INPUT, job->argument_count ? job->arguments[0] : "-", &stated);
    return !format_stays(from, format_for_output(job->options, from, FATE_MAIN, output ? output : "-"));
}

bool job_enrich(const struct job *job, struct report *report, struct error *error)
{
    struct run run;
    struct step *steps[] = {&run.sink.step};
    bool ok = run_init(&run, job, false, error) && run_open_files(&run, converts(job), error) &&
              run_open_outputs(&run, error) && run_load(&run, error) && sink_begin(&run.sink, error) &&
              run_records(&run, steps, COUNT_OF(steps), error) && lookup_step_finish(&run.step, error) &&
              sink_end(&run.sink, error) && run_commit(&run, report, error);
    run_release(&run);
    return ok;
}
