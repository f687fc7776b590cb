/* Everything that a run says on standard error. */
#pragma once

#include "cli/destinations.h"
#include "cli/progress.h"
#include "pipeline/observer.h"

/* Zeroed, it can report errors. Once opened it must not move, as its observer points to it. */
struct console {
    bool quiet;
    struct progress progress;
    struct observer observer;
};

/* Follows -q and --trace, and starts the progress bar's clock if there is a place for the bar. */
void console_open(struct console *console, const struct options *options,
                  const struct destinations *destinations);
/* One line, unless quiet. */
void console_say(struct console *console, const char *line);
void console_report(struct console *console, const struct error *error);
