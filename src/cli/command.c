#include "cli/command.h"

#include "cli/signals.h"

#include <signal.h>
#include <unistd.h>

static bool check_input(const struct command *command, const struct job *job, struct error *error)
{
    if (command->takes_keys || command->reads_no_input || job->argument_count != command->takes_script ||
        !isatty(STDIN_FILENO))
        return true;
    fail_usage(error, "no INPUT is given, and standard input is a terminal");
    return error_hint(error,
                      "name a file, pipe records in, or give '-' to type them; `keyway help %s` has examples",
                      command->name);
}

enum status command_execute(const struct command *command, struct job *job, struct console *console,
                            struct error *error)
{
    if (!check_input(command, job, error) || !(job->outputs = outputs_create(error)))
        return STATUS_FAILED;

    struct destinations destinations = {0};
    if (!command->dry_run)
        destinations_survey(&destinations, job);
    struct sweeper sweeper = SWEEPER_INITIALIZER;
    struct interruptible run = {job->outputs, &destinations, &console->progress, &sweeper};
    job->observer = &console->observer;
    console_open(console, job->options, &destinations);
    console->observer.sweeper = &sweeper;
    signals_catch(&run);
    enum status status = command->run(job, console, error);
    signals_release();
    sweeper_release(&sweeper);
    progress_stop(&console->progress);
    outputs_destroy(job->outputs);

    /* Status 0 would claim that the run's files were written. */
    if (status == STATUS_FAILED && error->kind == ERROR_CLOSED && destinations.have_paths)
        signals_die(SIGPIPE);
    return status;
}
