#include "cli/console.h"

#include <stdio.h>
#include <unistd.h>

static void observe_trace(void *context, const char *line)
{
    struct console *console = context;
    progress_clear(&console->progress);
    fprintf(stderr, "%s\n", line);
}

static void observe_progress(void *context, const char *name, uint64_t done, uint64_t total, uint64_t records)
{
    struct console *console = context;
    progress_update(&console->progress, name, done, total, records);
}

void console_open(struct console *console, const struct options *options,
                  const struct destinations *destinations)
{
    console->quiet = options_given(options, OPTION_QUIET) ||
                     options_number(options, OPTION_TRACE, TRACE_NORMAL) == TRACE_TERSE;
    if (console->quiet)
        return;
    console->observer = (struct observer){.context = console, .trace = observe_trace};
    if (isatty(STDERR_FILENO) && !destinations->share_terminal) {
        console->observer.progress = observe_progress;
        progress_start(&console->progress);
    }
}

void console_say(struct console *console, const char *line)
{
    progress_clear(&console->progress);
    if (!console->quiet)
        fprintf(stderr, "keyway: %s\n", line);
}

void console_report(struct console *console, const struct error *error)
{
    progress_clear(&console->progress);
    fprintf(stderr, "keyway: %s\n", error->message);
    if (*error->hint)
        fprintf(stderr, "  hint: %s\n", error->hint);
}
