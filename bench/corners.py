"""Every feature, on data of shapes that the race lacks: twice as fast as the best peer, or close to `cp`."""

from dataclasses import replace

from . import corners_data, queries
from .data import RECIPES
from .jobs import BY_SKU, RACE, Baseline, Faster, Job, Within, enrich
from .queries import AsOf, Cast, Queries, duck, each, exact, left_join

RECIPES.update(corners_data.RECIPES)

ORDERS, PRODUCTS, ADDED = "half_orders.csv", "products.csv", "name,price"
CUSTOMERS = ("customer_id", "name,city,segment")
TEXT = Cast("{}", "pl.col('{}')", "")


def corner(line: str, peers: Queries, output: str = "csv") -> Job:
    rivals = {peer: query for peer, query in peers.items() if peer != "clickhouse"}
    return Job(line, peers["duckdb"], Faster(2, or_near_copy=True), rivals, output=output)


def plain(records: str, table: str, key: str = "key", add: str = ADDED, output: str = "csv") -> Job:
    return corner(enrich(records, table, f"--on {key} --add {add}"), exact(records, table, key, add), output)


def paired(name: str) -> Job:
    return plain(f"{name}.csv", f"{name}_table.csv")


def typed(name: str, kind: str, cast: Cast, in_table: Cast = TEXT) -> Job:
    """The peers convert each side's key, where it needs that."""
    records, table = f"{name}.csv", f"{name}_table.csv"
    equal = f"{cast.duckdb.format('r.key')} = {in_table.duckdb.format('t.key')}"
    peers = {
        "duckdb": left_join(records, duck(table), equal, ADDED),
        "polars": f"scan('{records}').with_columns(x={cast.polars.format('key')}).join(scan('{table}')"
        f".select('name', 'price', x={in_table.polars.format('key')}), on='x', how='left').drop('x')",
    }
    return corner(enrich(records, table, f"--on key:{kind} --add {ADDED}"), peers)


def method(duckdb: str, polars: str) -> Cast:
    return Cast(duckdb, f"pl.col('{{}}').str.{polars}", "")


KEYS = {
    "skewed": paired("skewed"),
    "mostly-missed": paired("absent"),
    "uuids": paired("uuids"),
    "urls": paired("urls"),
    "long-keys": paired("long_keys"),
    "cyrillic": paired("cyrillic"),
    "han": paired("han"),
    "devanagari": paired("devanagari"),
    "cyrillic-nocase": typed("capitals", "nocase", method("lower({})", "to_lowercase()")),
    "decomposed": typed("decomposed", "text", method("nfc_normalize({})", "normalize('NFC')")),
    "padded": typed("padded", "text", method("rtrim({})", "strip_chars_end()")),
    "digits": typed(
        "dialled", "digits", method("translate({}, '+()- ', '')", "replace_many(list('+()- '), [''])")
    ),
    "decimal-keys": typed("decimals", "number", queries.DECIMAL, queries.DECIMAL),
    "instant-keys": typed("moments", "date", queries.INSTANT, queries.INSTANT),
    "day-keys": typed(
        "days", "date", method("strptime({}, '%d.%m.%Y')::DATE", "to_date('%d.%m.%Y')"), queries.DATE
    ),
    "three-keys": corner(
        enrich("sales.csv", "stock.csv", f"--on key,size:number,day:date --add {ADDED}"),
        exact("sales.csv", "stock.csv", "key,size,day", ADDED),
    ),
}

PARTS = ["quarter_orders.csv", "some_orders.csv", "few_orders.csv"] * 2
FIRST_PART = exact(PARTS[0], PRODUCTS, "sku", ADDED)

SHAPES = {
    "long-records": plain("long_records.csv", PRODUCTS, "sku"),
    "short-records": plain("short_records.csv", "short_table.csv", "sku", "size"),
    "last-column": plain("last_of_many.csv", PRODUCTS, "sku"),
    "crlf": plain("crlf_orders.csv", PRODUCTS, "sku"),
    "quoted": plain("quoted_orders.csv", PRODUCTS, "sku"),
    "added-quotes": plain(ORDERS, "awkward_products.csv", "sku"),
    "many-added": plain("some_orders.csv", "broad_products.csv", "sku", ",".join(f"a{i}" for i in range(50))),
    "several-inputs": corner(
        enrich(" ".join(PARTS), PRODUCTS, BY_SKU),
        {
            "duckdb": FIRST_PART["duckdb"].replace(repr(PARTS[0]), repr(PARTS)),
            "polars": FIRST_PART["polars"].replace(f"scan({PARTS[0]!r})", f"pl.concat(map(scan, {PARTS}))"),
        },
    ),
}


