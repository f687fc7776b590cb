/* keyway enrich */
#include "cli/command.h"

#include <stdarg.h>
#include <stdio.h>

/* Has room for every clause at once. */
struct summary {
    char text[768];
    size_t length;
};

PRINTF_LIKE(2) static void add(struct summary *summary, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(summary->text + summary->length, sizeof summary->text - summary->length, format, arguments);
    va_end(arguments);
    summary->length = strlen(summary->text);
}

static void add_unless_zero(struct summary *summary, uint64_t count, const char *noun, const char *fate)
{
    if (count)
        add(summary, ", %s %s%s%s", counted(count).text, noun, plural(count), fate);
}

static void summarise(struct console *console, const struct options *options, const struct report *report)
{
    struct summary summary = {0};
    add(&summary, "%s record%s, %s matched", counted(report->records).text, plural(report->records),
        counted(report->total.matched).text);
    if (report->records)
        add(&summary, " (%s)", percentage(report->total.matched, report->records).text);
    add(&summary, ", %s missed", counted(report->total.missed).text);
    if (options_given(options, OPTION_DYNAMIC)) {
        bool is_lost =
            (report->total.inserted || report->total.updated) && !options_given(options, OPTION_WRITE_BACK);
        add(&summary, ", %s inserted, %s updated%s", counted(report->total.inserted).text,
            counted(report->total.updated).text, is_lost ? " (not saved without --write-back)" : "");
    }
    add_unless_zero(&summary, report->bad_rows, "bad row", "");
    add_unless_zero(&summary, report->skipped, "line", " skipped");
    add_unless_zero(&summary, report->padded, "line", " padded");
    add_unless_zero(&summary, report->total.table_skipped, "table line", " skipped");
    add_unless_zero(&summary, report->total.table_padded, "table line", " padded");
    if (report->written != report->records)
        add(&summary, ", %s written", counted(report->written).text);
    add(&summary, ", %.*f s", report->seconds < 1 ? 3 : 2, report->seconds);
    if (!report->total.table_rows && !report->total.matched && options_given(options, OPTION_WHERE))
        add(&summary, "; --where, which takes one test each time it is given, left no row");
    if (report->records && !report->total.matched)
        add(&summary, "; to see why nothing matched, run `keyway preview` with the same options");
    console_say(console, summary.text);
}

static enum status run(const struct job *job, struct console *console, struct error *error)
{
    struct report report = {0};
    if (!job_enrich(job, &report, error))
        return STATUS_FAILED;
    summarise(console, job->options, &report);
    return STATUS_DONE;
}

static const struct example examples[] = {
    {"Add each product's name and price",
     "keyway enrich orders.csv --table products.csv --on sku --add name,price -o out.csv"},
    {"Two keys, one named differently", "keyway enrich staff.csv --table offices.csv --on dept=code,zip"},
    {"Ignore case; set misses aside",
     "keyway enrich leads.csv --table users.csv --on email:nocase --unmatched new.csv"},
    {"The latest of several rows",
     "keyway enrich orders.csv --table prices.csv --on sku --order-by 'revision desc'"},
    {"The rate on each order's date",
     "keyway enrich orders.csv --table rates.csv --on currency --as-of day=valid_from --add rate"},
    {"The band that holds each weight",
     "keyway enrich parcels.csv --table bands.csv --between weight=low..high --add fee"},
    {"The network of each address",
     "keyway enrich log.jsonl.gz --table networks.csv --cidr client.ip=network --add owner"},
    {0},
};

const struct command enrich_command = {
    .name = "enrich",
    .taker = TAKER_ENRICH,
    .summary = "Add a table's columns to every record.",
    .usage = "[INPUT...] --table FILE --on KEYS [--add COLUMNS] [-o FILE]",
    .description =
        "Records come out as they went in, in the same order, with the new columns at the end. No INPUT, "
        "or -, is standard input. Several inputs are read in turn, and must have the same header.",
    .examples = examples,
    .run = run,
};
