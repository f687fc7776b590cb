/* keyway get */
#include "cli/command.h"

static bool describe_miss(const struct job *job, struct buffer *line, struct error *error)
{
    bool written = buffer_print(line, error, "no row matches");
    for (size_t i = 0; written && i < job->argument_count; i++)
        written = buffer_print(line, error, "%s %s", i ? "," : "", quoted(text_of(job->arguments[i])).text);
    return written;
}

static enum status run(const struct job *job, struct console *console, struct error *error)
{
    struct report report = {0};
    if (!job_get(job, &report, error))
        return STATUS_FAILED;
    if (report.total.matched)
        return STATUS_DONE;

    struct buffer line = {0};
    bool described = describe_miss(job, &line, error);
    if (described)
        console_say(console, line.data);
    buffer_release(&line);
    return described ? STATUS_NOT_FOUND : STATUS_FAILED;
}

static const struct example examples[] = {
    {"Look up one product", "keyway get A1 --table products.csv --on sku"},
    {"A rate on a date, as JSON",
     "keyway get EUR 2024-03-15 --table rates.csv --on currency --as-of valid_from --to jsonl"},
    {"Who owns an address", "keyway get 192.0.2.7 --table networks.csv --cidr network --add owner"},
    {0},
};

const struct command get_command = {
    .name = "get",
    .taker = TAKER_GET,
    .summary = "Look up one key.",
    .usage = "KEY... --table FILE --on KEYS [--add COLUMNS]",
    .description =
        "Takes one KEY for each condition, in the order that the conditions are given, and prints the "
        "added columns under a header. The exit status is 3 if no row matches.",
    .examples = examples,
    .takes_keys = true,
    .run = run,
};