def option(options: str, select: str, join: str, polars: str) -> Job:
    """`polars` follows a left join that keeps the table's key, as `sku_right`."""
    peers = {
        "duckdb": f"SELECT {select} FROM {duck(ORDERS)} r {join} {duck(PRODUCTS)} t ON r.sku = t.sku",
        "polars": f"scan('{ORDERS}').join(scan('{PRODUCTS}').drop('category'), on='sku', how='left', "
        f"coalesce=False).{polars}.drop('sku_right')",
    }
    return corner(enrich(ORDERS, PRODUCTS, options), peers)


def filtered(records: str) -> Job:
    rows = f"(FROM {duck('customers.csv')} WHERE segment = 'liel')"
    peers = {
        "duckdb": left_join(records, rows, "r.customer_id = t.customer_id", "name"),
        "polars": exact(records, "customers.csv", "customer_id", "name")["polars"].replace(
            ".select", ".filter(segment='liel').select"
        ),
    }
    return corner(enrich(records, "customers.csv", "--on customer_id --add name --where segment=liel"), peers)


def latest(records: str, table: str) -> Job:
    rows = f"(SELECT key, arg_max(amount, id::INT) AS paid FROM {duck(table)} GROUP BY key)"
    peers = {
        "duckdb": left_join(records, rows, "r.key = t.key", "paid"),
        "polars": f"scan('{records}').join(scan('{table}').group_by('key').agg("
        "paid=pl.col('amount').get(pl.col('id').cast(pl.Int64).arg_max())), on='key', how='left')",
    }
    return corner(enrich(records, table, "--on key --add paid=amount --multiple max --order-by id"), peers)


BOTH, MATCHED = f"r.*, {each('t.{}', ADDED)}", "pl.col('sku_right').is_not_null()"

OPTIONS = {
    "flag": option(
        f"{BY_SKU} --flag found", f"{BOTH}, t.sku NOTNULL", "LEFT JOIN", f"with_columns(found={MATCHED})"
    ),
    "default": option(
        f"{BY_SKU} --default n/a",
        "r.*, " + each("coalesce(t.{}, 'n/a')", ADDED),
        "LEFT JOIN",
        "with_columns(pl.col('name', 'price').fill_null('n/a'))",
    ),
    "existing": option(
        "--on sku --add amount=price,name --existing replace",
        "r.* REPLACE (coalesce(t.price, amount) AS amount), t.name",
        "LEFT JOIN",
        "with_columns(amount=pl.coalesce('price', 'amount')).drop('price')",
    ),
    "unmatched": option(f"{BY_SKU} --unmatched /dev/null", BOTH, "JOIN", f"filter({MATCHED})"),
    "where": filtered(ORDERS),
    "skewed-rows": latest("skewed_table.csv", "skewed.csv"),
}


def encoded(records: str, encoding: str) -> Job:
    """No peer writes it back, so the measure is what converting it alone takes, one way."""
    line = enrich(records, PRODUCTS, f"{BY_SKU} --encoding {encoding}")
    return Job(line, "", Within(1), baseline=Baseline("iconv", f"iconv -f {encoding} -t UTF-8 {records}"))


CONVERSIONS = {
    "csv-to-tsv": plain(ORDERS, PRODUCTS, "sku", output="tsv"),
    "tsv-to-csv": plain("half_orders.tsv", PRODUCTS, "sku"),
    "json-to-csv": plain("orders.jsonl", PRODUCTS, "sku"),
    "json-varying": plain("varying.jsonl", PRODUCTS, "sku", output="jsonl"),
    "json-escapes": plain("escaped.jsonl", "cyrillic_table.csv", output="jsonl"),
    "json-quotes": plain("orders.jsonl", "awkward_products.csv", "sku", output="jsonl"),
    "json-table": plain(ORDERS, "customers.jsonl", *CUSTOMERS),
    "cp1252": encoded("cp1252_orders.csv", "CP1252"),
    "utf-16": encoded("utf16_orders.csv", "UTF-16"),
}


