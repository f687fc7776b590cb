/* keyway preview */
#include "job/preview/preview.h"

#include "cli/command.h"
#include "cli/terminal.h"

#include <stdlib.h>
#include <unistd.h>

static bool colour_is_welcome(void)
{
    const char *refusal = getenv("NO_COLOR"), *terminal = getenv("TERM");
    return isatty(STDOUT_FILENO) && !(refusal && *refusal) && !(terminal && strcmp(terminal, "dumb") == 0);
}

static enum status run(const struct job *job, struct console *console, struct error *error)
{
    struct screen screen = {.columns = terminal_columns(STDOUT_FILENO), .colour = colour_is_welcome()};
    struct buffer text = {0};
    struct preview preview;
    bool made = job_preview(job, &preview, error) && preview_render(&preview, &screen, &text, error);
    preview_release(&preview);
    progress_stop(&console->progress);
    bool shown = made && terminal_print(buffer_text(&text), error);
    buffer_release(&text);
    return shown ? STATUS_DONE : STATUS_FAILED;
}

static const struct example examples[] = {
    {"See what matches, and why not", "keyway preview orders.csv --table products.csv --on sku"},
    {"Show and examine more records",
     "keyway preview orders.csv --table products.csv --on sku --rows 30 --sample 100000"},
    {0},
};

const struct command preview_command = {
    .name = "preview",
    .taker = TAKER_PREVIEW,
    .summary = "Try a lookup on a sample, and see why keys miss.",
    .usage = "[INPUT] --table FILE --on KEYS [--add COLUMNS]",
    .description =
        "Takes the options of enrich, and changes nothing. Shows the first records, the match rate, the "
        "commonest missed keys, conflicting rows, and the option that would mend the misses.",
    .examples = examples,
    .dry_run = true,
    .run = run,
};
