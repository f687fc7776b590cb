#include "options/option_table.h"

enum {
    STREAMS = TAKER_ENRICH | TAKER_PREVIEW, /* those that read records */
    EVERY = STREAMS | TAKER_GET,
    READERS = STREAMS | TAKER_LOAD | TAKER_RULES,
    SOURCED = EVERY | TAKER_LOAD,                         /* those that read a table from any source */
    CHANGERS = TAKER_LOAD | TAKER_ROLLBACK | TAKER_PRUNE, /* of the store */
};

static const char *const group_titles[GROUP_COUNT] = {
    [GROUP_STORING] = "The change",
    [GROUP_RULES] = "Rules",
    [GROUP_MATCHING] = "Matching",
    [GROUP_SEVERAL] = "Several matching rows",
    [GROUP_COLUMNS] = "Added columns",
    [GROUP_OUTPUT] = "Output",
    [GROUP_READING] = "Reading files",
    [GROUP_VALUES] = "Reading values",
    [GROUP_SOURCES] = "Stored tables and databases",
    [GROUP_CACHE] = "Caching",
    [GROUP_DYNAMIC] = "Changing the table",
    [GROUP_PREVIEW] = "The preview",
    [GROUP_RUN] = "The run",
};

static const struct choice directions[] = {
    {.name = "backward"},
    {.name = "forward"},
    {.name = "nearest"},
    {0},
};
static const struct choice bounds[] = {
    {.name = "both"}, {.name = "low"}, {.name = "high"}, {.name = "neither"}, {0},
};
static const struct choice policies[] = {
    {.name = "error"}, {.name = "first"}, {.name = "any"},
    {.name = "last"},  {.name = "min"},   {.name = "max"},
    {.name = "all"},   {.name = "list"},  {0},
};
static const struct choice clashes[] = {{.name = "rename"}, {.name = "replace"}, {.name = "fill"}, {0}};
static const struct choice misses[] = {{.name = "keep"}, {.name = "drop"}, {.name = "error"}, {0}};
static const struct choice formats[] = {
    {.name = "csv"},
    {.name = "tsv"},
    {"jsonl", {"ndjson"}},
    {.name = "json"},
    {.name = "fixed"},
    {.name = "xlsx"},
    {0},
};
static const struct choice quotings[] = {{"double", {"\""}}, {.name = "none"}, {0}};
static const struct choice date_orders[] = {{.name = "dmy"}, {.name = "mdy"}, {0}};
static const struct choice marks[] = {{"point", {".", "dot"}}, {"comma", {","}}, {0}};
static const struct choice caches[] = {
    {.name = "preload"}, {.name = "disk"}, {.name = "demand"}, {.name = "none"}, {0},
};
static const struct choice dynamics[] = {{.name = "insert"}, {.name = "update"}, {.name = "upsert"}, {0}};
static const struct choice traces[] = {
    {.name = "normal"}, {.name = "terse"}, {.name = "verbose"}, {.name = "data"}, {0},
};

