/* keyway enrich */
#include "cli/command.h"
#include "cli/summary.h"

static enum status run(const struct job *job, struct console *console, struct error *error)
{
    struct report report = {0};
    if (!job_enrich(job, &report, error))
        return STATUS_FAILED;
    summary_say_lookup(console, job->options, &report);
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