def as_of(join: AsOf, kind: str = "") -> Job:
    options = f"--on {join.key} " * bool(join.key) + f"--as-of {join.value}={join.low}{kind} --add {join.add}"
    return corner(enrich(join.records, join.table, options), join.queries())


ONE_GROUP = AsOf("trades.csv", "ticks.csv", "seen", "since", queries.INTEGER, "bid")
TINY_GROUPS = AsOf("trades.csv", "addresses.csv", "day", "since", queries.DATE, "city", "key")

ORDERED = {
    "one-group": as_of(ONE_GROUP),
    "tiny-groups": as_of(TINY_GROUPS),
    "many-ranges": corner(
        enrich("trades.csv", "windows.csv", "--between seen=low..high --add shift"),
        AsOf("trades.csv", "windows.csv", "seen", "low", queries.INTEGER, "shift", high="high").queries(),
    ),
    "text-order": as_of(AsOf("books.csv", "shelves.csv", "key", "since", TEXT, "shelf"), ":text"),
}


def containing(table: str) -> Job:
    """Polars seeks all the keywords at once. DuckDB would try each on each record."""
    words = f"scan('{table}').select('team', word=pl.col('glob').str.strip_chars('*'))"
    found = f"pl.col('host').str.extract_many({words}.collect()['word'].to_list()).list.first()"
    marked = f"scan('requests.csv').with_columns(word={found})"
    return Job(
        enrich("requests.csv", table, "--on host~glob --add team"),
        left_join("requests.csv", duck(table), "split_part(host, '.', 2) = t.site", "team"),
        Faster(2, or_near_copy=True),
        {"polars": f"{marked}.join({words}, on='word', how='left').drop('word')"},
    )


PATTERNS = {"keywords": containing("few_keywords.csv"), "many-keywords": containing("keywords.csv")}

FEW = {
    "few-small": plain("few_orders.csv", PRODUCTS, "sku"),
    "few-where": filtered("few_orders.csv"),
    "few-json-table": plain("few_orders.csv", "customers.jsonl", *CUSTOMERS),
    "few-one-group": as_of(replace(ONE_GROUP, records="few_trades.csv")),
    "few-tiny-groups": as_of(replace(TINY_GROUPS, records="few_trades.csv")),
}


def computed(name: str, duckdb: str, polars: str) -> Job:
    peers = {
        "duckdb": f"SELECT *, {duckdb} AS {name} FROM {duck(ORDERS)}",
        "polars": f"scan('{ORDERS}').with_columns({name}={polars})",
    }
    return replace(corner(f"keyway rules {name}.rules {ORDERS} --add {name} -o OUT", peers), copy=False)


RULES = {
    "rules-text": computed(
        "label",
        "upper(note[:4]) || '-' || lower(currency)",
        "pl.col('note').str.head(4).str.to_uppercase() + '-' + pl.col('currency').str.to_lowercase()",
    ),
    "rules-running": computed(
        "total",
        "sum(qty::INT * amount::DECIMAL(12, 2)) OVER (ORDER BY order_id ROWS UNBOUNDED PRECEDING)",
        "(pl.col('qty').cast(pl.Int64) * pl.col('amount').cast(pl.Decimal(38, 2))).cum_sum()",
    ),
}


def grown(job: Job, files: dict[str, str], memory_mb: float = 0, memory_of_table: float = 0) -> Job:
    """With some files ten times the size. Checking so many rows would take minutes."""
    line = " ".join(files.get(word, word) for word in job.line.split())
    tenth = Baseline("a tenth", job.line)
    return Job(
        line, "", Within(12), baseline=tenth, memory_mb=memory_mb, memory_of_table=memory_of_table, runs=5
    )


MORE_RECORDS, MORE_ROWS = {"orders.csv": "tenfold_orders.csv"}, {"customers.csv": "all_customers.csv"}

GROWTH = {
    "40m-small": grown(RACE["small"], MORE_RECORDS, memory_mb=32),
    "40m-asof": grown(RACE["asof"], MORE_RECORDS, memory_mb=100),
    "40m-in-20m": grown(RACE["big"], MORE_RECORDS | MORE_ROWS, memory_of_table=1.5),
}

JOBS = KEYS | SHAPES | OPTIONS | CONVERSIONS | ORDERED | PATTERNS | FEW | RULES | GROWTH
