#include "cli/signals.h"

#include "cli/terminal.h"

#include <signal.h>
#include <unistd.h>

static const int endings[] = {SIGINT, SIGTERM, SIGHUP};

/* The program's one mutable global: a handler takes no context. */
static const struct interruptible *_Atomic interruptible;

static sigset_t set_of_endings(void)
{
    sigset_t set;
    sigemptyset(&set);
    for (size_t i = 0; i < COUNT_OF(endings); i++)
        sigaddset(&set, endings[i]);
    return set;
}

void signals_ignore_write_faults(void)
{
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
}

void signals_die(int number)
{
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, number);
    signal(number, SIG_DFL);
    pthread_sigmask(SIG_UNBLOCK, &set, NULL);
    raise(number);
    /* A container's first process is immune to its own signals. */
    _exit(128 + number);
}

/* The commit holds signals back, so one that came during it is handled with every file in place. */
static struct text last_words(const struct interruptible *run)
{
    if (outputs_committed(run->outputs))
        return TEXT("keyway: interrupted after the run had written its files\n");
    if (run->destinations->have_redirection)
        return TEXT("keyway: interrupted; redirected output may be incomplete; no other file was changed\n");
    return TEXT("keyway: interrupted; no file was changed\n");
}

static void handle_ending(int number)
{
    /* A second signal may arrive on another thread; the first one's handler ends the process. */
    const struct interruptible *run = atomic_exchange(&interruptible, NULL);
    if (!run)
        return;
    bool swept = sweeper_sweep(run->sweeper);
    outputs_abandon(run->outputs);
    progress_stop(run->progress);
    if (!swept)
        terminal_tell(TEXT("keyway: the staging folder could not be removed\n"));
    terminal_tell(last_words(run));
    signals_die(number);
}

void signals_catch(const struct interruptible *run)
{
    interruptible = run;
    struct sigaction action = {
        .sa_handler = handle_ending, .sa_mask = set_of_endings(), .sa_flags = SA_RESTART};
    for (size_t i = 0; i < COUNT_OF(endings); i++) {
        struct sigaction inherited;
        if (sigaction(endings[i], NULL, &inherited) == 0 && inherited.sa_handler != SIG_IGN)
            sigaction(endings[i], &action, NULL);
    }
}

void signals_release(void)
{
    sigset_t set = set_of_endings();
    pthread_sigmask(SIG_BLOCK, &set, NULL);
    interruptible = NULL;
}
