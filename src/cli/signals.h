/* How signals end a run: with no staged file left behind, and a true word on what was changed. */
#pragma once

#include "cli/destinations.h"
#include "cli/progress.h"
#include "io/output.h"
#include "source/stage/sweeper.h"

/* Makes a closed pipe and a file past its size limit errors of the write, rather than the process's end. */
void signals_ignore_write_faults(void);

/* What the handler needs. It must live until `signals_release`. */
struct interruptible {
    struct outputs *outputs;
    const struct destinations *destinations;
    struct progress *progress;
    struct sweeper *sweeper;
};

/* Catches SIGINT, SIGTERM and SIGHUP, except those that the process was started ignoring. */
void signals_catch(const struct interruptible *run);
/* Holds those signals back for the moment that remains. No other thread may be running. */
void signals_release(void);

/* Ends the process by that signal, so that the shell sees the cause. Safe in a signal handler. */
_Noreturn void signals_die(int number);