/* clang-format off */
static const struct option_definition definitions[OPTION_COUNT] = {
    [OPTION_TABLE] = {"table", .kind = KIND_TEXT, .value = "SOURCE", .takers = SOURCED,
        .group = GROUP_MATCHING,
        .help = "The reference table: a file, an https:// or s3:// URL, store:NAME[@VERSION], or with --db a "
                "table's name."},
    [OPTION_ON] = {"on", .kind = KIND_REPEATABLE, .value = "KEYS", .takers = EVERY, .group = GROUP_MATCHING,
        .help = "Equal keys: sku, or dept=code,zip. Also != < <= > >=, and ~ where the table's cell is a "
                "pattern with * and ?."},
    [OPTION_AS_OF] = {"as-of", .kind = KIND_REPEATABLE, .value = "A=B", .takers = EVERY,
        .group = GROUP_MATCHING,
        .help = "The closest row not after the value: day=valid_from."},
    [OPTION_DIRECTION] = {"direction", .kind = KIND_CHOICE, .choices = directions, .takers = EVERY,
        .group = GROUP_MATCHING,
        .help = "Where --as-of looks (default: backward). A tie goes backward."},
    [OPTION_STRICT] = {"strict", .kind = KIND_SWITCH, .takers = EVERY, .group = GROUP_MATCHING,
        .help = "--as-of passes over a row of equal value."},
    [OPTION_WITHIN] = {"within", .kind = KIND_TEXT, .value = "DISTANCE", .takers = EVERY,
        .group = GROUP_MATCHING,
        .help = "How far --as-of may reach: a number, or one with ms, s, m, h or d."},
    [OPTION_BETWEEN] = {"between", .kind = KIND_REPEATABLE, .value = "A=LOW..HIGH", .takers = EVERY,
        .group = GROUP_MATCHING,
        .help = "Rows whose range holds the value. An empty bound is open."},
    [OPTION_INCLUSIVE] = {"inclusive", .kind = KIND_CHOICE, .choices = bounds, .takers = EVERY,
        .group = GROUP_MATCHING,
        .help = "Which bounds belong to the range (default: both)."},
    [OPTION_CIDR] = {"cidr", .kind = KIND_REPEATABLE, .value = "A=B", .takers = EVERY,
        .group = GROUP_MATCHING,
        .help = "The most specific IPv4 or IPv6 network that holds the address: ip=network."},
    [OPTION_PREFIX] = {"prefix", .kind = KIND_REPEATABLE, .value = "A=B", .takers = EVERY,
        .group = GROUP_MATCHING,
        .help = "The longest table value that starts the record's value: phone=code."},
    [OPTION_MATCH_EMPTY] = {"match-empty", .kind = KIND_SWITCH, .takers = EVERY, .group = GROUP_MATCHING,
        .help = "An empty key equals an empty key. Otherwise it matches nothing."},
    [OPTION_WHERE] = {"where", .kind = KIND_REPEATABLE, .value = "TEST", .takers = EVERY,
        .group = GROUP_MATCHING,
        .help = "Keep only these table rows: status=active, 'qty>5', or 'note=' for empty. Repeat it for "
                "more tests."},

    [OPTION_MULTIPLE] = {"multiple", .kind = KIND_CHOICE, .choices = policies, .takers = EVERY,
        .group = GROUP_SEVERAL,
        .help = "What to do when matching rows disagree (default: error). all writes a record for each row;"
                " list joins their distinct values."},
    [OPTION_ORDER_BY] = {"order-by", .kind = KIND_REPEATABLE, .value = "COLUMNS", .takers = EVERY,
        .group = GROUP_SEVERAL,
        .help = "Rank the matching rows: 'rev desc,name'. Alone, it means --multiple first."},
    [OPTION_LIST_SEPARATOR] = {"list-separator", .kind = KIND_TEXT, .value = "TEXT", .may_be_empty = true,
        .takers = EVERY, .group = GROUP_SEVERAL,
        .help = "What joins the values of --multiple list (default: |)."},

    [OPTION_ADD] = {"add", .kind = KIND_REPEATABLE, .value = "COLUMNS", .may_be_empty = true,
        .takers = EVERY | TAKER_RULES,
        .group = GROUP_COLUMNS,
        .help = "Pick and rename: name,cost=price (default: every column not used in an equality; '' is "
                "none). price:number makes a JSON number, name:30 a fixed width."},
    [OPTION_ADD_PREFIX] = {"add-prefix", .kind = KIND_TEXT, .value = "TEXT", .may_be_empty = true,
        .takers = EVERY, .group = GROUP_COLUMNS,
        .help = "Put this before each added name."},
    [OPTION_EXISTING] = {"existing", .kind = KIND_CHOICE, .choices = clashes, .takers = STREAMS | TAKER_RULES,
        .group = GROUP_COLUMNS,
        .help = "For a name that the record has: add it as name_2 (default), overwrite it on a match, or "
                "fill it only where it is empty."},
    [OPTION_DEFAULT] = {"default", .kind = KIND_REPEATABLE, .value = "[COLUMN=]TEXT", .may_be_empty = true,
        .takers = EVERY, .group = GROUP_COLUMNS,
        .help = "What a miss gets, in every added column or in one."},
    [OPTION_FLAG] = {"flag", .kind = KIND_TEXT, .value = "COLUMN", .takers = STREAMS, .group = GROUP_COLUMNS,
        .help = "Add a column that says true on a match and false on a miss."},

    [OPTION_MISSING] = {"missing", .kind = KIND_CHOICE, .choices = misses, .takers = STREAMS,
        .group = GROUP_OUTPUT,
        .help = "What to do with a record that matches no row (default: keep)."},
    [OPTION_MAX_MISSED] = {"max-missed", .kind = KIND_TEXT, .value = "LIMIT", .takers = STREAMS,
        .group = GROUP_OUTPUT,
        .help = "Fail the run if more records than this miss: 100, or 2%."},
    [OPTION_OUTPUT] = {"output", .letter = 'o', .kind = KIND_TEXT, .value = "FILE",
        .takers = EVERY | TAKER_EXPORT | TAKER_RULES,
        .group = GROUP_OUTPUT,
        .help = "Write here, not to standard output. The file appears only if the run succeeds. .gz and "
                ".zst compress."},
    [OPTION_TO] = {"to", .kind = KIND_CHOICE, .choices = formats,
        .takers = EVERY | TAKER_EXPORT | TAKER_RULES,
        .group = GROUP_OUTPUT,
        .help = "The output's format (default: by its extension, else the input's)."},
    [OPTION_UNMATCHED] = {"unmatched", .kind = KIND_TEXT, .value = "FILE", .takers = STREAMS,
        .group = GROUP_OUTPUT,
        .help = "Send missed records here instead, as they were read."},
    [OPTION_BAD_ROWS] = {"bad-rows", .kind = KIND_TEXT, .value = "FILE", .takers = STREAMS | TAKER_RULES,
        .group = GROUP_OUTPUT,
        .help = "Send records that cannot be read here, rather than stop."},

    [OPTION_FORMAT] = {"format", .kind = KIND_CHOICE, .choices = formats, .takers = READERS,
        .twin_takers = EVERY, .group = GROUP_READING,
        .help = "The format (default: by the extension, else delimited)."},
    [OPTION_ENCODING] = {"encoding", .kind = KIND_TEXT, .value = "NAME", .takers = READERS,
        .twin_takers = EVERY, .group = GROUP_READING,
        .help = "As iconv names it: CP1252, UTF-16, IBM037 (default: UTF-8)."},
    [OPTION_DELIMITER] = {"delimiter", .kind = KIND_TEXT, .value = "CHARACTER", .takers = READERS,
        .twin_takers = EVERY, .group = GROUP_READING,
        .help = "What separates fields (default: the first line decides among , ; tab |)."},
    [OPTION_QUOTE] = {"quote", .kind = KIND_CHOICE, .choices = quotings, .takers = READERS,
        .twin_takers = EVERY, .group = GROUP_READING,
        .help = "With none, a double quote is data like any other."},
    [OPTION_NO_HEADER] = {"no-header", .kind = KIND_SWITCH, .takers = READERS, .twin_takers = EVERY,
        .group = GROUP_READING,
        .help = "The first line is data, and the columns are 1, 2..."},
    [OPTION_COLUMNS] = {"columns", .kind = KIND_TEXT, .value = "NAMES", .takers = READERS,
        .twin_takers = EVERY, .group = GROUP_READING,
        .help = "The first line is data, and the columns have these names."},
    [OPTION_SKIP] = {"skip", .kind = KIND_COUNT, .value = "N", .least = 0, .most = UINT32_MAX,
        .takers = READERS, .twin_takers = EVERY, .group = GROUP_READING,
        .help = "Skip the first N lines."},
    [OPTION_COMMENT] = {"comment", .kind = KIND_TEXT, .value = "TEXT", .takers = READERS,
        .twin_takers = EVERY, .group = GROUP_READING,
        .help = "Skip the lines that start with this."},
    [OPTION_LAYOUT] = {"layout", .kind = KIND_TEXT, .value = "FIELDS", .takers = READERS,
        .twin_takers = EVERY, .group = GROUP_READING,
        .help = "Fixed-width fields: 'id:1-6,name:7-26,due:27-31:packed(2)'."},
    [OPTION_COPYBOOK] = {"copybook", .kind = KIND_TEXT, .value = "FILE", .takers = READERS,
        .twin_takers = EVERY, .group = GROUP_READING,
        .help = "Take the layout and record length from a COBOL copybook."},
    [OPTION_RECORD_LENGTH] = {"record-length", .kind = KIND_TEXT, .value = "N|rdw", .takers = READERS,
        .twin_takers = EVERY, .group = GROUP_READING,
        .help = "Records of N bytes, or behind descriptor words, rather than lines."},
    [OPTION_SHEET] = {"sheet", .kind = KIND_TEXT, .value = "NAME", .takers = READERS, .twin_takers = EVERY,
        .group = GROUP_READING,
        .help = "The workbook's sheet."},
    [OPTION_RANGE] = {"range", .kind = KIND_TEXT, .value = "CELLS", .takers = READERS, .twin_takers = EVERY,
        .group = GROUP_READING,
        .help = "The sheet's cells: A5:F15 (default: its Excel table, if it has one)."},

    [OPTION_NULL] = {"null", .kind = KIND_REPEATABLE, .value = "TEXT", .may_be_empty = true,
        .takers = SOURCED,
        .twin_takers = EVERY, .group = GROUP_VALUES,
        .help = "A spelling of empty, such as NA or '\\N'. Repeat it for more."},
    [OPTION_DATES] = {"dates", .kind = KIND_CHOICE, .choices = date_orders, .takers = SOURCED,
        .twin_takers = EVERY, .group = GROUP_VALUES,
        .help = "How to read 03/04/2024, where other values do not prove it."},
    [OPTION_TIMEZONE] = {"timezone", .kind = KIND_TEXT, .value = "ZONE", .takers = SOURCED,
        .twin_takers = EVERY, .group = GROUP_VALUES,
        .help = "The zone of times without an offset: Europe/Paris, UTC."},
    [OPTION_DECIMAL] = {"decimal", .kind = KIND_CHOICE, .choices = marks, .takers = SOURCED | TAKER_RULES,
        .twin_takers = EVERY, .group = GROUP_VALUES,
        .help = "The decimal mark: with comma, 1.234,5 is a number."},

    [OPTION_STORE] = {"store", .kind = KIND_TEXT, .value = "PATH",
        .takers = EVERY | CHANGERS | TAKER_EXPORT | TAKER_SHOW | TAKER_RULES,
        .group = GROUP_SOURCES,
        .help = "The store's file (default: KEYWAY_STORE, else one in your data folder)."},
    [OPTION_DB] = {"db", .kind = KIND_TEXT, .value = "URL", .takers = SOURCED,
        .group = GROUP_SOURCES,
        .help = "postgresql://..., sqlite:PATH, odbc:CONNECTION-STRING, or a name from connections.yaml."},
    [OPTION_SCHEMA] = {"schema", .kind = KIND_TEXT, .value = "NAME", .takers = SOURCED,
        .group = GROUP_SOURCES,
        .help = "The database schema that holds --table."},
    [OPTION_QUERY] = {"query", .kind = KIND_TEXT, .value = "SQL", .takers = SOURCED,
        .group = GROUP_SOURCES,
        .help = "The table is this query's result."},
    [OPTION_PRE_SQL] = {"pre-sql", .kind = KIND_TEXT, .value = "SQL", .takers = SOURCED,
        .group = GROUP_SOURCES,
        .help = "Statements to run before the table is read."},
    [OPTION_POST_SQL] = {"post-sql", .kind = KIND_TEXT, .value = "SQL", .takers = SOURCED,
        .group = GROUP_SOURCES,
        .help = "Statements to run once the run has succeeded."},
    [OPTION_EXPORT_SQL] = {"export-sql", .kind = KIND_TEXT, .value = "SQL", .takers = SOURCED,
        .group = GROUP_SOURCES,
        .help = "Has the database unload the table into the folder ${stage}, which is then read."},
    [OPTION_STAGE] = {"stage", .kind = KIND_TEXT, .value = "DIR", .takers = SOURCED,
        .group = GROUP_SOURCES,
        .help = "Where that folder is made: a folder, or s3://BUCKET/PREFIX."},
    [OPTION_CACHE] = {"cache", .kind = KIND_CHOICE, .choices = caches, .takers = EVERY,
        .group = GROUP_CACHE,
        .help = "Read the table once (default); keep its index on disk (default for stored tables); or "
                "ask a database for each batch's keys, remembering the answers or not."},
    [OPTION_MEMORY] = {"memory", .kind = KIND_TEXT, .value = "SIZE", .takers = EVERY | TAKER_RULES,
        .group = GROUP_CACHE,
        .help = "What the table may take before it goes to disk, such as 512M (default: half of what is "
                "allowed)."},
    [OPTION_MAX_AGE] = {"max-age", .kind = KIND_TEXT, .value = "TIME", .takers = EVERY,
        .group = GROUP_CACHE,
        .help = "How long a disk index of a database or URL is used, such as 15m, 2h or 1d."},
    [OPTION_REFRESH] = {"refresh", .kind = KIND_SWITCH, .takers = EVERY,
        .group = GROUP_CACHE,
        .help = "Build the disk index anew."},
    [OPTION_DYNAMIC] = {"dynamic", .kind = KIND_CHOICE, .choices = dynamics, .takers = STREAMS,
        .group = GROUP_DYNAMIC,
        .help = "Change the table as records pass, so that later records see earlier ones."},
    [OPTION_SET] = {"set", .kind = KIND_REPEATABLE, .value = "A=B", .takers = STREAMS,
        .group = GROUP_DYNAMIC,
        .help = "Which record columns feed which table columns (default: those of the same name)."},
    [OPTION_OLD_VALUES] = {"old-values", .kind = KIND_SWITCH, .takers = STREAMS,
        .group = GROUP_DYNAMIC,
        .help = "Add the row as it was before the change."},
    [OPTION_GENERATE_KEY] = {"generate-key", .kind = KIND_TEXT, .value = "COLUMN", .takers = STREAMS,
        .group = GROUP_DYNAMIC,
        .help = "Number new rows from this column's greatest value plus one."},
    [OPTION_KEEP_IF_EMPTY] = {"keep-if-empty", .kind = KIND_REPEATABLE, .value = "COLUMNS", .takers = STREAMS,
        .group = GROUP_DYNAMIC,
        .help = "An empty value does not overwrite these."},
    [OPTION_IGNORE_CHANGES] = {"ignore-changes", .kind = KIND_REPEATABLE, .value = "COLUMNS",
        .takers = STREAMS,
        .group = GROUP_DYNAMIC,
        .help = "A difference in these alone is no change."},
    [OPTION_WRITE_BACK] = {"write-back", .kind = KIND_SWITCH, .takers = STREAMS,
        .group = GROUP_DYNAMIC,
        .help = "Save the changes to the table, unless someone else has changed it meanwhile."},

    [OPTION_APPEND] = {"append", .kind = KIND_SWITCH, .takers = TAKER_LOAD, .group = GROUP_STORING,
        .help = "Add the message's rows to the table's, rather than replace them."},
    [OPTION_CRITERIA] = {"criteria", .kind = KIND_REPEATABLE, .value = "COLUMN=VALUE", .takers = TAKER_LOAD,
        .group = GROUP_STORING,
        .help = "Touch only such rows, in the message and in the table. Repeat it for more; all must hold."},
    [OPTION_KEY] = {"key", .kind = KIND_REPEATABLE, .value = "COLUMNS", .takers = TAKER_LOAD,
        .group = GROUP_STORING,
        .help = "Replace the rows that have the message's keys, and append the rest: sku, or id:number,site."},
    [OPTION_ALLOW_EMPTY] = {"allow-empty", .kind = KIND_SWITCH, .takers = TAKER_LOAD, .group = GROUP_STORING,
        .help = "Let a message with no selected row remove the rows that it replaces."},
    [OPTION_IF_VERSION] = {"if-version", .kind = KIND_COUNT, .value = "N", .least = 0, .most = INT64_MAX,
        .takers = CHANGERS, .group = GROUP_STORING,
        .help = "Refuse unless the table is at this version. 0 means that it must not exist."},
    [OPTION_DRY_RUN] = {"dry-run", .kind = KIND_SWITCH, .takers = TAKER_LOAD, .group = GROUP_STORING,
        .help = "Count what would change, and change nothing."},
    [OPTION_KEEP] = {"keep", .kind = KIND_COUNT, .value = "N", .least = 1, .most = INT64_MAX,
        .takers = TAKER_PRUNE, .group = GROUP_STORING,
        .help = "How many of the latest versions stay."},

    [OPTION_DD] = {"dd", .kind = KIND_REPEATABLE, .value = "NAME=PATH", .takers = TAKER_RULES,
        .group = GROUP_RULES,
        .help = "The file that the rules call DD:NAME (default: the variable DD_NAME)."},
    [OPTION_ROUTE] = {"route", .kind = KIND_REPEATABLE, .value = "NAME=PATH", .takers = TAKER_RULES,
        .group = GROUP_RULES,
        .help = "The file that <OUTPUT> NAME sends records to."},
    [OPTION_LENIENT] = {"lenient", .kind = KIND_SWITCH, .takers = TAKER_RULES, .group = GROUP_RULES,
        .help = "A lookup file that cannot be loaded, or is searched by a second key, gives %%RC 3 or 4 "
                "rather than stop the run."},

    [OPTION_ROWS] = {"rows", .kind = KIND_COUNT, .value = "N", .least = 0, .most = UINT32_MAX,
        .takers = TAKER_PREVIEW | TAKER_SHOW, .group = GROUP_PREVIEW,
        .help = "How many records to show (default: 10)."},
    [OPTION_SAMPLE] = {"sample", .kind = KIND_COUNT, .value = "N", .least = 1, .most = UINT32_MAX,
        .takers = TAKER_PREVIEW, .group = GROUP_PREVIEW,
        .help = "How many records to examine (default: 10,000)."},

    [OPTION_THREADS] = {"threads", .kind = KIND_COUNT, .value = "N", .least = 1, .most = 1024,
        .takers = EVERY | TAKER_LOAD | TAKER_EXPORT | TAKER_RULES, .group = GROUP_RUN,
        .help = "How many threads work (default: the CPUs allowed)."},
    [OPTION_TRACE] = {"trace", .kind = KIND_CHOICE, .choices = traces,
        .takers = SOURCED | TAKER_RULES, .group = GROUP_RUN,
        .help = "What standard error gets: the summary (normal); only errors (terse); also the plan "
                "(verbose); also each record's key and outcome (data)."},
    [OPTION_QUIET] = {"quiet", .letter = 'q', .kind = KIND_SWITCH, .takers = EVERY | CHANGERS | TAKER_RULES,
        .group = GROUP_RUN,
        .help = "Print only errors."},
    [OPTION_STATS] = {"stats", .kind = KIND_TEXT, .value = "FILE",
        .takers = EVERY | TAKER_RULES, .group = GROUP_RUN,
        .help = "Write the run's counts as JSON."},
};
/* clang-format on */

const struct option_definition *option_definition(enum option option)
{
    return &definitions[option % OPTION_OF_TABLE];
}

const char *option_group_title(enum option_group group)
{
    return group_titles[group];
}
